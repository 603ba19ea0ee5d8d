"""What differs between the agents, as `install`, `list` and `doctor` show it."""

import re

import pytest
from support import group
from test_guard_tools import MCP_NAMES

# A matcher, and which of TOOLS it means. Cursor does not name the server, so it has a column of its own.
TOOLS = {"a": ("git-hub", "get_issue"), "b": ("git-hub", "delete_repo"), "c": ("hub", "delete_note"), "s": None}
MATCHERS = [
    ("mcp__hub__delete_note", "c", "c"),
    ("Bash|mcp__hub__delete_note", "cs", "cs"),
    ("mcp__git-hub__get_issue|Bash", "as", "as"),
    ("mcp__hub__.*", "c", "abc"),
    ("^(mcp__hub__.*|Bash)$", "cs", "abcs"),
    ("mcp__.*", "abc", "abc"),
    ("mcp__git.*", "ab", "abc"),
    ("mcp__.*delete.*", "bc", "bc"),
    ("mcp__.*__delete_.*", "bc", "bc"),
    ("mcp__(hub|other)__(get|delete)_.*", "c", "abc"),
    ("mcp__(hub__delete_note|git-hub__get_issue)", "ac", "ac"),
    ("mcp__[a-z-]+__get_.*", "a", "a"),
]
SHELLS = {"copilot": "Bash", "droid": "Execute", "cursor": "Shell", "gemini": "run_shell_command", "crush": "bash"}


def listed(home, agent):
    return [hook for hook in home.json("list")["hooks"] if hook["agent"] == agent]


@pytest.mark.parametrize("agent", SHELLS)
def test_an_mcp_matcher_selects_the_same_tools_in_each_agent(home, agent):
    hooks = [{"event": "PreToolUse", "matcher": row[0], "command": f"echo {i}"} for i, row in enumerate(MATCHERS)]
    home.run("install", home.write("p.yaml", {"name": "p", "agents": [agent], "hooks": hooks}))
    names = {key: MCP_NAMES[agent].format(*tool) if tool else SHELLS[agent] for key, tool in TOOLS.items()}
    fits = re.fullmatch if agent == "copilot" else re.search
    selected = ["".join(key for key in names if fits(hook["matcher"], names[key])) for hook in listed(home, agent)]
    assert selected == [in_cursor if agent == "cursor" else meant for _, meant, in_cursor in MATCHERS]


def test_cursor_is_wired_when_it_is_present(home):
    (home / ".cursor").mkdir()
    home.run("install")
    assert {hook["agent"] for hook in home.json("list")["hooks"]} == {"cursor"}


def test_cursors_own_forms_are_accepted(home):
    hooks = """{ // ours
      "version": 1,
      "hooks": {
        "stop": [{"command": "true", "loop_limit": null}, {"type": "command", "command": "echo", "loop_limit": 3}],
        "beforeShellExecution": [{"type": "prompt", "prompt": "Is it safe?", "matcher": "curl|wget"}]
      }
    }"""
    home.write(".cursor/hooks.json", hooks)
    assert [hook["state"] for hook in listed(home, "cursor")] == ["on"] * 3
    assert home.findings("error", "warning") == []


@pytest.mark.parametrize(
    "settings",
    [
        {"hooks": {"stop": [{"command": "true"}]}},
        {"version": 1, "hooks": {"stop": [{"type": "prompt", "command": "true"}]}},
        {"version": 1, "hooks": {"stop": [{"command": "true", "loop_limit": "3"}]}},
        {"version": 1, "hooks": {"beforeShellExecution": [{"command": "true", "matcher": "(curl"}]}},
        {"version": 1, "hooks": {"subagentStop": [{"command": "true", "matcher": "(explore"}]}},
    ],
)
def test_what_cursor_rejects_is_not_called_on(home, settings):
    home.write(".cursor/hooks.json", settings)
    assert [hook["state"] for hook in listed(home, "cursor")] == ["ignored"]
    assert len(home.findings("error")) == 1
    home.run("doctor", "--fix", "-y", code=1)
    assert home.load(".cursor/hooks.json") == settings


def test_a_packs_prompt_and_fetch_matcher_reach_cursor(home):
    hook = {"event": "PreToolUse", "matcher": "WebFetch", "type": "prompt", "prompt": "Is it safe?"}
    home.run("install", home.write("p.yaml", {"name": "p", "agents": ["cursor"], "hooks": [hook]}))
    expected = {"type": "prompt", "prompt": "Is it safe?", "matcher": "^(Fetch|WebFetch)$"}
    assert home.load(".cursor/hooks.json") == {"version": 1, "hooks": {"preToolUse": [expected]}}


@pytest.mark.parametrize("agent", ["gemini", "qwen"])
def test_in_a_subfolder_only_that_folders_hooks_are_on(home, agent):
    root = home.project()
    home.write(f"project/.{agent}/settings.json", {"hooks": {"SessionStart": [group("echo root")]}})
    own = [group(f'"${{{agent.upper()}_PROJECT_DIR}}"/a.sh')]
    home.write(f"project/web/.{agent}/settings.json", {"hooks": {"SessionStart": own}})
    home.script("project/web/a.sh")
    assert [hook["state"] for hook in listed(home, agent)] == ["on"]
    home.cwd = root / "web"
    assert [hook["state"] for hook in listed(home, agent)] == ["off", "on"]
    assert [(found["code"], found["level"]) for found in home.findings()] == [("switched-off", "note")]


def test_the_project_is_the_root_also_when_crush_starts_in_a_subfolder(home):
    root = home.project()
    hook = {"event": "PreToolUse", "command": "echo {{project}}"}
    home.run("install", home.write("p.yaml", {"name": "p", "agents": ["crush"], "hooks": [hook]}))
    home.cwd = home.write("project/web/a", "").parent
    assert home.sh(home.entry(agent="crush"), env={"CRUSH_PROJECT_DIR": str(home.cwd)}).stdout == f"{root}\n"


def test_gensee_speaks_to_codex_in_its_own_way(home):
    home.script("bin/gensee", 'echo "$*"')
    home.run("install", "gensee")
    for event in ("PreToolUse", "PermissionRequest"):
        assert home.sh(home.entry(event, "codex")).stdout == "hook codex\n"
        assert home.load(".codex/hooks.json")["hooks"][event][0]["hooks"][0]["timeout"] == 30
    assert home.sh(home.entry("PreToolUse", "claude")).stdout == "hook claude-code\n"
    home.run("install", "gensee", "--agent", "qwen")
    assert home.sh(home.entry("PreToolUse", "qwen")).stdout == "hook claude-code\n"


@pytest.mark.parametrize("text", ["{}", "{ }\n", '{"hooks": {}}', '{\n  "hooks": {\n    "stop": []\n  }\n}\n'])
def test_cursors_file_without_hooks_gets_its_version_and_loses_it_again(home, text):
    path = home.write(".cursor/hooks.json", text)
    home.run("install")
    assert home.load(path)["version"] == 1 and home.findings() == []
    home.run("uninstall", "-y")
    assert path.read_text() == text
