"""The one module that writes. Every file is whole at every moment, and a failed run changes nothing."""

import errno
import os
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..common.errors import Refusal, WriteFailed
from ..common.files import names_in, read_if_present
from ..common.folders import make_private_folder, make_state_folder
from ..common.machine import Machine
from .plan import Change, Plan

TEMPORARY = ".hookwright-tmp"
LOCK_TIMEOUT = 60
AGENT_LOCK_WAIT = 1.0  # after that we go on without it, as the agent does
ATTEMPTS = 50


class Result(NamedTuple):
    plan: Plan  # the one that was written, which is a later one if a file changed meanwhile
    backup: int | None  # None: nothing was changed


class Declined(Refusal):
    """`confirm` said no."""


class _Stale(Exception):
    """A file no longer holds what was planned on."""


def apply(plan: Plan, confirm: Callable[[Plan], bool] | None = None) -> Result:
    """Writes a plan. If the files have moved on, it is made again, and `confirm` is asked again."""
    machine, again, agreed = plan.machine, plan.again, None
    if again is None:
        raise Refusal("this plan only shows drift", "make one without `check`")
    for _ in range(ATTEMPTS):
        if not plan.changes and not _in_progress(machine).exists():
            return Result(plan, None)
        if confirm and plan.changes and plan.changes != agreed and not confirm(plan):
            raise Declined("not confirmed")
        agreed = plan.changes
        with _our_lock(machine):
            if not _sweep(machine):
                with suppress(_Stale):
                    return Result(plan, _write(plan))
            # Planning again under the lock means that our own parallel runs cannot starve each other.
            plan = again()
            if not confirm or plan.changes == agreed:
                with suppress(_Stale):
                    return Result(plan, _write(plan))
    raise WriteFailed("the settings keep changing while hookwright works", "try again in a moment")


@contextmanager
def _our_lock(machine: Machine) -> Generator[None]:
    from filelock import FileLock, Timeout

    try:
        make_state_folder(machine.state)
        with FileLock(machine.state / "lock", timeout=LOCK_TIMEOUT, mode=0o600):
            yield
    except Timeout:
        raise WriteFailed("another hookwright has been running for a minute", "wait for it to end") from None
    except OSError as error:
        hint = "free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "correct that"
        path = str(error.filename2 or error.filename or machine.state).removesuffix(TEMPORARY)
        raise WriteFailed(f"cannot write {path}: {error.strerror}", f"{hint}, and run this again") from None


def _write(plan: Plan) -> int | None:
    from . import backups

    if any(change.before == b"" for change in plan.changes):
        time.sleep(0.25)  # an agent that saves in place has emptied the file, and is about to fill it
    for path, content in plan.basis.items():
        if (names_in(path) if isinstance(content, list) else read_if_present(path)) != content:
            raise _Stale
    if not plan.changes:
        return None
    machine, earlier = plan.machine, backups.list_backups(plan.machine)
    number = max(backups.backup_ids(machine), default=0) + 1
    backup = backups.backups_folder(machine) / str(number)
    written = [change for change in plan.changes if change.after is not None]
    created = sorted({folder for change in written for folder in change.path.parents if not folder.exists()})
    done: list[Change] = []
    try:
        debris = [_temporary(backup), *(_temporary(change.path) for change in written), *created, *plan.empty_folders]
        _create(_in_progress(machine), b"\0".join(map(os.fsencode, debris)))
        make_private_folder(str(_temporary(backup)))
        for name, data in backups.backup_files(plan, created).items():
            _create(_temporary(backup) / name, data)
        # All the space is claimed before the first file changes, so that a full disk stops the run here.
        for folder in created:
            folder.mkdir(0o700 if machine.state in folder.parents else 0o777, exist_ok=True)
        for change in written:
            _prepare(change)
        _temporary(backup).rename(backup)
        for change in plan.changes:
            done.append(change)
            _commit(change, machine)
    except BaseException as error:
        _roll_back(done, backup, machine, error)
        raise
    finally:
        _sweep(machine)
    for old in backups.expired([*earlier, backups.Backup(number, "", "", [], [])]):
        _remove_tree(backup.with_name(str(old.id)))
    return number


