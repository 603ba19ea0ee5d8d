"""Matchers: translating a pack's, and telling when one can match nothing."""

from __future__ import annotations

import re
import warnings

from .agent import Agent
from .protocol import TOOL_EVENTS

# One alternative of a regular expression, from `mcp__` on, with any groups and classes in it.
_MCP_NAME = r"(?<!\w)mcp__(?:\\.|\[[^\]]*\]|\((?:[^()]|\([^()]*\))*\)|[^|()$]|(?!))*+"
_MCP_SERVER = r"(?:\([^()]*\)\??|[^|()?:])*?__"


def translate(matcher: str, agent: Agent, event: str) -> str:
    """The agent's spelling of a matcher that uses Claude Code's tool names. Empty means: leave it out."""
    if matcher in ("", "*"):
        return matcher if matcher in agent.format.match_all else ""
    if event not in TOOL_EVENTS:
        return matcher
    if re.fullmatch(r"[\w|, ]+", matcher):
        return _translate_names(plain_names(matcher), agent)
    return _translate_regex(matcher, agent)


def _translate_names(names: list[str], agent: Agent) -> str:
    native = _respell_mcp("|".join(agent.protocol.tools.get(name, name) for name in names), agent)
    distinct = "|".join(dict.fromkeys(native.split("|")))
    if agent.format.matcher_syntax == "names":
        return distinct
    return f"^({distinct})$"  # unanchored, `edit` would also match every tool that has the word in its name


def _translate_regex(matcher: str, agent: Agent) -> str:
    # Where nothing marks the start of a server's name, `hub___` would also be found in `github___`.
    unmarked = not agent.protocol.mcp_prefix and agent.format.matcher_syntax == "regex" and not matcher.startswith("^")
    anchor = "^" if unmarked else ""

    def rename(found: re.Match[str]) -> str:
        if found["mcp"]:
            return _respell_mcp(found["mcp"], agent, anchor)
        names = agent.protocol.tools.get(found[0], found[0])
        return f"({names})" if "|" in names else names

    return re.sub(rf"(?P<mcp>{_MCP_NAME})|(?<![\w\\])\w+", rename, matcher)


def _respell_mcp(matcher: str, agent: Agent, anchor: str = "") -> str:
    def respell(found: re.Match[str]) -> str:
        name = found[0].removeprefix("mcp__")
        if "__" not in name:
            name = _any_mcp_tool(name, agent)
        elif agent.protocol.mcp_separator:
            name = name.replace("__", agent.protocol.mcp_separator)
        else:
            name = re.sub(_MCP_SERVER, "", name)
        return anchor + agent.protocol.mcp_prefix + name

    return re.sub(_MCP_NAME, respell, matcher)


def _any_mcp_tool(start: str, agent: Agent) -> str:
    """For a pattern that does not say where the server ends, such as `mcp__.*` or `mcp__git.*`."""
    if not agent.protocol.mcp_prefix and start in ("", ".*", ".+"):
        return f".*{agent.protocol.mcp_separator}.*"  # only the separator tells them from the agent's own tools
    if not agent.protocol.mcp_separator and not start.startswith("."):
        return ".*"  # it names a server, which this agent leaves out
    return start


def regex_error(matcher: str, agent: Agent) -> str:
    """Why the agent cannot compile a matcher, or nothing."""
    if matcher in agent.format.match_all or matcher.replace("|", "").replace("_", "").isalnum():
        return ""
    if agent.format.regex_flavour == "re2" and re.search(r"\(\?<?[=!]|\\[1-9]", matcher):
        return f"{agent.title}'s regular expressions have no look-around or back-references"
    if agent.format.regex_flavour == "javascript" and re.search(r"(?<!\\)\(\?(P|[a-z]+\))", matcher):
        return "JavaScript has no (?flags) or (?P groups"
    # What Python would refuse although the agents accept it: their named groups, and escapes that it lacks.
    pattern = re.sub(r"\(\?<\w+>|\(\?<[=!]", "(", matcher)
    pattern = re.sub(r"\\[pP]\{\w+\}|\\.", "x", pattern)
    pattern = re.sub(r"\(\?[a-z]+\)", "", pattern).replace("[^]", ".")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        return getattr(error, "msg", "it is too complex")
    return ""


def plain_names(matcher: str) -> list[str]:
    """The tools that a matcher names, if it is no more than a list."""
    return re.findall(r"\w+", matcher) if re.fullmatch(r"[\w|, ()^$]+", matcher) else []
