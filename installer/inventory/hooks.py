"""A hook that exists, as install, uninstall, `list` and the doctor all see it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ...agents.format import Flaw, RawEntry
from ...agents.locations import Source
from ...agents.terms import Unapproved
from ...agents.trust import Blocker
from ..packs.marks import mark_of
from ..state.receipts import InstallKey, Receipt
from .files import SettingsFile

if TYPE_CHECKING:
    from .invocation import Invocation


class FoundHook:
    def __init__(self, file: SettingsFile, entry: RawEntry, pack: str | None) -> None:
        self.file = file
        self.agent = file.agent
        self.source = file.source
        self.entry = entry
        self.pack = pack  # None: it is not ours

    @property
    def id(self) -> str:
        """It stays the same when other entries move or the file is reformatted, and gives no secret away."""
        return self.file.ids[self.entry.key_path]

    @cached_property
    def event(self) -> str | None:
        """Under Claude Code's name, even if it is miscased. None if the agent has no such event."""
        protocol = self.file.written_for.protocol
        return protocol.event_named(protocol.recased(self.entry.event) or self.entry.event)

    @property
    def line(self) -> int:
        key_path = self.entry.key_path
        return self.file.document.line((*key_path, "command") if "command" in self.entry.handler else key_path)

    @cached_property
    def key(self) -> InstallKey | None:
        """The install that a hook of ours belongs to."""
        if not self.pack or not self.source.editable:
            return None
        return InstallKey.of(self.pack, self.source.scope, self.file.machine)

    @property
    def flaw(self) -> Flaw | None:
        """What makes the agent skip it."""
        if self.file.fatal_flaw:
            return self.file.fatal_flaw
        own = self.entry.key_path
        for key_path in (own, (*own[:-2], "matcher"), *((*own, key) for key in self.entry.handler)):
            if key_path in self.file.flaw_at:
                return self.file.flaw_at[key_path]
        return None

    @property
    def blockers(self) -> list[Blocker]:
        return [blocker for blocker in self.file.setup.blockers if blocker.silences(self.source, self.entry)]

    @cached_property
    def unapproved(self) -> Unapproved | None:
        return self.agent.trust.unapproved(self.source, self.entry, self.file.machine, self.file.setup.read)

    @property
    def is_conditional(self) -> bool:
        """Whether it stands in a script that adds it only sometimes."""
        return self.entry.key_path in self.file.document.conditional

    @cached_property
    def invocation(self) -> Invocation:
        from .invocation import Invocation

        return Invocation(self.agent, self.source, self.entry, self.file.environment)


def owner(entry: RawEntry, source: Source, receipts: list[Receipt]) -> str | None:
    """The pack that an entry belongs to."""
    if name := mark_of(entry.command):
        return name
    for receipt in receipts:
        if receipt.claims(entry, source):
            return receipt.key.name
    return None


def packs_of(hooks: Iterable[FoundHook]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(hook.pack for hook in hooks if hook.pack))