def _roll_back(done: list[Change], backup: Path, machine: Machine, cause: BaseException) -> None:
    try:
        for change in reversed(done):
            undo = change._replace(before=change.after, after=change.before, mode_after=change.mode_before)
            if undo.after is not None and read_if_present(change.path) == change.after:
                _prepare(undo)
            with suppress(_Stale):  # it was never written, or someone has saved it since
                _commit(undo, machine)
    except OSError as error:
        problem = f"writing failed ({cause or 'interrupted'}), and so did putting the files back ({error.strerror})"
        raise WriteFailed(problem, f"run this again, or `hookwright restore {backup.name}`", changed=True) from None
    _remove_tree(backup)


def _prepare(change: Change) -> None:
    """Writes the new content beside the real file: through links, so that dotfiles stay links."""
    owner = change.path.stat() if change.before is not None else None
    _create(_temporary(change.path), change.after or b"", change.mode_after or 0o600, owner)


def _commit(change: Change, machine: Machine) -> None:
    with _agent_lock(change, machine):
        if read_if_present(change.path) != change.before:
            raise _Stale
        if change.after is None:
            change.path.unlink()
        else:
            _temporary(change.path).replace(change.path.resolve())


def _create(path: Path, data: bytes, mode: int = 0o600, owner: os.stat_result | None = None) -> None:
    path.unlink(missing_ok=True)
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            if owner and (owner.st_uid, owner.st_gid) != (os.geteuid(), os.fstat(file.fileno()).st_gid):
                os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
            os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        error.filename = path
        raise


@contextmanager
def _agent_lock(change: Change, machine: Machine) -> Generator[None]:
    if not change.lock_suffix:
        yield
        return
    lock = Path(f"{change.path}{change.lock_suffix}")
    with _in_progress(machine).open("ab", buffering=0) as debris:
        listed = debris.tell()
        debris.write(b"\0!" + os.fsencode(lock))
        held = _take(lock)
        try:
            yield
        finally:
            with suppress(OSError):  # then it stays on the list
                if held:
                    lock.rmdir()
                debris.truncate(listed)


def _take(lock: Path) -> bool:
    deadline = time.monotonic() + AGENT_LOCK_WAIT
    while time.monotonic() < deadline:
        try:
            lock.mkdir()
            return True
        except FileExistsError:
            time.sleep(0.002)
        except OSError:  # a link in a read-only folder: the agent cannot take the lock either
            break
    return False


def _in_progress(machine: Machine) -> Path:
    """Lists what a run would leave behind if it were killed, for the next one to clear away."""
    return machine.state / "in-progress"


def _sweep(machine: Machine) -> bool:
    """Clears away what `_in_progress` lists. Returns whether there was a list."""
    listed = read_if_present(_in_progress(machine))
    if listed is None:
        return False
    names = [os.fsdecode(name) for name in listed.split(b"\0")]
    for lock in (Path(name[1:]) for name in names if name.startswith("!")):
        with suppress(OSError):
            taken = lock.stat().st_mtime_ns
            time.sleep(AGENT_LOCK_WAIT)  # if it is the agent's by now, it goes by itself
            if lock.stat().st_mtime_ns == taken:
                lock.rmdir()
    temporary = [Path(name) for name in names if name.endswith(TEMPORARY)]
    for path in temporary:
        _remove_tree(path)
    failed = any(map(os.path.lexists, temporary))
    for folder in sorted({name for name in names if name.startswith("/")}, reverse=True):
        try:
            if os.path.isdir(folder) and not os.listdir(folder) and not os.path.islink(folder):
                os.rmdir(folder)
        except OSError:
            failed = True
    if not failed:
        with suppress(OSError):
            _in_progress(machine).unlink()
    return True


def _temporary(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}{TEMPORARY}")


def _remove_tree(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            for name in names_in(path):
                (path / name).unlink()
            path.rmdir()
        else:
            path.unlink()
