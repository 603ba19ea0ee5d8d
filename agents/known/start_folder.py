"""For agents that take a project's settings from the folder that they start in, and not from its root."""

from __future__ import annotations

from ..agent import Agent
from ..settings import Blocker, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine


class StartFolderAgent(Agent):
    project_file: str

    def project_sources(self, machine: Machine) -> list[Source]:
        """The root's file comes first, since that is where a project's hooks are installed."""
        if not machine.in_project:
            return []
        sources = [Source(machine.project / self.project_file, "project")]
        if machine.cwd != machine.project:
            variables = dict.fromkeys((self.project_variable, "CLAUDE_PROJECT_DIR"), str(machine.cwd))
            sources.append(Source(machine.cwd / self.project_file, "project", variables=variables))
        return sources

    def is_loaded(self, source: Source, machine: Machine) -> bool:
        return source.scope != "project" or source.path.resolve() == (machine.cwd / self.project_file).resolve()

    def hook_folder(self, source: Source, machine: Machine) -> Path | None:
        in_subfolder = machine.cwd != machine.project and source.path == machine.cwd / self.project_file
        return machine.cwd if in_subfolder else None

    def subfolder_switches(self, machine: Machine, sources: list[Source]) -> Iterator[Blocker]:
        problem = "a session that starts in this subfolder does not load the project's settings"
        hint = f"start {self.title} in the project's root"
        for root in sources:
            if not self.is_loaded(root, machine):
                path = root.path
                yield Blocker(path, (), problem, hint, ("project",), lambda s, _, path=path: s.path == path, "note")
