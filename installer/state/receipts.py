"""Receipts: what an entry cannot say about itself. Every command still works when they are lost."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...agents.locations import SCOPES, Source
from ...agents.terms import Scope
from ...common.errors import InvalidFile, Refusal
from ...common.files import names_in
from ...common.folders import rebased, repository_of
from ...common.machine import Machine
from ...common.state import STUB, packs_folder, receipt_file, receipts_folder
from ...common.text import suggest
from ...common.values import Object
from ..plan.draft import Draft
from . import stored
from .twins import in_this_home


class InstallKey(NamedTuple):
    """One pack in one scope and project. Values and files belong to a place, and to no other."""

    name: str
    scope: Scope
    project: str  # empty for the user's scope; all worktrees of a repository count as one

    @classmethod
    def of(cls, name: str, scope: str, machine: Machine) -> "InstallKey":
        if scope not in SCOPES:
            raise Refusal(f"unknown scope `{scope}`", suggest(scope, SCOPES))
        if scope != "user" and not machine.in_project:
            raise Refusal("your home folder is not a project", "change to the project's folder, or leave --scope out")
        return cls(name, scope, "" if scope == "user" else project_key(machine))

    def folder(self, machine: Machine) -> Path:
        return packs_folder(machine.state, self.scope, self.project) / self.name

    def install_command(self, source: str = "") -> str:
        command = f"hookwright install {source or self.name}"
        return command if self.scope == "user" else f"{command} --scope {self.scope}"

    def stub(self, machine: Machine) -> Path:
        return self.folder(machine) / STUB

    def receipt(self, machine: Machine) -> Path:
        suffix = f".{self.scope}-{stored.checksum(os.fsencode(self.project))}" if self.project else ""
        return receipt_file(machine.state, "pack", self.name + suffix)


def project_key(machine: Machine) -> str:
    """The folder under which the project's installs are kept."""
    project = str(machine.project)
    repository = repository_of(project)
    if repository == project:
        return project
    # Where git's folder lies apart, as in a bare repository or a submodule. In release 0.1,
    # such a checkout had installs of its own.
    suffix = f"-{stored.checksum(os.fsencode(project))}.json"
    return project if any(name.endswith(suffix) for name in names_in(receipts_folder(machine.state))) else repository


class Receipt(NamedTuple):
    place: InstallKey
    pack: Object = {}  # as it was parsed, so that it can be installed again without its file
    text: str = ""  # the YAML that it was parsed from
    ready: bool = False  # whether it ships with hookwright
    values: Mapping[str, str] = {}  # those that the user chose
    programs: Mapping[str, str] = {}  # where each required program was found
    files: Mapping[str, str] = {}  # all that any version has put into its folder, and the checksum of each
    agents: Mapping[str, list[Object]] = {}  # the settings files of each
    untagged: Sequence[Object] = ()  # our handlers that have no command to carry the tag
    replaced: Mapping[str, str] = {}  # the checksum of each file's former version, which a killed run may leave
    origin: str = ""  # the file of a snippet
    identity: str = ""  # of the project, to know it again after a move
    home: str = ""  # the HOME in which it was written

    def with_paths(self, moved: Callable[[str], str]) -> "Receipt":
        def move(records: Sequence[Object]) -> list[Object]:
            return [record | {"path": moved(record["path"])} for record in records]

        agents = {name: move(files) for name, files in self.agents.items()}
        return self._replace(agents=agents, untagged=move(self.untagged))

    def sources(self, agent: str) -> list[Source]:
        files = self.agents.get(agent, [])
        return [
            Source(Path(f["path"]), self.place.scope, f["syntax"], root=tuple(f["root"]), skeleton=f["skeleton"])
            for f in files
        ]


def remember(source: Source) -> Object:
    return {"path": str(source.path), "syntax": source.syntax, "root": [*source.root], "skeleton": source.skeleton}


_RECEIPT: Object = {
    "place": {"name": str, "scope": str, "project": str},
    "pack": dict,
    "text": str,
    "ready": bool,
    "values": {"*": str},
    "programs": {"*": str},
    "files": {"*": str},
    "agents": {"*": [{"path": str, "syntax": str, "root": [str], "skeleton": dict}]},
    "untagged": [{"path": str, "event": str, "handler": dict}],
    "replaced": {"*": str},
    "origin": str,
    "identity": str,
    "home": str,
}
_OPTIONAL: Object = {"replaced": {}, "origin": "", "identity": "", "added_keys": [], "home": ""}


def load_receipt(draft: Draft, path: Path) -> Receipt | None:
    record = _load(draft, path, _RECEIPT)
    if record is None:
        return None
    record["place"] = InstallKey(*map(record["place"].get, InstallKey._fields))
    return Receipt(**record).with_paths(lambda path: in_this_home(path, record["home"], draft.machine))


