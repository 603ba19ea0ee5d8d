"""What exists here: the agents' files, the hooks in them and the receipts. Every command starts from this."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ... import agents
from ...agents.agent import Agent
from ...agents.locations import Source
from ...common.errors import HookwrightError, InvalidFile
from ...common.machine import Machine
from ..packs.marks import mark_of
from ..plan.change import unwritable
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt, all_receipts
from .files import AgentSetup, SettingsFile
from .hooks import FoundHook, owner


class UnreadableFile(NamedTuple):
    agent: Agent
    source: Source
    error: InvalidFile


class Inventory:
    """A file is read when it is first asked for, so an install pays only for those that it looks at.

    It stages nothing. Once something has been staged in its draft, it is out of date: take a new one.
    """

    def __init__(self, draft: Draft, *, tolerant: bool = False) -> None:
        """With `tolerant`, receipts of a newer hookwright are a `state_error` and not a refusal."""
        self.draft = draft
        self.machine = draft.machine
        self.receipts: list[Receipt] = []
        self.state_error: HookwrightError | None = None
        self._setups: dict[Agent, AgentSetup] = {}
        self._files: dict[object, SettingsFile] = {}
        self._hooks: dict[SettingsFile, list[FoundHook]] = {}
        try:
            self.receipts = all_receipts(draft)
        except HookwrightError as error:
            if not tolerant:
                raise
            self.state_error = error

    def setup(self, agent: Agent) -> AgentSetup:
        if agent not in self._setups:
            self._setups[agent] = AgentSetup(agent, self.machine, self.draft.peek)
        return self._setups[agent]

    def file(self, agent: Agent, source: Source) -> SettingsFile:
        """One that does not exist is empty. Raises InvalidFile for one that cannot be read."""
        key = agent, source.path, source.scope, source.root
        if key not in self._files:
            self._files[key] = SettingsFile(self.setup(agent), source, self.draft.document(source))
        return self._files[key]

    def readable(self, agent: Agent, sources: Iterable[Source]) -> list[SettingsFile]:
        files: list[SettingsFile] = []
        for source in sources:
            with suppress(InvalidFile):
                files.append(self.file(agent, source))
        return files

    def hooks_in(self, *files: SettingsFile) -> list[FoundHook]:
        for file in files:
            if file not in self._hooks:
                self._hooks[file] = [
                    FoundHook(file, entry, owner(entry, file.source, self.receipts)) for entry in file.entries
                ]
        return [hook for file in files for hook in self._hooks[file]]

    def marked_hooks(self, key: InstallKey) -> list[FoundHook]:
        """Those that carry a pack's mark, whatever the receipts say."""
        hooks: list[FoundHook] = []
        for agent in agents.every():
            sources = [source for source in self.setup(agent).own_sources(key.scope) if os.path.exists(source.path)]
            hooks += self.hooks_in(*self.readable(agent, sources))
        return [hook for hook in hooks if hook.pack == key.name and mark_of(hook.entry.command)]

    # The rest is about every file that any agent would load here.

    @cached_property
    def sources(self) -> list[tuple[Agent, Source]]:
        return [(agent, source) for agent in agents.every() for source in self.setup(agent).sources]

    @cached_property
    def files(self) -> list[SettingsFile]:
        return [file for file in self._loaded if isinstance(file, SettingsFile)]

    @cached_property
    def unreadable(self) -> list[UnreadableFile]:
        """A borrowed one is its owner's concern."""
        return [file for file in self._loaded if isinstance(file, UnreadableFile) and not file.source.lender]

    @cached_property
    def all_hooks(self) -> list[FoundHook]:
        return self.hooks_in(*self.files)

    @cached_property
    def hooks(self) -> list[FoundHook]:
        """Without those that an agent borrows from another's settings."""
        return [hook for hook in self.all_hooks if not hook.source.lender]

    @cached_property
    def _loaded(self) -> list[SettingsFile | UnreadableFile]:
        return [self._load(agent, source) for agent, source in self.sources if self._would_load(agent, source)]

    def _would_load(self, agent: Agent, source: Source) -> bool:
        try:
            source.path.lstat()
        except OSError as error:
            # A folder of the user's that we may not enter may hold hooks. One of the system's is not their concern.
            if not (isinstance(error, PermissionError) and source.editable):
                return False
        return not source.lender or agent.locations.is_present(self.machine)

    def _load(self, agent: Agent, source: Source) -> SettingsFile | UnreadableFile:
        try:
            if os.path.islink(source.path) and not os.path.exists(source.path):
                raise InvalidFile(source.path, f"this {unwritable(source.path)}", hint="mend the link")
            return self.file(agent, source)
        except InvalidFile as error:
            return UnreadableFile(agent, source, error)


def take_inventory(machine: Machine | None = None) -> Inventory:
    """For looking around, which has to work whatever state the receipts are in."""
    return Inventory(Draft(machine or Machine.detect()), tolerant=True)
