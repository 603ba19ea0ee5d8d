"""A plan: all that a command would change, and what the user should know about it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...common.machine import Machine
from .change import Change


class Plan(NamedTuple):
    machine: Machine
    action: str  # such as "install guard"
    changes: tuple[Change, ...]  # in the order of writing
    summary: str  # what is true once it is applied
    notes: tuple[str, ...]  # to be read before deciding
    obstacles: tuple[str, ...]  # why a hook will not run although it is written
    next_steps: tuple[str, ...]
    empty_folders: tuple[Path, ...]  # removed if nothing is left in them
    basis: Mapping[Path, bytes | list[str] | None]  # the files and folders that it was planned on
    again: Callable[[], "Plan"] | None  # None: it only shows drift
    keep_backup: bool = False  # it removes or overwrites something of the user's, so its backup is never pruned

    def diff(self) -> str:
        """A unified diff of the real bytes, with secrets masked."""
        if not self.changes:
            return ""
        from .diff import describe

        return "".join(line + "\n" for change in self.changes for line in describe(change, self.machine))
