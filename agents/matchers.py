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
        names = "|".join(agent.protocol.tools.get(name, name) for name in plain_names(matcher))
        names = "|".join(dict.fromkeys(_respell_mcp(names, agent).split("|")))
        # Unanchored, `edit` would also match every tool that has the word in its name.
        return names if agent.format.matcher_syntax == "names" else f"^({names})$"

    def rename(word: re.Match[str]) -> str:
        names = agent.protocol.tools.get(word[0], word[0])
        return f"({names})" if "|" in names else names

    # Where nothing marks the start of a server's name, `hub___` would also be found in `github___`.
    unmarked = not agent.protocol.mcp_prefix and agent.format.matcher_syntax == "regex" and not matcher.startswith("^")
    return re.sub(
        rf"({_MCP_NAME})|(?<![\w\\])\w+",
        lambda found: _respell_mcp(found[1], agent, "^" if unmarked else "") if found[1] else rename(found),
        matcher,
    )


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
    pattern = re.sub(r"\\[pP]\{\w+\}|\\.", "x", re.sub(r"\(\?<\w+>|\(\?<[=!]", "(", matcher))
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(re.sub(r"\(\?[a-z]+\)", "", pattern).replace("[^]", "."))
    except (re.error, RecursionError, OverflowError) as error:
        return getattr(error, "msg", "it is too complex")
    return ""


def plain_names(matcher: str) -> list[str]:
    """The tools that a matcher names, if it is no more than a list."""
    return re.findall(r"\w+", matcher) if re.fullmatch(r"[\w|, ()^$]+", matcher) else []
