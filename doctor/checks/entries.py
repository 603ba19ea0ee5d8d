"""Checks of single entries, and of entries against each other. None of these looks at what a command runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from ...agents import matchers
from ...agents.format import effect_of
from ...agents.protocol import TOOL_EVENTS
from ...installer.inventory.files import consequence
from ...installer.packs.entry_commands import as_authored
from ..findings import Finding
from ..survey import Hook, Survey

_APPROVALS = {
    "untrusted": ("untrusted-hook", "warning", "has not been approved, so {} skips it without a word"),
    "modified": ("modified-hook", "warning", "has changed or moved since it was approved, so {} skips it"),
    "disabled": ("disabled-hook", "warning", "is disabled in {}, so it never fires"),
}
_BLOCKING_EVENTS = ("PreToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "SubagentStop")
_MEANINGFUL_FIELDS = ("if", "args", "async", "timeoutSec")


def approvals(survey: Survey) -> Iterator[Finding]:
    for hook in survey.hooks:
        if hook.approval is None:
            continue
        code, level, message = _APPROVALS[hook.approval]
        yield hook.finding(
            code, level, "this hook " + message.format(hook.agent.title), hook.agent.trust.how_to_approve
        )


def bad_matchers(survey: Survey) -> Iterator[Finding]:
    regex_error = cache(matchers.regex_error)
    for hook in survey.hooks:
        agent, matcher = hook.agent, hook.entry.matcher
        if not isinstance(matcher, str) or hook.event not in agent.format.matcher_events:
            continue
        if problem := regex_error(matcher, agent):
            outcome = (
                "the hook never fires"
                if agent.format.bad_regex == "entry"
                else consequence(agent, agent.format.bad_regex)
            )
            message = f"the matcher `{matcher}` is not a valid regular expression ({problem}), so {outcome}"
            yield hook.finding("invalid-matcher", "error", message, "correct it; leave it out to match everything")
        elif hook.event in TOOL_EVENTS:
            yield from _unmatched_tools(hook, matcher)


def _unmatched_tools(hook: Hook, matcher: str) -> Iterator[Finding]:
    agent = hook.agent
    known = agent.protocol.tool_names(hook.entry.event)
    if (rule := re.fullmatch(r"(\w+)\([^|?]*[ :*/][^|]*\)", matcher)) and rule[1] in known:
        message = f"the matcher `{matcher}` is a permission rule, but only the tool's name is matched: it never fires"
        yield hook.finding("unknown-tool", "error", message, f"use `{rule[1]}`, and test the rest in the hook")
        return
    names = matchers.plain_names(matcher)
    for name in (name for name in names if name not in known):
        meant = next((tool for tool in known if tool.lower() == name.lower()), agent.protocol.tools.get(name))
        if meant and set(meant.split("|")).isdisjoint(names):
            message = f"{agent.title} calls the tool `{meant}`, so the hook never fires for `{name}`"
            yield hook.finding("unknown-tool", "error", message, f"write `{meant}` in the matcher")


def timeouts(survey: Survey) -> Iterator[Finding]:
    for hook in survey.hooks:
        agent, seconds = hook.agent, hook.agent.format.seconds(hook.entry.handler)
        if not seconds or seconds < 0:
            continue
        # Twenty minutes or a day may be meant; a round thousand hardly is.
        if agent.format.ticks_per_second == 1 and (seconds % 1000 == 0 or (seconds > 3600 and seconds % 3600)):
            message = (
                f"{agent.title} reads timeouts as seconds, so a hung hook holds it up for {seconds / 60:,.0f} minutes"
            )
            yield hook.finding(
                "timeout-unit", "warning", message, f"if milliseconds were meant, write {seconds / 1000:g}"
            )
        elif agent.format.ticks_per_second > 1 and seconds <= 0.3:
            ticks = seconds * agent.format.ticks_per_second
            message = f"{agent.title} reads timeouts as milliseconds, so the hook is killed after {ticks:g} ms"
            yield hook.finding("timeout-unit", "error", message, f"write {ticks * agent.format.ticks_per_second:g}")


def ignored_fields(survey: Survey) -> Iterator[Finding]:
    for hook in (hook for hook in survey.hooks if hook.entry.command):
        for field in _MEANINGFUL_FIELDS:
            if hook.entry.handler.get(field) and field not in hook.agent.format.handlers["command"]:
                message = f"{hook.agent.title} ignores `{field}`, and runs the command as if it were not there"
                yield hook.finding("ignored-field", "warning", message, "remove it, or do its job in the command")


def duplicates(survey: Survey) -> Iterator[Finding]:
    first: dict[tuple[str, str], Hook] = {}
    # Of two alike, the one that runs stays.
    for hook in sorted(survey.hooks, key=lambda hook: (bool(hook.flaw or hook.approval), not hook.pack)):
        entry = hook.entry
        if not hook.event or hook.is_conditional or entry.command.strip() in ("true", ":"):
            continue
        twin = first.setdefault(
            (hook.agent.name, effect_of(hook.event, entry.matcher, entry.handler, _bare(hook))), hook
        )
        if twin is hook:
            continue
        twice = (
            hook.agent.launch.runs_duplicates
            or entry.command != twin.entry.command
            or "plugin" in (hook.source.scope, twin.source.scope)
        )
        place = "" if twin.file is hook.file else f" in {survey.machine.show(twin.source.path)}"
        message = f"this repeats an earlier hook{place}, " + ("and both run" if twice else "which runs once")
        # A copy in another scope or folder serves other projects or people, so it is not ours to call superfluous.
        same_place = (hook.source.scope, hook.source.path.parent) == (twin.source.scope, twin.source.path.parent)
        exact = entry.handler == twin.entry.handler and same_place and not twin.switches
        repair = hook.removal(exact) if hook.pack is None or exact else None
        yield hook.finding("duplicate-entry", "warning", message, "remove one of them", repair)


def _bare(hook: Hook) -> str:
    return as_authored(hook.entry.command)


def async_twins(survey: Survey) -> Iterator[Finding]:
    covered: dict[str, set[str]] = {}  # for each blocking command, the tools that it is wired for
    for hook in survey.hooks:
        handler, matcher = hook.entry.handler, str(hook.entry.matcher or "*")
        if hook.agent.launch.runs_duplicates or hook.event not in _BLOCKING_EVENTS or hook.source.scope == "plugin":
            continue
        identity = repr((hook.agent.name, hook.event, *map(handler.get, ("command", "args", "if"))))
        earlier, tools = covered.setdefault(identity, set()), set(matchers.plain_names(matcher) or [matcher])
        if handler.get("async") is not True:
            earlier |= tools
        elif earlier and ("*" in earlier or "*" in tools or not earlier.isdisjoint(tools)):
            message = "this async copy takes the place of an earlier hook, which then can no longer block anything"
            yield hook.finding("async-twin", "error", message, "remove the async copy", hook.removal(False))


def borrowed_twins(survey: Survey) -> Iterator[Finding]:
    own = {(hook.agent.name, hook.event, hook.pack or _bare(hook)) for hook in survey.hooks}
    for hook in (hook for hook in survey.all_hooks if hook.source.lender):
        if (hook.agent.name, hook.event, hook.pack or _bare(hook)) in own:
            title = hook.agent.title
            message = f"{title} also loads {hook.file.format.title}'s settings, so this hook fires twice there"
            if hook.pack == "guard":
                yield hook.finding("fires-twice", "note", f"{message}; the guard records it once", "nothing is needed")
            else:
                yield hook.finding("fires-twice", "warning", message, f"remove it from {title}'s own settings")
