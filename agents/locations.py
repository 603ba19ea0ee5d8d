"""Where an agent's files are."""

from __future__ import annotations

from ..common.values import Object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from ..common.machine import Machine
    from .terms import Read, Scope, SourceScope, Syntax

SCOPES: tuple[Scope, ...] = ("user", "project", "local")


class Source:
    """A file that an agent takes hooks from."""

    def __init__(
        self,
        path: Path,
        scope: SourceScope,
        syntax: Syntax = "json",
        *,
        root: tuple[str, ...] = ("hooks",),  # the keys that lead to the table of events
        skeleton: Object | None = None,  # what a new file holds besides
        variables: Mapping[str, str] | None = None,  # set for this file's hooks
        lender: str = "",  # the agent that the file belongs to, if it is another's
    ) -> None:
        self.path = path
        self.scope: SourceScope = scope
        self.syntax: Syntax = syntax
        self.root = root
        self.skeleton = skeleton or {}
        self.variables = variables or {}
        self.lender = lender

    @property
    def editable(self) -> bool:
        return self.scope in SCOPES and self.syntax != "toml"


class Locations:
    programs: tuple[str, ...]  # its commands, by which we tell that it is installed
    guarded: tuple[str, ...]  # its hook settings, as the guard's path patterns
    primer_files: tuple[str, ...] = ("AGENTS.md",)  # it reads the first of these that exists
    primer_default = "AGENTS.md"
    lock_suffix = ""  # it locks a settings file by making a folder of that name plus this

    def folder(self, machine: Machine) -> Path:
        """Its configuration folder."""
        raise NotImplementedError

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        """Every file that it would load here, existing or not. In each scope, the first is ours to write."""
        raise NotImplementedError

    def target(self, sources: list[Source], busy: list[Source]) -> Source:
        """Which of one scope's editable files gets a hook. Those in `busy` have others' hooks for its event."""
        return sources[0]

    def is_present(self, machine: Machine) -> bool:
        return self.folder(machine).is_dir() or any(map(machine.which, self.programs))
