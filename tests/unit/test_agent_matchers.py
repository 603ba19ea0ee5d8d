"""Translating a pack's matchers, and telling which ones an agent cannot compile."""

import pytest
from hookwright import agents
from hookwright.agents.matchers import plain_names, regex_error, translate


@pytest.mark.parametrize(
    ("matcher", "agent", "translated"),
    [
        ("*", "claude", "*"),
        ("*", "crush", ""),
        ("", "gemini", ""),
        ("Edit, Write", "claude", "Edit|Write"),
        ("Bash", "gemini", "^(run_shell_command)$"),
        ("Edit|MultiEdit", "crush", "^(edit|multiedit)$"),
        ("Edit|Write|Unheard", "cursor", "^(Write|Unheard)$"),
        ("^Write$", "crush", "^(write|download)$"),
        ("Bash.*|Notebook.*", "droid", "Execute.*|Notebook.*"),
        (r"\bRead", "gemini", r"\bRead"),
        ("mcp__hub__get", "codex", "mcp__hub__get"),
        ("mcp__hub__get", "copilot", "hub-get"),
        ("mcp__hub__.*", "gemini", "mcp_hub_.*"),
        ("mcp__hub__.*", "droid", "^hub___.*"),
        ("^mcp__hub__.*", "droid", "^hub___.*"),
        ("mcp__hub__get_.*", "cursor", "MCP:get_.*"),
        ("mcp__hub.*", "cursor", "MCP:.*"),
        ("mcp__.*", "copilot", ".*-.*"),
    ],
)
def test_a_matcher_of_tools_is_translated(matcher, agent, translated):
    assert translate(matcher, agents.get(agent), "PreToolUse") == translated


def test_a_matcher_of_anything_else_stays():
    assert translate("Read|startup", agents.get("gemini"), "SessionStart") == "Read|startup"


@pytest.mark.parametrize(
    ("matcher", "agent", "error"),
    [
        ("*", "crush", "nothing to repeat"),
        ("(Bash", "claude", "missing )"),
        ("(?!Read).*", "codex", "no look-around"),
        (r"(a)\1", "crush", "back-references"),
        ("(?i)bash", "claude", "JavaScript has no"),
        ("(?P<tool>Bash)", "gemini", "JavaScript has no"),
    ],
)
def test_a_matcher_that_the_agent_cannot_compile(matcher, agent, error):
    assert error in regex_error(matcher, agents.get(agent))


@pytest.mark.parametrize(
    ("matcher", "agent"),
    [
        ("*", "claude"),
        ("Edit|apply_patch", "codex"),
        ("(?<!Multi+)Edit", "claude"),
        ("(?<tool>Bash)", "claude"),
        (r"\p{Lu}[^]*", "claude"),
        ("a|(?i)bash", "codex"),
    ],
)
def test_what_only_python_refuses_is_no_error(matcher, agent):
    assert regex_error(matcher, agents.get(agent)) == ""


@pytest.mark.parametrize(
    ("matcher", "names"),
    [("Edit, Write", ["Edit", "Write"]), ("^(bash|view)$", ["bash", "view"]), ("Notebook.*", []), ("", [])],
)
def test_the_names_in_a_plain_list(matcher, names):
    assert plain_names(matcher) == names