def save_receipt(draft: Draft, receipt: Receipt, late: bool = False) -> None:
    record = receipt._asdict() | {"place": receipt.place._asdict(), "home": str(draft.machine.home)}
    draft.write(receipt.place.receipt(draft.machine), stored.pack(record), "receipt", late=late)


def all_receipts(draft: Draft) -> list[Receipt]:
    return [receipt for path in _files(draft, "pack-") if (receipt := load_receipt(draft, path))]


class Ledger:
    """What a file of the user's was like before any pack touched it, as far as its text no longer shows."""

    FORM: Object = {
        "path": str,
        "created": bool,
        "blank": object,
        "folders": [str],
        "empty": {"*": str},
        "spare": {"*": int},
        "placeholders": {"*": int},
        "primers": [str],
        "added_keys": [str],
        "home": str,
    }

    def __init__(self, draft: Draft, path: Path) -> None:
        self.draft = draft
        self.path = path
        self.file, record = _find_ledger(draft, path)
        self.created: bool = record.get("created", False)
        self.blank: str | None = record.get("blank")  # its white space, if that was all that it held
        self.folders: list[str] = record.get("folders", [])  # those that we made for it
        self.empty: dict[str, str] = record.get("empty", {})  # containers that were there, and their padding
        self.spare: dict[str, int] = record.get("spare", {})  # empty groups that an event already ended with
        self.placeholders: dict[str, int] = record.get("placeholders", {})  # how many we left in each event
        self.primers: list[str] = record.get("primers", [])
        self.added_keys: list[str] = record.get("added_keys", [])  # that its agent requires beside the hooks

    def note_creation(self) -> None:
        # A folder that we made for another file has to go with whichever is removed last.
        ours = {folder for ledger in all_ledgers(self.draft) for folder in ledger.folders}
        self.created = True
        self.folders = [str(folder) for folder in self.path.parents if str(folder) in ours or not folder.exists()]

    def follow(self, old: Path, new: Path) -> None:
        """Moves with its file, if that lay in the folder `old`."""
        if self.path.is_relative_to(old):
            self.path = new / self.path.relative_to(old)
            self.folders = [rebased(folder, str(old), str(new)) for folder in self.folders]
            self.save()

    def save(self) -> None:
        record = {key: getattr(self, key) for key in self.FORM if key not in ("path", "home")}
        if any(record.values()) or self.blank is not None:
            self._write(stored.pack({"path": str(self.path), **record, "home": str(self.draft.machine.home)}))
        else:
            self._write(None)

    def close(self) -> None:
        """Nothing of ours is left in the file."""
        self.draft.empty_folders += map(Path, self.folders)
        self._write(None)

    def _write(self, data: bytes | None) -> None:
        found_in, self.file = self.file, _ledger_file(self.draft.machine, self.path)
        if found_in != self.file:
            self.draft.write(found_in, None, "receipt")
        self.draft.write(self.file, data, "receipt")


def _ledger_file(machine: Machine, path: Path) -> Path:
    return receipt_file(machine.state, "file", stored.checksum(os.path.realpath(bytes(path))))


def _find_ledger(draft: Draft, path: Path) -> tuple[Path, dict[str, Any]]:
    """One that came along with a copied or moved HOME is filed under the path that it had there."""
    own = _ledger_file(draft.machine, path)
    if record := _load_ledger(draft, own):
        return own, record
    for file in _files(draft, "file-"):
        record = _load_ledger(draft, file)
        if record and _ledger_file(draft.machine, Path(record["path"])) == own:
            return file, record
    return own, {}


def _load_ledger(draft: Draft, file: Path) -> Object | None:
    record = _load(draft, file, Ledger.FORM)
    if record:
        record["path"] = in_this_home(record["path"], record["home"], draft.machine)
        record["folders"] = [in_this_home(folder, record["home"], draft.machine) for folder in record["folders"]]
    return record


def all_ledgers(draft: Draft) -> list[Ledger]:
    records = (_load_ledger(draft, path) for path in _files(draft, "file-"))
    return [Ledger(draft, Path(record["path"])) for record in records if record]


def damaged_receipts(draft: Draft) -> Iterator[Path]:
    for prefix, form in (("pack-", _RECEIPT), ("file-", Ledger.FORM)):
        yield from (path for path in _files(draft, prefix) if not _load(draft, path, form))


def _files(draft: Draft, prefix: str) -> list[Path]:
    folder = receipts_folder(draft.machine.state)
    return [folder / name for name in draft.names_in(folder) if name.startswith(prefix) and name.endswith(".json")]


def _load(draft: Draft, path: Path, form: Object) -> Object | None:
    try:
        return stored.unpack(draft.read(path), path, form, _OPTIONAL)
    except InvalidFile:
        return None
