"""Turns the doctor's repairs into one plan. They are collected first, because their order matters."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ...common.text import count
from ...common.values import dig
from ..editor.json_document import made_strict
from ..inventory import Inventory
from ..inventory.files import SettingsFile
from ..inventory.hooks import FoundHook, packs_of
from ..items.files import remove_folders
from ..items.hooks.table import HookTable
from ..items.primers import remove_sections
from ..items.settings import SettingsEditor
from ..packs.entry_commands import without_comment_mark
from ..packs.instructions import Instructions
from ..packs.model import Pack
from ..plan.model import Plan
from ..state.receipts import InstallKey, Receipt, remove_receipt
from .install import InstallRequest, stage_install, stage_wanted
from .wanted import as_installed


class _Mending(NamedTuple):
    """What to put back of an installed pack."""

    pack: Pack
    agents: set[str]
    overwrite: set[str]


class RepairPlanner:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.draft = inventory.draft
        self._tables: dict[SettingsFile, HookTable] = {}
        self._removals: dict[SettingsFile, list[FoundHook]] = {}
        self._wrappings: list[FoundHook] = []
        self._renamings: list[tuple[SettingsFile, str, str]] = []
        self._mendings: dict[tuple[InstallKey, bool], _Mending] = {}
        self._installs: dict[InstallKey, Pack] = {}
        self._strict: set[Path] = set()
        self._modes: dict[Path, int] = {}

    def remove(self, hook: FoundHook) -> None:
        self._removals.setdefault(hook.file, []).append(hook)
        self.draft.keep_backup = True

    def wrap(self, hook: FoundHook) -> None:
        self._wrappings.append(hook)

    def rename(self, file: SettingsFile, old: str, new: str) -> None:
        self._renamings.append((file, old, new))

    def renew(self, hook: FoundHook) -> None:
        """Rewrites an entry of release 0.1 where it stands."""
        command = without_comment_mark(hook.entry.command, hook.agent, hook.source.scope, self.draft.machine)
        self._table(hook.file).set_command(hook.entry, command)

    def replace_word(self, hook: FoundHook, old: str, new: str) -> None:
        self._table(hook.file).set_command(hook.entry, hook.entry.command.replace(old, new))

    def mend(
        self,
        key: InstallKey,
        pack: Pack,
        *,
        agents: Iterable[str] = (),
        undo_edits: bool = False,  # in those agents' entries
        overwrite: Iterable[str] = (),  # the edited files of the pack that may go
    ) -> None:
        """Puts back what is missing of an install: its files, and its entries in those agents."""
        mending = self._mendings.setdefault((key, undo_edits), _Mending(pack, agents=set(), overwrite=set()))
        mending.agents.update(agents)
        mending.overwrite.update(overwrite)

    def install(self, key: InstallKey, pack: Pack) -> None:
        self._installs[key] = pack

    def forget(self, key: InstallKey, receipt: Receipt | None) -> None:
        """Removes what is left of an install that no entry uses."""
        remove_folders(self.draft, {key: receipt})
        remove_receipt(self.draft, key)

    def set_primer(self, path: Path, name: str, body: str) -> None:
        if body:
            self.draft.write(path, Instructions(path, self.draft.read(path)).with_section(name, body))
        else:
            remove_sections(self.draft, path, [name])

    def drop_receipt(self, path: Path) -> None:
        self.draft.write(path, None, "receipt")

    def make_strict(self, file: SettingsFile) -> None:
        self._table(file).editor.edit()
        self._strict.add(file.document.path)
        self.draft.keep_backup = True  # for its comments

    def chmod(self, path: Path, add: int = 0, remove: int = 0) -> None:
        self._modes[path] = (self._modes.get(path, path.stat().st_mode & 0o7777) | add) & ~remove

    def discard(self, path: Path) -> None:
        """The backup of this run keeps it."""
        self.draft.write(path, None)
        self.draft.keep_backup = True

    def plan(self, repairs: list[Callable[["RepairPlanner"], object]], again: Callable[[], Plan]) -> Plan:
        draft = self.draft
        for repair in repairs:
            repair(self)
        self._stage_entries()
        self._stage_packs()
        for path in self._strict:
            draft.write(path, made_strict(path, draft.rendered(path) or b""))
        for path, mode in self._modes.items():
            draft.write(path, draft.rendered(path), mode=mode)
        draft.obstacles.clear()  # the next examination says what remains
        draft.summary = f"Mended {count(len(repairs), 'finding')}." if repairs else "Nothing to mend."
        return draft.plan("doctor --fix", again)

    def _table(self, file: SettingsFile) -> HookTable:
        if file not in self._tables:
            self._tables[file] = HookTable(SettingsEditor(self.draft, file.agent, file.source))
        return self._tables[file]

    def _stage_entries(self) -> None:
        for hook in self._wrappings:
            self._table(hook.file).wrap(hook.entry)
        for file, hooks in self._removals.items():
            self._table(file).remove(hook.entry for hook in hooks)
            self._table(file).editor.finish(has_our_hooks=bool(packs_of(self.inventory.hooks_in(file))))
        for file, old, new in self._renamings:
            if old in (dig(file.document.value, *file.source.root) or ()):
                self._table(file).rename_event(old, new)

    def _stage_packs(self) -> None:
        for (key, undo_edits), mending in self._mendings.items():
            inventory = Inventory(self.draft)  # with all that has been mended so far
            wanted = as_installed(mending.pack, key, sorted(mending.agents), inventory)
            stage_wanted(wanted._replace(keep_edits=not undo_edits, overwrite=mending.overwrite), inventory)
            if undo_edits:
                self.draft.keep_backup = True
        for key, pack in self._installs.items():
            stage_install(self.draft, pack, key, InstallRequest(keep_edits=True))
