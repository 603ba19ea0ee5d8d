"""Why an agent may not run a hook that is well written: a setting forbids it, or the user has not approved it."""

from __future__ import annotations

from ..common.values import KeyPath
from .locations import SCOPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from pathlib import Path

    from ..common.machine import Machine
    from .format import RawEntry
    from .locations import Source
    from .terms import Level, Read, SourceScope, Unapproved

_UNMANAGED: tuple[SourceScope, ...] = (*SCOPES, "plugin", "state")


class Blocker:
    """A setting that keeps hooks from running."""

    def __init__(
        self,
        path: Path | None,  # None for an environment variable
        problem: str,
        hint: str,
        *,
        key_path: KeyPath = (),
        scopes: tuple[SourceScope, ...] = _UNMANAGED,
        only: Callable[[Source, RawEntry], bool] | None = None,  # narrows it down within those scopes
        level: Level = "error",
    ) -> None:
        self.path = path
        self.problem = problem
        self.hint = hint
        self.key_path = key_path
        self.scopes = scopes
        self.only = only
        self.level: Level = level

    def silences(self, source: Source, entry: RawEntry) -> bool:
        return source.scope in self.scopes and (self.only is None or self.only(source, entry))


def switched_off(path: Path, *key_path: str, scopes: tuple[SourceScope, ...] = _UNMANAGED) -> Blocker:
    """For a key that turns all hooks off when it is true."""
    return Blocker(path, f"`{key_path[-1]}` is true", "remove it", key_path=key_path, scopes=scopes)


def not_loaded_here(path: Path, problem: str, title: str) -> Blocker:
    """For a project's file that the agent reads only when it starts in the project's root."""
    hint = f"start {title} in the project's root"
    return Blocker(path, problem, hint, scopes=("project",), only=lambda source, _: source.path == path, level="note")


class Trust:
    reloads = False  # it takes changed settings up while it runs
    by_position = False  # it remembers an approval by the hook's index, so no hook may be moved
    how_to_approve = ""

    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        return iter(())

    def unapproved(self, source: Source, entry: RawEntry, machine: Machine, read: Read) -> Unapproved | None:
        return None

    def next_step(self, changed: bool, unapproved: bool) -> str:
        """What is left for the user to do after an install, if anything."""
        return "Restart it if it is running." if changed and not self.reloads else ""
