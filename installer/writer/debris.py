"""`in-progress` lists what a run would leave behind if it were killed, for the next one to clear away.

Names are separated by NUL. The first is the unfinished backup, `~` marks the run's HOME, and `!` an agent's lock.
"""

import os
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...common.files import names_in, read_if_present
from ...common.machine import Machine
from ...common.state import debris_file, home_of, state_holding
from ..state.twins import FormerHome
from .replacement import TEMPORARY, create, settle

AGENT_LOCK_WAIT = 1.0  # after that we go on without it, as the agent does


def announce(machine: Machine, backup: Path, others: list[Path]) -> None:
    create(debris_file(machine.state), b"\0".join(map(os.fsencode, (backup, f"~{machine.home}", *others))))


@contextmanager
def agent_lock(lock: Path, machine: Machine) -> Generator[None]:
    with debris_file(machine.state).open("ab", buffering=0) as debris:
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


def sweep(machine: Machine) -> bool:
    """Clears away what is listed. Returns whether there was a list."""
    listed = read_if_present(debris_file(machine.state))
    if listed is None:
        return False
    names = [os.fsdecode(name) for name in listed.split(b"\0")]
    former = _former_home(names)
    for lock in _ours([name[1:] for name in names if name.startswith("!")], former, machine):
        _release(lock)
    paths = _ours([name for name in names if name.startswith("/")], former, machine)
    cleared = [_clear(path) for path in sorted(paths, key=lambda path: (_is_temporary(path), path), reverse=True)]
    if all(cleared):
        with suppress(OSError):
            debris_file(machine.state).unlink()
    return True


def _former_home(names: list[str]) -> FormerHome:
    state = state_holding(names[0])
    return FormerHome(next((name[1:] for name in names if name.startswith("~")), home_of(state)), state)


def _ours(names: list[str], former: FormerHome, machine: Machine) -> set[Path]:
    """A list that was copied with its HOME may be that of a run which is still at work in the original."""
    paths = {Path(name) for name in names}
    if Path(former.state).resolve() == machine.state.resolve():
        return paths
    twins = {former.twin(path, machine) for path in paths} - paths
    return {twin for twin in twins if not former.holds(twin, machine)}


def _release(lock: Path) -> None:
    with suppress(OSError):
        taken = lock.stat().st_mtime_ns
        time.sleep(AGENT_LOCK_WAIT)  # if it is the agent's by now, it goes by itself
        if lock.stat().st_mtime_ns == taken:
            lock.rmdir()


def _is_temporary(path: Path) -> bool:
    return path.name.endswith(TEMPORARY)


def _clear(path: Path) -> bool:
    """Removes a temporary file, or a folder if it is empty. Returns false if that has to be tried again."""
    try:
        if _is_temporary(path):
            leftovers = [leftover for leftover in settle(path) if os.path.lexists(leftover)]
            for leftover in leftovers:
                remove_tree(leftover)
            return not any(map(os.path.lexists, leftovers))
        if path.is_dir() and not os.listdir(path) and not path.is_symlink():
            path.rmdir()
    except OSError:
        return False
    return True


def remove_tree(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            for name in names_in(path):
                (path / name).unlink()
            path.rmdir()
        else:
            path.unlink()
