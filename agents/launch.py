"""How an agent starts a hook: in which shell, in which folder and with which variables."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Literal

    from ..common.machine import Machine
    from .locations import Source
    from .terms import Read

# For an agent that has no variable with the project's root.
_GIT_ROOT = '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"'


class Launch:
    shell: Literal["bash", "sh"] = "bash"  # what a command written for it may rely on
    project_variable = "CLAUDE_PROJECT_DIR"  # names the project in a hook's environment
    expands_settings = False  # it fills in $VARIABLES as it loads a file, heedless of the shell's quotes
    pasted_variables: tuple[str, ...] = ()  # it pastes these into a command as one quoted word
    pastes_input = False  # it may pass the payload in a pipe before the command, or a here-document after it
    runs_duplicates = True

    @property
    def project_expression(self) -> str:
        """The project's root, for the shell that runs a hook."""
        return f'"${self.project_variable}"' if self.project_variable else _GIT_ROOT

    def hook_variables(self, machine: Machine, read: Read) -> dict[str, str]:
        """What it adds to a hook's environment."""
        if not self.project_variable:
            return {}
        return dict.fromkeys((self.project_variable, "CLAUDE_PROJECT_DIR"), str(machine.project))

    def hook_folder(self, source: Source, machine: Machine) -> Path | None:
        """Where a file's hooks start, if that is not wherever the agent happens to be."""
        return None

    def as_run(self, command: str) -> str:
        """A command as its shell gets it."""
        for name in self.pasted_variables:
            command = command.replace(f"${name}", f'"${name}"')
        return command
