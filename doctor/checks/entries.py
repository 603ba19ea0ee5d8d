"""Checks of single entries, and of entries against each other. None of these looks at what a command runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from ...agents import matchers
from ...agents.format import effect_of
from ...agents.protocol import TOOL_EVENTS
from ...agents.terms import Unapproved
from ...installer.inventory import Inventory
from ...installer.inventory.files import consequence
from ...installer.inventory.hooks import FoundHook
from ...installer.packs.entry_commands import as_authored
from ..findings import Code, Finding, about_hook
from ..repairs import removal

_APPROVALS: dict[Unapproved, tuple[Code, str]] = {
    "untrusted": ("untrusted-hook", "has not been approved, so {} skips it without a word"),
    "modified": ("modified-hook", "has changed or moved since it was approved, so {} skips it"),
    "disabled": ("disabled-hook", "is disabled in {}, so it never fires"),
}
_BLOCKING_EVENTS = ("PreToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "SubagentStop")
_MEANINGFUL_FIELDS = ("if", "args", "async", "timeoutSec")


def approvals(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        if hook.unapproved is None:
            continue
        code, message = _APPROVALS[hook.unapproved]
        yield about_hook(
            hook, code, "warning", "this hook " + message.format(hook.agent.title), hook.agent.trust.how_to_approve
        )


def bad_matchers(inventory: Inventory) -> Iterator[Finding]:
    regex_error = cache(matchers.regex_error)
    for hook in inventory.hooks:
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
            yield about_hook(hook, "invalid-matcher", "error", message, "correct it; leave it out to match everything")
        elif hook.event in TOOL_EVENTS:
            yield from _unmatched_tools(hook, matcher)


def _unmatched_tools(hook: FoundHook, matcher: str) -> Iterator[Finding]:
    agent = hook.agent
    known = agent.protocol.tool_names(hook.entry.event)
    if (rule := re.fullmatch(r"(\w+)\([^|?]*[ :*/][^|]*\)", matcher)) and rule[1] in known:
        message = f"the matcher `{matcher}` is a permission rule, but only the tool's name is matched: it never fires"
        yield about_hook(hook, "unknown-tool", "error", message, f"use `{rule[1]}`, and test the rest in the hook")
        return
    names = matchers.plain_names(matcher)
    for name in names:
        if name in known:
            continue
        meant = next((tool for tool in known if tool.lower() == name.lower()), agent.protocol.tools.get(name))
        if meant and set(meant.split("|")).isdisjoint(names):
            message = f"{agent.title} calls the tool `{meant}`, so the hook never fires for `{name}`"
            yield about_hook(hook, "unknown-tool", "error", message, f"write `{meant}` in the matcher")


def timeouts(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        agent, seconds = hook.agent, hook.agent.format.seconds(hook.entry.handler)
        if not seconds or seconds < 0:
            continue
        # Twenty minutes or a day may be meant; a round thousand hardly is.
        if agent.format.ticks_per_second == 1 and (seconds % 1000 == 0 or (seconds > 3600 and seconds % 3600)):
            message = (
                f"{agent.title} reads timeouts as seconds, so a hung hook holds it up for {seconds / 60:,.0f} minutes"
            )
            yield about_hook(
                hook, "timeout-unit", "warning", message, f"if milliseconds were meant, write {seconds / 1000:g}"
            )
        elif agent.format.ticks_per_second > 1 and seconds <= 0.3:
            ticks = seconds * agent.format.ticks_per_second
            message = f"{agent.title} reads timeouts as milliseconds, so the hook is killed after {ticks:g} ms"
            yield about_hook(hook, "timeout-unit", "error", message, f"write {ticks * agent.format.ticks_per_second:g}")


def ignored_fields(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        if not hook.entry.command:
            continue
        for field in _MEANINGFUL_FIELDS:
            if hook.entry.handler.get(field) and field not in hook.agent.format.handlers["command"]:
                message = f"{hook.agent.title} ignores `{field}`, and runs the command as if it were not there"
                yield about_hook(hook, "ignored-field", "warning", message, "remove it, or do its job in the command")


def duplicates(inventory: Inventory) -> Iterator[Finding]:
    first: dict[tuple[str, str], FoundHook] = {}
    # Of two alike, the one that runs stays.
    for hook in sorted(inventory.hooks, key=lambda hook: (bool(hook.flaw or hook.unapproved), not hook.pack)):
        entry = hook.entry
        if not hook.event or hook.is_conditional or entry.command.strip() in ("true", ":"):
            continue
        effect = effect_of(hook.event, entry.matcher, entry.handler, _bare(hook))
        twin = first.setdefault((hook.agent.name, effect), hook)
        if twin is not hook:
            yield _duplicate(hook, twin)


def _duplicate(hook: FoundHook, twin: FoundHook) -> Finding:
    both_run = (
        hook.agent.launch.runs_duplicates
        or hook.entry.command != twin.entry.command
        or "plugin" in (hook.source.scope, twin.source.scope)
    )
    where = "" if twin.file is hook.file else f" in {hook.file.machine.show(twin.source.path)}"
    message = f"this repeats an earlier hook{where}, " + ("and both run" if both_run else "which runs once")
    # A copy in another scope or folder serves other projects or people, so it is not ours to call superfluous.
    same_place = (hook.source.scope, hook.source.path.parent) == (twin.source.scope, twin.source.path.parent)
    exact = hook.entry.handler == twin.entry.handler and same_place and not twin.blockers
    repair = removal(hook, certain=exact) if hook.pack is None or exact else None
    return about_hook(hook, "duplicate-entry", "warning", message, "remove one of them", repair)


def _bare(hook: FoundHook) -> str:
    return as_authored(hook.entry.command)


def async_twins(inventory: Inventory) -> Iterator[Finding]:
    covered: dict[str, set[str]] = {}  # for each blocking command, the tools that it is wired for
    for hook in inventory.hooks:
        handler, matcher = hook.entry.handler, str(hook.entry.matcher or "*")
        if hook.agent.launch.runs_duplicates or hook.event not in _BLOCKING_EVENTS or hook.source.scope == "plugin":
            continue
        identity = repr((hook.agent.name, hook.event, *map(handler.get, ("command", "args", "if"))))
        earlier = covered.setdefault(identity, set())
        tools = set(matchers.plain_names(matcher) or [matcher])
        if handler.get("async") is not True:
            earlier |= tools
        elif earlier and ("*" in earlier or "*" in tools or not earlier.isdisjoint(tools)):
            message = "this async copy takes the place of an earlier hook, which then can no longer block anything"
            yield about_hook(hook, "async-twin", "error", message, "remove the async copy", removal(hook))


def borrowed_twins(inventory: Inventory) -> Iterator[Finding]:
    own = {(hook.agent.name, hook.event, hook.pack or _bare(hook)) for hook in inventory.hooks}
    for hook in inventory.all_hooks:
        if hook.source.lender and (hook.agent.name, hook.event, hook.pack or _bare(hook)) in own:
            title = hook.agent.title
            message = f"{title} also loads {hook.file.written_for.title}'s settings, so this hook fires twice there"
            if hook.pack == "guard":
                yield about_hook(
                    hook, "fires-twice", "note", f"{message}; the guard records it once", "nothing is needed"
                )
            else:
                yield about_hook(hook, "fires-twice", "warning", message, f"remove it from {title}'s own settings")
