"""Writes all of a plan's changes or none, after their backup. Only the writer calls this, under its lock."""

import time
from contextlib import nullcontext, suppress
from pathlib import Path

from ...common.errors import WriteFailed
from ...common.files import names_in, read_if_present
from ...common.folders import make_private_folder
from ...common.machine import Machine
from ...common.state import backup_folder
from ..plan.change import Change, Properties
from ..plan.model import Plan
from ..state import backups
from . import debris, replacement
from .properties import follow_folder, read_properties
from .replacement import temporary


class Stale(Exception):
    """A file no longer holds what was planned on."""


def write(plan: Plan) -> int | None:
    """Returns the backup's number."""
    _check_basis(plan)
    if not plan.changes:
        return None
    machine, earlier = plan.machine, backups.list_backups(plan.machine)
    number = max(backups.backup_ids(machine), default=0) + 1
    backup = backup_folder(machine.state, number)
    found = {change.path: read_properties(change.path) for change in plan.changes if change.before is not None}
    done: list[Change] = []
    try:
        _prepare(plan, backup, found)
        for change in plan.changes:
            done.append(change)
            _commit(change, machine)
    except BaseException as error:
        _roll_back(done, found, backup, machine, error)
        raise
    finally:
        debris.sweep(machine)
    for old in backups.expired(earlier):
        debris.remove_tree(backup.with_name(str(old.id)))
    return number


def _check_basis(plan: Plan) -> None:
    if any(change.before == b"" for change in plan.changes):
        time.sleep(0.25)  # an agent that saves in place has emptied the file, and is about to fill it
    for path, content in plan.basis.items():
        if (names_in(path) if isinstance(content, list) else read_if_present(path)) != content:
            raise Stale
    for change in plan.changes:
        if change.before is not None and change.path.stat().st_mode & 0o7777 != change.mode_before:
            raise Stale


def _prepare(plan: Plan, backup: Path, found: dict[Path, Properties]) -> None:
    """All the space is claimed before the first file changes, so that a full disk stops the run here."""
    machine, unfinished = plan.machine, temporary(backup)
    written = [change for change in plan.changes if change.after is not None]
    created = sorted({folder for change in written for folder in change.path.parents if not folder.exists()})
    temporaries = [temporary(change.path) for change in plan.changes]
    debris.announce(machine, unfinished, [*temporaries, *created, *plan.empty_folders])
    make_private_folder(str(unfinished))
    for name, data in backups.backup_files(plan, int(backup.name), created, found).items():
        # Nothing is lost with a copy of what is about to be written, so it need not wait for the disk.
        replacement.create(unfinished / name, data, sync=not name.startswith(backups.RESULT))
    for folder in created:
        if machine.state in folder.parents:
            folder.mkdir(0o700, exist_ok=True)
        else:
            folder.mkdir(exist_ok=True)
            follow_folder(folder)
    for change in written:
        replacement.prepare(change, found.get(change.path, change.properties))
    unfinished.rename(backup)


def _commit(change: Change, machine: Machine) -> None:
    lock = Path(f"{change.path}{change.lock_suffix}")
    with debris.agent_lock(lock, machine) if change.lock_suffix else nullcontext():
        if read_if_present(change.path) != change.before:
            raise Stale
        replacement.commit(change)


def _roll_back(
    done: list[Change], found: dict[Path, Properties], backup: Path, machine: Machine, cause: BaseException
) -> None:
    try:
        for change in reversed(done):
            replacement.settle(temporary(change.path))
            undo = change._replace(
                before=change.after, after=change.before, mode_before=change.mode_after, mode_after=change.mode_before
            )
            if undo.after is not None and read_if_present(change.path) == change.after:
                replacement.prepare(undo, found[change.path])
            with suppress(Stale):  # it was never written, or someone has saved it since
                _commit(undo, machine)
    except OSError as error:
        problem = f"writing failed ({cause or 'interrupted'}), and so did putting the files back ({error.strerror})"
        raise WriteFailed(problem, f"run this again, or `hookwright restore {backup.name}`", changed=True) from None
    debris.remove_tree(backup)
