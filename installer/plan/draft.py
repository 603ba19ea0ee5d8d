"""A plan in the making."""

import os
from collections.abc import Callable
from pathlib import Path

from ...agents.locations import Source
from ...common.errors import InvalidFile, Refusal
from ...common.files import names_in, read_if_present
from ...common.machine import Machine
from ...common.values import Object
from ..editor import Document, open_document
from .change import Change, Properties, Role, unwritable
from .model import Plan


class Draft:
    """The disk as a planner sees it: reads are remembered, and writes are only collected."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.summary = ""
        self.notes: list[str] = []
        self.obstacles: list[str] = []
        self.next_steps: list[str] = []
        self.empty_folders: list[Path] = []
        self.keep_backup = False  # see Plan.keep_backup
        self.properties: dict[Path, Properties] = {}  # see Change.properties
        self._basis: dict[Path, bytes | list[str] | None] = {}
        self._disk: dict[Path, bytes | None] = {}
        self._documents: dict[str, Document | InvalidFile] = {}
        self._by_path: dict[Path, str] = {}
        self._edited: dict[Path, Document] = {}
        self._locks: dict[Path, str] = {}
        self._staged: dict[Path, tuple[bytes | None, int | None, Role]] = {}
        self._late: set[Path] = set()

    def read(self, path: Path) -> bytes | None:
        if path in self._staged:
            return self._staged[path][0]
        return self._on_disk(path)

    def _on_disk(self, path: Path) -> bytes | None:
        if path not in self._disk:
            self._basis[path] = self._disk[path] = read_if_present(path)
        return self._disk[path]

    def names_in(self, folder: Path) -> list[str]:
        self._basis[folder] = names = names_in(folder)
        return sorted({*names, *(path.name for path in self._staged if path.parent == folder)})

    def document(self, source: Source) -> Document:
        """One document for each real file, however many links lead to it."""
        if source.path not in self._by_path:
            self._by_path[source.path] = os.path.realpath(source.path)
        key = self._by_path[source.path]
        if key not in self._documents:
            try:
                self._documents[key] = open_document(source.path, read_if_present(source.path), source.syntax)
            except InvalidFile as error:
                self._documents[key] = error
        document = self._documents[key]
        if isinstance(document, InvalidFile):
            raise document
        return document

    def document_at(self, path: Path) -> Document:
        """For a file that is no source of hooks, and whose name has to tell its syntax."""
        return self.document(Source(path, "user", "toml" if path.suffix == ".toml" else "json"))

    def peek(self, path: Path) -> Object:
        """A file's settings for an agent's module to look at; none if it is broken."""
        if path not in self._by_path and not os.path.exists(path):
            return {}
        try:
            return self.document_at(path).value
        except InvalidFile:
            return {}

    def edit(self, source: Source, lock_suffix: str = "") -> Document:
        document = self.document(source)
        if document.path not in self._edited:
            document.begin_edit()
            self._edited[document.path] = document
            self._basis[document.path] = self._disk[document.path] = document.data
        self.lock_like_agent(document.path, lock_suffix)
        return document

    def lock_like_agent(self, path: Path, suffix: str) -> None:
        self._locks[path] = suffix

    def write(
        self, path: Path, data: bytes | None, role: Role = "file", mode: int | None = None, late: bool = False
    ) -> None:
        """`None` deletes. Without a mode, a file keeps its own. `late` ones follow the user's files."""
        self._staged[path] = data, mode, role
        if late or (data is None and role != "file"):
            self._late.add(path)

    def rendered(self, path: Path) -> bytes | None:
        return self._edited[path].render() if path in self._edited else self.read(path)

    def plan(self, action: str, again: Callable[[], Plan]) -> Plan:
        for path in self._edited.keys() - self._staged.keys():
            self.write(path, self.rendered(path))
        changes = [self._change(path, *staged) for path, staged in self._staged.items()]
        changes = [c for c in changes if (c.before, c.mode_before) != (c.after, c.mode_after)]
        changes.sort(key=self._order)
        self.notes += [self._link_note(change) for change in changes if _leaves_a_hard_link(change)]
        return Plan(
            machine=self.machine,
            action=action,
            changes=tuple(changes),
            summary=self.summary,
            notes=tuple(dict.fromkeys(self.notes)),
            obstacles=tuple(dict.fromkeys(self.obstacles)),
            next_steps=tuple(dict.fromkeys(self.next_steps)),
            empty_folders=tuple(self.empty_folders),
            basis=self._basis,
            again=again,
            keep_backup=self.keep_backup,
        )

    def _link_note(self, change: Change) -> str:
        return f"Deleting {self.machine.show(change.path)} breaks a hard link: its other name keeps the content."

    def _order(self, change: Change) -> tuple[bool, int, str]:
        """Receipts and scripts come before the entries that need them, and go after them."""
        rank = ("receipt", "copy", "stub", "file").index(change.role)
        late = change.path in self._late
        return late, -rank if late else rank, str(change.path)

    def _change(self, path: Path, after: bytes | None, mode: int | None, role: Role) -> Change:
        before = self._on_disk(path)
        mode_before = None if before is None else path.stat().st_mode & 0o7777
        if mode is None:
            shared = self.machine.in_project and path.is_relative_to(self.machine.project) and role == "file"
            mode = mode_before or (0o644 if shared else 0o600)
        mode_after = None if after is None else mode
        lock_suffix, properties = self._locks.get(path, ""), self.properties.get(path)
        change = Change(path, before, after, mode_before, mode_after, role, lock_suffix, properties)
        if (before, mode_before) != (after, change.mode_after) and (problem := unwritable(path)):
            raise Refusal(f"{path} {problem}", "make it writable, and run this again")
        return change


def _leaves_a_hard_link(change: Change) -> bool:
    return change.role == "file" and change.after is None and change.path.stat().st_nlink > 1
