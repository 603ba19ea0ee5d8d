"""Turns chosen repairs into one plan. They are collected first, because their order matters."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.text import count
from ..common.values import dig
from ..installer import Pack
from ..installer.editor.json_document import made_strict
from ..installer.install import Install
from ..installer.ownership import tag_of
from ..installer.plan import Draft, Plan
from ..installer.receipts import Receipt

if TYPE_CHECKING:
    from .survey import Hook, Loaded


class Repair:
    def __init__(self, label: str, certain: bool, stage: Callable[[Mender], object]) -> None:
        self.label = label
        self.certain = certain  # `doctor --fix -y` applies it; any other has to be ticked
        self.stage = stage


class Mender:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._removals: dict[Loaded, list[Hook]] = {}
        self._wrappings: list[Hook] = []
        self._renamings: list[tuple[Loaded, str, str]] = []
        self._installs: dict[tuple[str, str], tuple[Pack, set[str], bool]] = {}
        self._strict: set[Path] = set()
        self._modes: dict[Path, int] = {}

    def remove(self, hook: Hook) -> None:
        self._removals.setdefault(hook.file, []).append(hook)

    def wrap(self, hook: Hook) -> None:
        self._wrappings.append(hook)

    def rename(self, file: Loaded, old: str, new: str) -> None:
        self._renamings.append((file, old, new))

    def reinstall(self, receipt: Receipt, pack: Pack, agent: str, keep_edits: bool) -> None:
        key = receipt.place.name, receipt.place.scope
        _, agents, kept = self._installs.get(key, (pack, set[str](), True))
        self._installs[key] = pack, agents | {agent}, kept and keep_edits

    def make_strict(self, file: Loaded) -> None:
        file.table.edit()
        self._strict.add(file.document.path)

    def chmod(self, path: Path, add: int = 0, remove: int = 0) -> None:
        self._modes[path] = (self._modes.get(path, path.stat().st_mode & 0o7777) | add) & ~remove

    def discard(self, path: Path) -> None:
        """The backup of this run keeps it."""
        self.draft.write(path, None)

    def plan(self, repairs: list[Repair], again: Callable[[], Plan]) -> Plan:
        draft = self.draft
        for repair in repairs:
            repair.stage(self)
        for hook in self._wrappings:
            _wrap(hook)
        for file, hooks in self._removals.items():
            file.table.remove(hook.entry for hook in hooks)
            file.table.finish(in_use=any(tag_of(entry.command) for entry in file.table.entries()) or bool(file.packs))
        for file, old, new in self._renamings:
            if old in (dig(file.document.value, *file.source.root) or ()):
                file.table.rename_event(old, new)
        for (_, scope), (pack, agents, keep_edits) in self._installs.items():
            Install(draft, pack._replace(note=""), scope, find_programs=False, keep_edits=keep_edits).stage(
                sorted(agents)
            )
        for path in self._strict:
            draft.write(path, made_strict(path, draft.rendered(path) or b""))
        for path, mode in self._modes.items():
            draft.write(path, draft.rendered(path), mode=mode)
        draft.obstacles.clear()  # the next examination says what remains
        draft.summary = f"Mended {count(len(repairs), 'finding')}." if repairs else "Nothing to mend."
        return draft.plan("doctor --fix", again)


def _wrap(hook: Hook) -> None:
    """In the same place, so that no other group's index changes."""
    table, entry = hook.file.table, hook.entry
    items = dig(table.edit().value, *entry.trail[:-1])
    matcher = entry.handler.pop("matcher", None)
    entry.handler.setdefault("type", "command")
    items[entry.trail[-1]] = table.item(matcher, entry.handler)
