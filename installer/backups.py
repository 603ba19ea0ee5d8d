"""Backups: a folder of plain copies for each run that changed something, and the plan that puts them back."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InvalidFile, Refusal
from ..common.files import names_in, read_if_present
from ..common.machine import Machine
from ..common.values import Object
from . import stored
from .plan import Draft, Plan

KEPT_RUNS = 20
MANIFEST = "manifest.json"

_FORM: Object = {
    "time": str,
    "action": str,
    "files": [{"path": str, "copy": str, "mode": int, "role": str, "lock": str, "before": str, "after": str}],
    "folders": [str],
}


class Backup(NamedTuple):
    id: int
    time: str
    action: str
    files: list[Object]
    folders: list[str]  # those that the run created

    @property
    def paths(self) -> list[str]:
        """The user's own files among them."""
        return [file["path"] for file in self.files if file["role"] == "file"]


def backups_folder(machine: Machine) -> Path:
    return machine.state / "backups"


def backup_ids(machine: Machine) -> list[int]:
    return sorted(int(name) for name in names_in(backups_folder(machine)) if name.isdecimal())


def list_backups(machine: Machine | None = None) -> list[Backup]:
    """Oldest first. One whose manifest is damaged is left out, and left alone."""
    machine = machine or Machine.detect()
    backups: list[Backup] = []
    for number in backup_ids(machine):
        path = backups_folder(machine) / str(number) / MANIFEST
        if record := stored.unpack(read_if_present(path), path, _FORM):
            backups.append(Backup(number, **record))
    return backups


def backup_files(plan: Plan, created: list[Path]) -> dict[str, bytes]:
    """The content of a new backup's folder, with the manifest last."""
    copies: dict[str, bytes] = {}
    files: list[Object] = []
    for number, change in enumerate(plan.changes, 1):
        copy = "" if change.before is None else f"{number}-{change.path.name}"[:200]
        copies |= {} if change.before is None else {copy: change.before}
        checksums = {"before": stored.checksum(change.before), "after": stored.checksum(change.after)}
        details = {"mode": change.mode_before or 0, "role": change.role, "lock": change.lock_suffix}
        files.append({"path": str(change.path), "copy": copy, **details, **checksums})
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    manifest = {"time": now, "action": plan.action, "files": files, "folders": [*map(str, created)]}
    return copies | {MANIFEST: stored.pack(manifest)}


def expired(backups: list[Backup]) -> Iterator[Backup]:
    """All but the latest runs, and those that hold the first state of a file."""
    seen: set[str] = set()
    for backup in backups[:-KEPT_RUNS]:
        if seen.issuperset(backup.paths):
            yield backup
        seen.update(backup.paths)


def plan_restore(number: int | None = None, *, machine: Machine | None = None) -> Plan:
    """Puts every file that a run changed back as it was before that run; by default, the latest."""
    machine = machine or Machine.detect()
    backups = {backup.id: backup for backup in list_backups(machine)}
    ids = backup_ids(machine)
    number = ids[-1] if number is None and ids else number
    if number in ids and number not in backups:
        folder = backups_folder(machine) / str(number)
        raise Refusal(f"{folder / MANIFEST} is damaged", "copy its files back by hand, or name another backup")
    if number is not None and number not in backups:
        raise Refusal(f"there is no backup {number}", "`hookwright restore --list` shows them")

    def plan() -> Plan:
        draft = Draft(machine)
        draft.summary = "There is no backup to restore."
        if number is not None:
            _stage(draft, backups[number])
        return draft.plan(f"restore {number}", plan)

    return plan()


def _stage(draft: Draft, backup: Backup) -> None:
    machine = draft.machine
    for file in backup.files:
        path, copy = Path(file["path"]), backups_folder(machine) / str(backup.id) / file["copy"]
        data = read_if_present(copy) if file["copy"] else None
        if stored.checksum(data) != file["before"]:
            raise InvalidFile(copy, "this copy is missing or damaged", hint="name another backup")
        if data is None and path.is_symlink():
            raise Refusal(f"{path} has become a link since that run created it", "use `hookwright uninstall` instead")
        if file["role"] == "file" and stored.checksum(draft.read(path)) not in (file["after"], file["before"]):
            draft.notes.append(f"{machine.show(path)} has changed since that run, and this undoes those changes too.")
        draft.write(path, data, file["role"], file["mode"] or None)
        draft.lock_like_agent(path, file["lock"])
    draft.empty_folders += map(Path, backup.folders)
    draft.summary = f"The files are as they were before `{backup.action}` ({backup.time})."
