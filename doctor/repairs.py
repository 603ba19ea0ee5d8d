"""Turns chosen repairs into one plan. They are collected first, because their order matters."""

from __future__ import annotations

from collections.abc import Callable, Set
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..common.text import count
from ..common.values import dig
from ..installer import Pack
from ..installer.editor.json_document import made_strict
from ..installer.items.hooks.staging import renew_mark
from ..installer.items.primers import Instructions, remove_sections
from ..installer.operations.install import Install
from ..installer.packs.marks import mark_of
from ..installer.plan.draft import Draft
from ..installer.plan.model import Plan
from ..installer.state.receipts import InstallKey

if TYPE_CHECKING:
    from .survey import Hook, Loaded


class Mending(NamedTuple):
    """What to put back of an installed pack."""

    pack: Pack
    agents: Set[str]
    undo_edits: bool = False  # in those agents' entries
    overwrite: Set[str] = frozenset()  # the edited files of the pack that may go


class Repair:
    def __init__(self, label: str, certain: bool, stage: Callable[[RepairPlanner], object]) -> None:
        self.label = label
        self.certain = certain  # `doctor --fix -y` applies it; any other has to be ticked
        self.stage = stage


class RepairPlanner:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._removals: dict[Loaded, list[Hook]] = {}
        self._wrappings: list[Hook] = []
        self._renamings: list[tuple[Loaded, str, str]] = []
        self._mendings: dict[tuple[InstallKey, bool], Mending] = {}
        self._installs: dict[InstallKey, Pack] = {}
        self._strict: set[Path] = set()
        self._modes: dict[Path, int] = {}

    def remove(self, hook: Hook) -> None:
        self._removals.setdefault(hook.file, []).append(hook)
        self.draft.keep_backup = True

    def wrap(self, hook: Hook) -> None:
        self._wrappings.append(hook)

    def rename(self, file: Loaded, old: str, new: str) -> None:
        self._renamings.append((file, old, new))

    def renew(self, hook: Hook) -> None:
        renew_mark(hook.file.table, hook.entry)

    def replace_word(self, hook: Hook, old: str, new: str) -> None:
        hook.file.table.set_command(hook.entry, hook.entry.command.replace(old, new))

    def mend(self, place: InstallKey, mending: Mending) -> None:
        earlier = self._mendings.get((place, mending.undo_edits), mending)
        joined = mending._replace(
            agents=earlier.agents | mending.agents, overwrite=earlier.overwrite | mending.overwrite
        )
        self._mendings[place, mending.undo_edits] = joined

    def install(self, place: InstallKey, pack: Pack) -> None:
        self._installs[place] = pack

    def set_primer(self, path: Path, name: str, body: str) -> None:
        if body:
            self.draft.write(path, Instructions(path, self.draft.read(path)).with_section(name, body))
        else:
            remove_sections(self.draft, path, [name])

    def make_strict(self, file: Loaded) -> None:
        file.table.edit()
        self._strict.add(file.document.path)
        self.draft.keep_backup = True  # for its comments

    def chmod(self, path: Path, add: int = 0, remove: int = 0) -> None:
        self._modes[path] = (self._modes.get(path, path.stat().st_mode & 0o7777) | add) & ~remove

    def discard(self, path: Path) -> None:
        """The backup of this run keeps it."""
        self.draft.write(path, None)
        self.draft.keep_backup = True

    def plan(self, repairs: list[Repair], again: Callable[[], Plan]) -> Plan:
        draft = self.draft
        for repair in repairs:
            repair.stage(self)
        for hook in self._wrappings:
            _wrap(hook)
        for file, hooks in self._removals.items():
            file.table.remove(hook.entry for hook in hooks)
            file.table.finish(in_use=any(mark_of(entry.command) for entry in file.table.entries()) or bool(file.packs))
        for file, old, new in self._renamings:
            if old in (dig(file.document.value, *file.source.root) or ()):
                file.table.rename_event(old, new)
        self._stage_packs()
        for path in self._strict:
            draft.write(path, made_strict(path, draft.rendered(path) or b""))
        for path, mode in self._modes.items():
            draft.write(path, draft.rendered(path), mode=mode)
        draft.obstacles.clear()  # the next examination says what remains
        draft.summary = f"Mended {count(len(repairs), 'finding')}." if repairs else "Nothing to mend."
        return draft.plan("doctor --fix", again)

    def _stage_packs(self) -> None:
        for (place, undo_edits), mending in self._mendings.items():
            install = Install(self.draft, mending.pack, place.scope, find_programs=False, keep_edits=not undo_edits)
            install.mend(sorted(mending.agents), mending.overwrite)
            if undo_edits:
                self.draft.keep_backup = True
        for place, pack in self._installs.items():
            Install(self.draft, pack, place.scope, keep_edits=True).stage()


def _wrap(hook: Hook) -> None:
    """In the same place, so that no other group's index changes."""
    table, entry = hook.file.table, hook.entry
    items = dig(table.edit().value, *entry.key_path[:-1])
    matcher = entry.handler.pop("matcher", None)
    entry.handler.setdefault("type", "command")
    items[entry.key_path[-1]] = table.item(matcher, entry.handler)
