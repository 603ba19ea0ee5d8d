"""A state folder may have been copied or moved along with HOME, and its records then name another HOME's files."""

from __future__ import annotations

import os

from ..common.folders import is_within, rebased
from ..common.machine import Machine


def in_this_home(path: str, written_in: str, machine: Machine) -> str:
    """The twin of a path that was recorded in the HOME `written_in`. Records of release 0.1 do not name theirs."""
    home = str(machine.home)
    if written_in == home or (not written_in and is_within(path, home)):
        return path
    for former in [written_in] if written_in else _homes_in_backups(machine):
        # A project's files are recorded by their real path, and HOME may be a link.
        for old, new in ((former, home), (os.path.realpath(former), os.path.realpath(home))):
            if is_within(path, old):
                return rebased(path, old, new)
    return path


def _homes_in_backups(machine: Machine) -> list[str]:
    from .backups import list_backups

    return sorted({backup.home for backup in list_backups(machine) if backup.home})
