"""How an agent would start a hook, and what that would run. Nothing here runs it."""

from __future__ import annotations

from functools import cache, cached_property
from pathlib import Path

from ... import shell
from ...agents.agent import Agent
from ...agents.format import RawEntry
from ...agents.locations import Source
from ...common.machine import Machine
from ...common.values import as_array
from ..packs.entry_commands import as_authored, case_in
from ..packs.marks import mark_of
from .programs import Target, targets_in


class Environment:
    """The variables that one file's hooks start with. Many hooks are alike, so answers are kept."""

    def __init__(self, machine: Machine, variables: dict[str, str]) -> None:
        self.machine = machine
        self.variables = variables
        self.read = cache(self._read)
        self.which = cache(machine._replace(env=variables).which)  # the agent's settings may set another PATH

    def _read(self, text: str, folder: str) -> shell.Script:
        return shell.read(text, self.variables, folder)


class Invocation:
    def __init__(self, agent: Agent, source: Source, entry: RawEntry, environment: Environment) -> None:
        self.environment = environment
        self.fixed_folder = _fixed_folder(agent, source, entry, environment.machine)
        folder = str(self.fixed_folder or environment.machine.project)
        if "args" in entry.handler and "args" in agent.format.handlers["command"]:
            words = _words_without_shell(agent, source, entry, environment.variables)
            self.script = shell.read(words, environment.variables, folder)
        else:
            self.script = environment.read(agent.launch.as_run(_shell_text(entry.command)), folder)
        self._has_command = bool(entry.command)

    @cached_property
    def targets(self) -> list[Target]:
        return list(targets_in(self.script.commands)) if self._has_command else []

    def wanders(self, target: Target) -> bool:
        """Whether the file that it names depends on where the agent is."""
        if target.path is None or target.word.text.startswith("/") or self.fixed_folder:
            return False
        if target.command.cwd != str(self.environment.machine.project):
            return False
        return not any(command.name in ("cd", "pushd") for command in self.script.commands)


def _fixed_folder(agent: Agent, source: Source, entry: RawEntry, machine: Machine) -> Path | None:
    """Where it starts, if that is not wherever the agent happens to be."""
    given = entry.handler.get("cwd")
    if isinstance(given, str) and "cwd" in agent.format.handlers["command"]:
        return machine.project / given
    return agent.launch.hook_folder(source, machine)


def _words_without_shell(agent: Agent, source: Source, entry: RawEntry, variables: dict[str, str]) -> list[str]:
    """Only the agent's own variables are filled in."""
    words = [entry.command, *map(str, as_array(entry.handler["args"]))]
    for name in (agent.launch.project_variable, *source.variables):
        words = [word.replace(f"${{{name}}}", variables[name]) for word in words]
    return words


def _shell_text(command: str) -> str:
    """The entries that call one stub differ only in its arguments. Without those, one reading serves them all."""
    text = as_authored(command)
    return text.removesuffix(case_in(command)) if mark_of(command) else text
