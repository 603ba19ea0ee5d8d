"""An agent's files as it would load them, and why it would not."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ... import agents
from ...agents.agent import Agent
from ...agents.format import Flaw, RawEntry
from ...agents.locations import Source
from ...agents.validation import table_flaws
from ...common.errors import InvalidFile
from ..editor import Document
from ..items.hooks.table import HookTable
from ..packs.marks import mark_of
from ..plan.draft import Draft
from ..state.receipts import InstallKey

_QUIRKS = {
    "comment": ("the file has a comment", "remove the comments"),
    "trailing comma": ("the file has a trailing comma", "remove it"),
    "BOM": ("the file starts with a byte order mark", "save it as UTF-8 without one"),
    "UTF-16": ("the file is not UTF-8", "save it as UTF-8"),
    "empty": ("the file is empty", "write {} into it, or delete it"),
}
_KNOWN_KEYS = ("hooks", "description", "matcher")


def sources_of(draft: Draft, agent: Agent) -> list[Source]:
    """Each file once, although links or a project in HOME may lead to it twice."""
    distinct: dict[str, Source] = {}
    for source in agent.locations.sources(draft.machine, draft.peek):
        distinct.setdefault(os.path.realpath(source.path) if os.path.exists(source.path) else str(source.path), source)
    return list(distinct.values())


def own_sources(draft: Draft, agent: Agent, scope: str) -> list[Source]:
    """The files in which we may keep a pack's entries."""
    return [s for s in sources_of(draft, agent) if s.scope == scope and s.editable and not s.lender]


def readable_tables(draft: Draft, agent: Agent, sources: list[Source]) -> Iterator[HookTable]:
    for source in sources:
        try:
            yield HookTable(draft, agent, source)
        except InvalidFile:
            continue


def entries_of(draft: Draft, place: InstallKey) -> Iterator[tuple[Agent, RawEntry]]:
    """The entries that carry a pack's mark, whatever the receipts say."""
    for agent in agents.every():
        sources = [source for source in own_sources(draft, agent, place.scope) if os.path.exists(source.path)]
        for table in readable_tables(draft, agent, sources):
            yield from ((agent, entry) for entry in table.entries() if mark_of(entry.command) == place.name)


def agents_holding(draft: Draft, place: InstallKey) -> list[str]:
    return list(dict.fromkeys(agent.name for agent, _ in entries_of(draft, place)))


def flaws_of(agent: Agent, source: Source, document: Document) -> Iterator[Flaw]:
    quirks = dict(document.quirks)
    if document.blank and document.data is not None and not document.value:
        quirks["empty"] = 1
    for quirk, line in quirks.items():
        if quirk not in agent.format.tolerated(source):
            yield Flaw("not-plain-json", (), *_QUIRKS[quirk], agent.format.broken_file, line)
    if agent.format.rejects_duplicate_keys:
        fields = (key for handler in agent.format.handlers.values() for key in handler)
        known = {*_KNOWN_KEYS, "type", *agent.protocol.events, *fields}
        for key_path in document.duplicates:
            if key_path[-1] in known:
                yield Flaw(
                    "duplicate-key",
                    key_path,
                    f"`{key_path[-1]}` is given twice",
                    "join the two",
                    agent.format.broken_file,
                )
    yield from document.flaws
    yield from table_flaws(agent, source, document.value)


def consequence(agent: Agent, effect: str) -> str:
    outcomes = {"entry": "skips this hook", "file": "ignores the whole file", "start": "does not start"}
    return f"{agent.title} {outcomes[effect]}"
