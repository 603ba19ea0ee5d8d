"""For agents that take a project's settings from the folder that they start in, and not from its root."""

from __future__ import annotations

from ..launch import Launch
from ..locations import Locations, Source
from ..trust import Blocker, not_loaded_here

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine


class StartFolderLocations(Locations):
    project_file: str

    def project_sources(self, machine: Machine, project_variable: str) -> list[Source]:
        """The root's file comes first, since that is where a project's hooks are installed."""
        if not machine.in_project:
            return []
        sources = [Source(machine.project / self.project_file, "project")]
        if machine.cwd != machine.project:
            variables = dict.fromkeys((project_variable, "CLAUDE_PROJECT_DIR"), str(machine.cwd))
            sources.append(Source(machine.cwd / self.project_file, "project", variables=variables))
        return sources

    def is_loaded(self, source: Source, machine: Machine) -> bool:
        return source.scope != "project" or source.path.resolve() == (machine.cwd / self.project_file).resolve()

    def subfolder_blockers(self, machine: Machine, sources: list[Source], title: str) -> Iterator[Blocker]:
        problem = "a session that starts in this subfolder does not load the project's settings"
        for source in sources:
            if not self.is_loaded(source, machine):
                yield not_loaded_here(source.path, problem, title)


class StartFolderLaunch(Launch):
    def hook_folder(self, source: Source, machine: Machine) -> Path | None:
        """Only a subfolder's own file names another folder as the project."""
        folder = source.variables.get(self.project_variable)
        return machine.cwd if folder else None
