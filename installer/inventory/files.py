"""An agent's files as it would load them, and why it would not."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from ... import agents
from ...agents.agent import Agent
from ...agents.format import Flaw, entries_in
from ...agents.locations import Source
from ...agents.terms import Effect, Quirk, Read, Scope
from ...agents.trust import Blocker
from ...agents.validation import table_flaws
from ...common.machine import Machine
from ...common.values import KeyPath
from ..editor import Document
from ..plan.change import unwritable
from ..state.stored import checksum

if TYPE_CHECKING:
    from .invocation import Environment

_QUIRKS: dict[Quirk, tuple[str, str]] = {
    "comment": ("the file has a comment", "remove the comments"),
    "trailing comma": ("the file has a trailing comma", "remove it"),
    "BOM": ("the file starts with a byte order mark", "save it as UTF-8 without one"),
    "UTF-16": ("the file is not UTF-8", "save it as UTF-8"),
    "empty": ("the file is empty", "write {} into it, or delete it"),
}
_KNOWN_KEYS = ("hooks", "description", "matcher")


class AgentSetup:
    """One agent, as it is set up here."""

    def __init__(self, agent: Agent, machine: Machine, read: Read) -> None:
        self.agent = agent
        self.machine = machine
        self.read = read

    @cached_property
    def sources(self) -> list[Source]:
        """Each file once, although links or a project in HOME may lead to it twice."""
        distinct: dict[str, Source] = {}
        for source in self.agent.locations.sources(self.machine, self.read):
            real = os.path.realpath(source.path) if os.path.exists(source.path) else str(source.path)
            distinct.setdefault(real, source)
        return list(distinct.values())

    def own_sources(self, scope: Scope) -> list[Source]:
        """The files in which we may keep a pack's entries."""
        return [source for source in self.sources if source.scope == scope and source.editable and not source.lender]

    @cached_property
    def blockers(self) -> list[Blocker]:
        return list(self.agent.trust.blockers(self.machine, self.sources, self.read))

    @cached_property
    def variables(self) -> dict[str, str]:
        """Those that its hooks start with."""
        added = self.agent.launch.hook_variables(self.machine, self.read)
        return {**self.machine.env, "HOME": str(self.machine.home), **added}


class SettingsFile:
    """One file, as one agent sees it."""

    def __init__(self, setup: AgentSetup, source: Source, document: Document) -> None:
        self.setup = setup
        self.agent = setup.agent
        self.machine = setup.machine
        self.source = source
        self.document = document
        self.written_for = agents.get(source.lender) if source.lender else setup.agent
        self.entries = list(entries_in(source, document.value))

    @cached_property
    def ids(self) -> dict[KeyPath, str]:
        """See FoundHook.id. Entries that are exactly alike are told apart by their order."""
        ids: dict[KeyPath, str] = {}
        seen = Counter[str]()
        encode = json.JSONEncoder(sort_keys=True, default=str).encode
        where = self.machine.show(self.source.path)
        for entry in self.entries:
            content = encode([self.agent.name, where, entry.event, entry.matcher, entry.handler])
            ids[entry.key_path] = checksum(f"{content}{seen[content]}".encode())
            seen[content] += 1
        return ids

    @cached_property
    def flaws(self) -> list[Flaw]:
        if self.source.lender:  # it is in its owner's format, and its owner answers for that
            return list(self.agent.format.flaws(self.source, self.document.value))
        return list(flaws_of(self.agent, self.source, self.document))

    @cached_property
    def fatal_flaw(self) -> Flaw | None:
        """One that takes all its hooks down."""
        return next((flaw for flaw in self.flaws if flaw.effect != "entry"), None)

    @cached_property
    def flaw_at(self) -> dict[KeyPath, Flaw]:
        return {flaw.key_path: flaw for flaw in self.flaws}

    @cached_property
    def environment(self) -> Environment:
        from .invocation import Environment

        return Environment(self.machine, {**self.setup.variables, **self.source.variables})

    @cached_property
    def is_editable(self) -> bool:
        return self.source.editable and not self.source.lender and not unwritable(self.source.path)

    @property
    def is_users(self) -> bool:
        """A project's file may be anyone's, so its hooks are not switched on unasked."""
        return self.source.scope == "user"

    @cached_property
    def is_shared(self) -> bool:
        """Whether it may also serve another machine or person."""
        from .sharing import is_shared

        return is_shared(self.source.path, self.machine)


def flaws_of(agent: Agent, source: Source, document: Document) -> Iterator[Flaw]:
    effect = agent.format.broken_file
    quirks = dict(document.quirks)
    if document.blank and document.data is not None and not document.value:
        quirks["empty"] = 1
    for quirk, line in quirks.items():
        if quirk not in agent.format.tolerated(source):
            problem, hint = _QUIRKS[quirk]
            yield Flaw("not-plain-json", key_path=(), problem=problem, hint=hint, effect=effect, line=line)
    if agent.format.rejects_duplicate_keys:
        fields = (key for handler in agent.format.handlers.values() for key in handler)
        known = {*_KNOWN_KEYS, "type", *agent.protocol.events, *fields}
        for key_path in document.duplicates:
            if key_path[-1] in known:
                yield Flaw("duplicate-key", key_path, f"`{key_path[-1]}` is given twice", "join the two", effect)
    yield from document.flaws
    yield from table_flaws(agent, source, document.value)


def consequence(agent: Agent, effect: Effect) -> str:
    outcomes = {"entry": "skips this hook", "file": "ignores the whole file", "start": "does not start"}
    return f"{agent.title} {outcomes[effect]}"
