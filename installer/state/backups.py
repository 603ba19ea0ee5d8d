"""Backups: a folder of plain copies for each run that changed something."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ...common.errors import Refusal
from ...common.files import names_in, read_if_present
from ...common.machine import Machine
from ...common.state import MANIFEST, USUAL_NAME, backup_folder, backups_folder, home_of, state_holding
from ..plan.change import Change, Properties, Role
from ..plan.model import Plan
from .stored import Format, checksum

KEPT_RUNS = 20
RESULT = "after-"  # before the name of a copy of what the run wrote


class BackedUpFile(NamedTuple):
    path: str
    copy: str  # the name of its copy from before the run; empty if the run created it
    mode: int  # from before the run, or 0
    role: Role
    lock: str  # see Change.lock_suffix
    before: str  # a checksum
    after: str


class StoredProperties(NamedTuple):
    """`Properties`, with text for bytes."""

    owner: int
    group: int
    attributes: Mapping[str, str]


class Backup(NamedTuple):
    id: int
    time: str
    action: str
    files: list[BackedUpFile]
    folders: list[str]  # those that the run created
    home: str = ""  # the HOME in which the run was made; empty if that is not known
    state: str = ""  # likewise, its state folder
    # It is never pruned. One that does not say whether its run took anything of the user's may hold the only copy.
    keep: bool = True
    # These three go by a file's path.
    results: Mapping[str, str] = {}  # the copy of what the run wrote into each of the user's files
    modes: Mapping[str, int] = {}  # the mode that the run left each file with
    properties: Mapping[str, StoredProperties] = {}  # of each file that the run deleted

    @property
    def paths(self) -> list[str]:
        """The user's own files among them."""
        return [file.path for file in self.files if file.role == "file"]

    def properties_of(self, path: str) -> Properties:
        """Where none are recorded, at least no ACL of its folder applies to the file."""
        stored = self.properties.get(path, StoredProperties(owner=-1, group=-1, attributes={}))
        attributes = {name: value.encode("latin-1", "replace") for name, value in stored.attributes.items()}
        return Properties(stored.owner, stored.group, attributes)


BACKUP = Format(Backup, stored_as={"id": None})  # the id is the name of its folder


def backup_ids(machine: Machine) -> list[int]:
    return sorted(int(name) for name in names_in(backups_folder(machine.state)) if name.isdecimal())


def list_backups(machine: Machine | None = None) -> list[Backup]:
    """Oldest first. One whose manifest is damaged is left out, and left alone."""
    machine = machine or Machine.detect()
    backups: list[Backup] = []
    for number in backup_ids(machine):
        path = backup_folder(machine.state, number) / MANIFEST
        if backup := BACKUP.read(read_if_present(path), path, id=number):
            state = backup.state or _state_among(backup.files)
            backups.append(backup._replace(state=state, home=backup.home or home_of(state)))
    return backups


def _state_among(files: list[BackedUpFile]) -> str:
    """Backups of release 0.1 do not name their state folder."""
    for file in files:
        if file.role == "receipt":
            return state_holding(file.path)
    for file in files:
        home, found, _ = file.path.partition(f"/{USUAL_NAME}/")
        if found and file.role != "file":
            return f"{home}/{USUAL_NAME}"
    return ""


def backup_files(plan: Plan, number: int, created: list[Path], found: Mapping[Path, Properties]) -> dict[str, bytes]:
    """The content of a new backup's folder, with the manifest last."""
    copies: dict[str, bytes] = {}
    files: list[BackedUpFile] = []
    results: dict[str, str] = {}
    properties: dict[str, StoredProperties] = {}
    for index, change in enumerate(plan.changes, 1):
        name = f"{index}-{change.path.name}"[:200]
        files.append(_describe(change, name))
        if change.before is not None:
            copies[name] = change.before
        if change.role != "file":
            continue
        if change.after is None:
            properties[str(change.path)] = _storable(found[change.path])
        else:
            copies[RESULT + name] = change.after
            results[str(change.path)] = RESULT + name
    backup = Backup(
        id=number,
        time=time.strftime("%Y-%m-%d %H:%M:%S"),
        action=plan.action,
        files=files,
        folders=[str(folder) for folder in created],
        home=str(plan.machine.home),
        state=str(plan.machine.state),
        keep=plan.keep_backup,
        results=results,
        modes={str(change.path): change.mode_after for change in plan.changes if change.mode_after is not None},
        properties=properties,
    )
    return copies | {MANIFEST: BACKUP.write(backup)}


def _describe(change: Change, name: str) -> BackedUpFile:
    return BackedUpFile(
        path=str(change.path),
        copy="" if change.before is None else name,
        mode=change.mode_before or 0,
        role=change.role,
        lock=change.lock_suffix,
        before=checksum(change.before),
        after=checksum(change.after),
    )


def _storable(properties: Properties) -> StoredProperties:
    attributes = {name: value.decode("latin-1") for name, value in properties.attributes.items()}
    return StoredProperties(properties.owner, properties.group, attributes)


def expired(earlier: list[Backup]) -> Iterator[Backup]:
    """What goes when one more is made: all but the latest, those marked to keep, and each file's first state."""
    seen: set[str] = set()
    for backup in earlier[: 1 - KEPT_RUNS]:
        if seen.issuperset(backup.paths) and not backup.keep:
            yield backup
        seen.update(backup.paths)


def find_backup(machine: Machine, backups: list[Backup], number: int) -> Backup:
    for backup in backups:
        if backup.id == number:
            return backup
    if number in backup_ids(machine):
        manifest = backup_folder(machine.state, number) / MANIFEST
        raise Refusal(f"{manifest} is damaged", "copy its files back by hand, or name another backup")
    raise Refusal(f"there is no backup {number}", "`hookwright restore --list` shows them")
