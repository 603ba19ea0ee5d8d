"""Brings one pack's entries in one file into line with what the pack wants now."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ....agents.agent import Agent
from ....agents.format import RawEntry
from ....common.values import Object, as_array
from ...packs.render import RenderedHook
from .table import HookTable


class Drift(NamedTuple):
    """How a file differs from what a pack wants."""

    table: HookTable
    missing: list[RenderedHook]
    edited: list[tuple[RawEntry, RenderedHook]]
    surplus: list[RawEntry]


class Overwritten(NamedTuple):
    """An entry as it was before a merge changed or removed it."""

    agent: Agent
    path: Path
    event: str
    matcher: str
    handler: Object

    @classmethod
    def of(cls, table: HookTable, entry: RawEntry) -> "Overwritten":
        handler = {key: value for key, value in entry.handler.items() if key != "matcher"}
        return cls(table.agent, table.source.path, entry.event, _matcher(entry), handler)


def compare(table: HookTable, ours: list[RawEntry], wanted: list[RenderedHook]) -> Drift:
    """Each wanted hook takes over the most similar entry of its event, so that positions stay."""
    pairs: list[tuple[RawEntry, RenderedHook]] = []
    for likeness in range(4):
        free: dict[tuple[str, str], list[RawEntry]] = {}
        for entry in reversed(ours):
            free.setdefault((entry.event, _likenesses(_matcher(entry), entry.handler)[likeness]), []).append(entry)
        unmatched: list[RenderedHook] = []
        for hook in wanted:
            if candidates := free.get((hook.event, _likenesses(hook.matcher, hook.handler)[likeness])):
                pairs.append((candidates.pop(), hook))
            else:
                unmatched.append(hook)
        taken = {id(entry) for entry, _ in pairs}
        ours, wanted = [entry for entry in ours if id(entry) not in taken], unmatched
    edited = [
        (entry, hook) for entry, hook in pairs if not (_is_as_wanted(entry, hook) and _can_stay(table, entry, hook))
    ]
    return Drift(table, wanted, edited, ours)


def merge(drift: Drift) -> None:
    table, missing, surplus = drift.table, list(drift.missing), list(drift.surplus)
    for entry, hook in drift.edited:
        if _can_stay(table, entry, hook):
            table.update(entry, hook.matcher, dict(hook.handler))
        else:
            missing.append(hook)
            surplus.append(entry)
    for hook in missing:
        table.append(hook.event, hook.matcher, dict(hook.handler))
    table.remove(surplus)


def _likenesses(matcher: str, handler: Object) -> tuple[str, str, str, str]:
    """From the strictest to none at all."""
    fields = sorted((key, repr(value)) for key, value in handler.items() if key != "matcher")
    return repr((matcher, fields)), str(handler.get("command")), matcher, ""


def _is_as_wanted(entry: RawEntry, hook: RenderedHook) -> bool:
    handler = {key: value for key, value in entry.handler.items() if key != "matcher"}
    return (entry.event, _matcher(entry), handler) == (hook.event, hook.matcher, hook.handler)


def _can_stay(table: HookTable, entry: RawEntry, hook: RenderedHook) -> bool:
    if entry.group is None:
        return table.agent.format.shape != "grouped"
    # A matcher belongs to the whole group, and others may have put handlers into ours.
    return len(as_array(entry.group["hooks"])) == 1 or _matcher(entry) == hook.matcher


def _matcher(entry: RawEntry) -> str:
    return "" if entry.matcher is None else str(entry.matcher)


def is_replaced(entry: RawEntry, patterns: list[str]) -> bool:
    """Whether a pattern fits the whole command, or the one program or script that it runs."""
    if not patterns or not entry.command:
        return False
    from .... import shell

    commands = shell.read(entry.command, {"HOME": "~"}, ".").commands
    alone = sum(found.parent is None for found in commands) == 1
    words = [word.text for found in commands for word in (*found.words[:1], found.script) if word and alone]
    return any(fnmatchcase(text, pattern) for text in (entry.command.strip(), *words) for pattern in patterns)
