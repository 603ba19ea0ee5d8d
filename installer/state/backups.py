"""Backups: a folder of plain copies for each run that changed something."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ...common.errors import Refusal
from ...common.files import names_in, read_if_present
from ...common.machine import Machine
from ...common.state import MANIFEST, USUAL_NAME, backup_folder, backups_folder, home_of, state_holding
from ...common.values import Object
from ..plan.change import Change, Properties
from ..plan.model import Plan
from . import stored

KEPT_RUNS = 20
RESULT = "after-"  # before the name of a copy of what the run wrote

_FORM: Object = {
    "time": str,
    "action": str,
    "files": [{"path": str, "copy": str, "mode": int, "role": str, "lock": str, "before": str, "after": str}],
    "folders": [str],
    "home": str,
    "state": str,
    "keep": bool,
    # These three go by a file's path.
    "results": {"*": str},
    "modes": {"*": int},
    "properties": {"*": {"owner": int, "group": int, "attributes": {"*": str}}},
}
# A manifest that does not say whether its run took anything of the user's may hold the only copy of it.
_DEFAULTS: Object = {"home": "", "state": "", "keep": True, "results": {}, "modes": {}, "properties": {}}


class Backup(NamedTuple):
    id: int
    time: str
    action: str
    files: list[Object]
    folders: list[str]  # those that the run created
    home: str  # the HOME in which the run was made; empty if that is not known
    state: str  # likewise, its state folder
    keep: bool  # it is never pruned
    results: dict[str, str]  # the copy of what the run wrote into each of the user's files
    modes: dict[str, int]  # the mode that the run left each file with
    properties: dict[str, Object]  # of each file that the run deleted

    @property
    def paths(self) -> list[str]:
        """The user's own files among them."""
        return [file["path"] for file in self.files if file["role"] == "file"]

    def properties_of(self, path: str) -> Properties:
        """Where none are recorded, at least no ACL of its folder applies to the file."""
        record = self.properties.get(path, {"owner": -1, "group": -1, "attributes": {}})
        attributes = {name: value.encode("latin-1", "replace") for name, value in record["attributes"].items()}
        return Properties(record["owner"], record["group"], attributes)


def backup_ids(machine: Machine) -> list[int]:
    return sorted(int(name) for name in names_in(backups_folder(machine.state)) if name.isdecimal())


def list_backups(machine: Machine | None = None) -> list[Backup]:
    """Oldest first. One whose manifest is damaged is left out, and left alone."""
    machine = machine or Machine.detect()
    backups: list[Backup] = []
    for number in backup_ids(machine):
        path = backup_folder(machine.state, number) / MANIFEST
        if record := stored.unpack(read_if_present(path), path, _FORM, _DEFAULTS):
            record["state"] = record["state"] or _state_among(record["files"])
            record["home"] = record["home"] or home_of(record["state"])
            backups.append(Backup(number, **record))
    return backups


def _state_among(files: list[Object]) -> str:
    for file in files:
        if file["role"] == "receipt":
            return state_holding(file["path"])
    for file in files:
        home, found, _ = file["path"].partition(f"/{USUAL_NAME}/")
        if found and file["role"] != "file":
            return f"{home}/{USUAL_NAME}"
    return ""


def backup_files(plan: Plan, created: list[Path], found: Mapping[Path, Properties]) -> dict[str, bytes]:
    """The content of a new backup's folder, with the manifest last."""
    copies: dict[str, bytes] = {}
    manifest: Object = {
        "time": time.strftime("%Y-%m-%d %H:%M:%S"),
        "action": plan.action,
        "files": [],
        "folders": [*map(str, created)],
        "home": str(plan.machine.home),
        "state": str(plan.machine.state),
        "keep": plan.keep_backup,
        "results": {},
        "modes": {str(change.path): change.mode_after for change in plan.changes if change.mode_after is not None},
        "properties": {},
    }
    for number, change in enumerate(plan.changes, 1):
        name = f"{number}-{change.path.name}"[:200]
        manifest["files"].append(_describe(change, name))
        if change.before is not None:
            copies[name] = change.before
        if change.after is not None and change.role == "file":
            copies[RESULT + name] = change.after
            manifest["results"][str(change.path)] = RESULT + name
        if change.after is None and change.role == "file":
            manifest["properties"][str(change.path)] = _record(found[change.path])
    return copies | {MANIFEST: stored.pack(manifest)}


def _describe(change: Change, name: str) -> Object:
    return {
        "path": str(change.path),
        "copy": "" if change.before is None else name,
        "mode": change.mode_before or 0,
        "role": change.role,
        "lock": change.lock_suffix,
        "before": stored.checksum(change.before),
        "after": stored.checksum(change.after),
    }


def _record(properties: Properties) -> Object:
    attributes = {name: value.decode("latin-1") for name, value in properties.attributes.items()}
    return properties._asdict() | {"attributes": attributes}


def expired(earlier: list[Backup]) -> Iterator[Backup]:
    """What goes when one more is made: all but the latest, those marked to keep, and each file's first state."""
    seen: set[str] = set()
    for backup in earlier[: 1 - KEPT_RUNS]:
        if seen.issuperset(backup.paths) and not backup.keep:
            yield backup
        seen.update(backup.paths)


def plan_restore(number: int | None = None, *, force: bool = False, machine: Machine | None = None) -> Plan:
    """Undoes a run, by default the latest, and keeps what came after it. Where the two collide, it refuses.

    With `force`, the run's files go back whole instead, and the backup of what they replace is never pruned.
    """
    from ..operations.restore.planner import plan_undo

    machine = machine or Machine.detect()
    ids = backup_ids(machine)
    if number is None and ids:
        number = ids[-1]
    return plan_undo(machine, number, force)


def find_backup(machine: Machine, backups: list[Backup], number: int) -> Backup:
    for backup in backups:
        if backup.id == number:
            return backup
    if number in backup_ids(machine):
        manifest = backup_folder(machine.state, number) / MANIFEST
        raise Refusal(f"{manifest} is damaged", "copy its files back by hand, or name another backup")
    raise Refusal(f"there is no backup {number}", "`hookwright restore --list` shows them")
