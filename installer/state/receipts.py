"""Receipts: what an entry cannot say about itself. Every command still works when they are lost."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from ...agents.format import RawEntry
from ...agents.locations import SCOPES, Source
from ...agents.terms import Scope, Syntax
from ...common.errors import InvalidFile, Refusal
from ...common.files import names_in
from ...common.folders import repository_of
from ...common.machine import Machine
from ...common.state import STUB, packs_folder, receipt_file, receipt_subject, receipts_folder
from ...common.text import suggest
from ...common.values import Object
from ..plan.draft import Draft
from .stored import Format, Record, checksum
from .twins import in_this_home


class InstallKey(NamedTuple):
    """One pack in one scope and project. Values and files belong to one install, and to no other."""

    name: str
    scope: Scope
    project: str  # empty for the user's scope; all worktrees of a repository count as one

    @classmethod
    def of(cls, name: str, scope: str, machine: Machine) -> "InstallKey":
        scope = check_scope(scope, machine)
        return cls(name, scope, project_key(scope, machine))

    def folder(self, machine: Machine) -> Path:
        return packs_folder(machine.state, self.scope, self.project) / self.name

    def stub(self, machine: Machine) -> Path:
        return self.folder(machine) / STUB

    def receipt(self, machine: Machine) -> Path:
        return receipt_file(machine.state, "pack", self.name + receipt_suffix(self.scope, self.project))

    def install_command(self, source: str = "") -> str:
        return f"hookwright install {source or self.name}{self._scope_option}"

    def uninstall_command(self) -> str:
        return f"hookwright uninstall {self.name}{self._scope_option}"

    @property
    def _scope_option(self) -> str:
        return "" if self.scope == "user" else f" --scope {self.scope}"


def check_scope(scope: str, machine: Machine) -> Scope:
    if scope not in SCOPES:
        raise Refusal(f"unknown scope `{scope}`", suggest(scope, SCOPES))
    if scope != "user" and not machine.in_project:
        raise Refusal("your home folder is not a project", "change to the project's folder, or leave --scope out")
    return scope


def receipt_suffix(scope: Scope, project: str) -> str:
    """What follows a pack's name in the name of its receipt."""
    return f".{scope}-{checksum(os.fsencode(project))}" if project else ""


def project_key(scope: Scope, machine: Machine) -> str:
    """The folder under which that scope's installs are kept."""
    if scope == "user":
        return ""
    project = str(machine.project)
    repository = repository_of(project)
    if repository == project:
        return project
    # Where git's folder lies apart, as in a bare repository or a submodule. In release 0.1,
    # such a checkout had installs of its own.
    subjects = [receipt_subject(name, "pack") or "" for name in names_in(receipts_folder(machine.state))]
    suffixes = (receipt_suffix("project", project), receipt_suffix("local", project))
    return project if any(subject.endswith(suffixes) for subject in subjects) else repository


class WiredFile(NamedTuple):
    """A settings file that a pack's entries were put into."""

    path: str
    syntax: Syntax
    root: list[str]
    skeleton: Object

    @classmethod
    def of(cls, source: Source) -> "WiredFile":
        return cls(str(source.path), source.syntax, list(source.root), source.skeleton)

    def source(self, scope: Scope) -> Source:
        return Source(Path(self.path), scope, self.syntax, root=tuple(self.root), skeleton=self.skeleton)


class UnmarkedEntry(NamedTuple):
    """An entry of ours that has no command to carry the mark, and is recognised by value."""

    path: str
    event: str
    handler: Object  # with its matcher

    @classmethod
    def of(cls, source: Source, event: str, matcher: object, handler: Object) -> "UnmarkedEntry":
        return cls(str(source.path), event, handler | {"matcher": matcher or ""})


class Receipt(NamedTuple):
    key: InstallKey
    pack: Object  # as it was parsed, so that it can be installed again without its file
    text: str  # the YAML that it was parsed from
    ready: bool  # whether it ships with hookwright
    values: Mapping[str, str]  # those that the user chose
    programs: Mapping[str, str]  # where each required program was found
    files: Mapping[str, str]  # all that any version has put into its folder, and the checksum of each
    agents: Mapping[str, list[WiredFile]]
    unmarked: list[UnmarkedEntry]
    replaced: Mapping[str, str] = {}  # the checksum of each file's former version, which a killed run may leave
    snippet_file: str = ""
    identity: str = ""  # of the project, to know it again after a move
    home: str = ""  # the HOME in which it was written

    @classmethod
    def blank(cls, key: InstallKey, values: Mapping[str, str]) -> "Receipt":
        """Before the first install, or once the receipt is lost. A stored one that lacks these fields is damaged."""
        return cls(key, pack={}, text="", ready=False, values=values, programs={}, files={}, agents={}, unmarked=[])

    def with_paths(self, moved: Callable[[str], str]) -> "Receipt":
        agents = {name: [file._replace(path=moved(file.path)) for file in files] for name, files in self.agents.items()}
        unmarked = [entry._replace(path=moved(entry.path)) for entry in self.unmarked]
        return self._replace(agents=agents, unmarked=unmarked)

    def sources(self, agent: str) -> list[Source]:
        return [file.source(self.key.scope) for file in self.agents.get(agent, [])]

    def claims(self, entry: RawEntry, source: Source) -> bool:
        if not self.unmarked:
            return False
        return UnmarkedEntry.of(source, entry.event, entry.matcher, entry.handler) in self.unmarked


RECEIPT = Format(Receipt, stored_as={"key": "place", "unmarked": "untagged", "snippet_file": "origin"})


def load_receipt(draft: Draft, path: Path) -> Receipt | None:
    receipt = read_record(draft, path, RECEIPT)
    if receipt is None:
        return None
    return receipt.with_paths(lambda path: in_this_home(path, receipt.home, draft.machine))


def all_receipts(draft: Draft) -> list[Receipt]:
    receipts = (load_receipt(draft, path) for path in receipt_files(draft, "pack"))
    return [receipt for receipt in receipts if receipt]


def save_receipt(draft: Draft, receipt: Receipt, late: bool = False) -> None:
    data = RECEIPT.write(receipt._replace(home=str(draft.machine.home)))
    draft.write(receipt.key.receipt(draft.machine), data, "receipt", late=late)


def remove_receipt(draft: Draft, key: InstallKey) -> None:
    draft.write(key.receipt(draft.machine), None, "receipt")
    draft.empty_folders.append(receipts_folder(draft.machine.state))


def receipt_files(draft: Draft, kind: Literal["pack", "file"]) -> list[Path]:
    folder = receipts_folder(draft.machine.state)
    return [folder / name for name in draft.names_in(folder) if receipt_subject(name, kind) is not None]


def read_record(draft: Draft, path: Path, format: Format[Record]) -> Record | None:
    try:
        return format.read(draft.read(path), path)
    except InvalidFile:
        return None
