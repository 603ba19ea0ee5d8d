"""What hookwright needs to know about an agent's settings. The defaults are the commonest answers."""

from __future__ import annotations

from ..common.values import KeyPath, Object
from .protocol import TOOL_EVENTS, Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ..common.machine import Machine
    from .settings import Blocker, Effect, Flaw, RawEntry, Read, Shape, Source


# For an agent that has no variable with the project's root.
GIT_ROOT = '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"'


class Agent(Dialect):
    programs: tuple[str, ...]
    guarded: tuple[str, ...]  # its hook settings, as the guard's path patterns
    primer_files: tuple[str, ...] = ("AGENTS.md",)  # it reads the first of these that exists
    primer_default = "AGENTS.md"
    project_variable = "CLAUDE_PROJECT_DIR"  # names the project in a hook's environment

    shape: Shape = "grouped"
    # For each type of handler, its fields. The first is required.
    handlers: dict[str, dict[str, type]] = {"command": {"command": str, "timeout": float}}
    nullable: tuple[str, ...] = ()  # fields for which null is as good as leaving them out
    typed = True  # whether a handler has to name its type
    timeout_key = "timeout"
    ticks_per_second = 1
    matcher_events: tuple[str, ...] = TOOL_EVENTS  # where a matcher is compared with anything
    matcher_syntax = "regex"  # or "names", where plain names are exact and anything else is a regex
    regex_flavour = "javascript"  # or "re2", which has no look-around
    match_all = ("", "*")
    extra_keys: tuple[str, ...] = ()  # may stand among the events
    tolerates: tuple[str, ...] = ()  # of "comment", "trailing comma", "BOM", "UTF-16" and "empty"
    broken_file: Effect = "file"
    bad_regex: Effect = "entry"
    rejects_duplicate_keys = False

    shell = "bash"  # what a command written for it may rely on: "bash" or "sh"
    expands_settings = False  # it fills in $VARIABLES as it loads a file, heedless of the shell's quotes
    pasted_variables: tuple[str, ...] = ()  # it pastes these into a command as one quoted word
    pastes_input = False  # it may pass the payload in a pipe before the command, or a here-document after it

    fails_closed = False  # a hook that fails blocks the tool
    blocks_on_exit_1 = False  # even one that says nothing
    runs_duplicates = True
    trusts_by_position = False
    lock_suffix = ""  # it locks a settings file by making a folder of that name plus this
    how_to_approve = ""
    next_step = "Restart it if it is running."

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

    @property
    def project_expression(self) -> str:
        """The project's root, for the shell that runs a hook."""
        return f'"${self.project_variable}"' if self.project_variable else GIT_ROOT

    def hook_variables(self, machine: Machine, read: Read) -> dict[str, str]:
        """What it adds to a hook's environment."""
        names = (self.project_variable, "CLAUDE_PROJECT_DIR") if self.project_variable else ()
        return dict.fromkeys(names, str(machine.project))

    def as_run(self, command: str) -> str:
        """A command as its shell gets it."""
        for name in self.pasted_variables:
            command = command.replace(f"${name}", f'"${name}"')
        return command

    def hook_folder(self, source: Source, machine: Machine) -> Path | None:
        """Where a file's hooks start, if that is not wherever the agent happens to be."""
        return None

    def handler(self, fields: Object, pack: str) -> Object:
        """A pack's handler as this agent wants it, without the fields that it does not know."""
        known = self.handlers[fields["type"]]
        handler = {key: value for key, value in fields.items() if key in known or (key == "type" and self.typed)}
        if "timeout" in fields:
            ticks = fields["timeout"] * self.ticks_per_second
            whole = ticks == int(ticks) or known[self.timeout_key] is int
            handler.pop("timeout", None)
            handler[self.timeout_key] = -int(-ticks // 1) if whole else ticks
        return handler

    def handler_type(self, handler: Object) -> object:
        return handler.get("type") if self.typed else "command"

    def seconds(self, handler: Object) -> float | None:
        """A handler's timeout."""
        ticks = handler.get(self.timeout_key, handler.get("timeout"))
        return ticks / self.ticks_per_second if isinstance(ticks, int | float) and ticks < 1e15 else None

    def tool_names(self, native_event: str) -> list[str]:
        """The names of its built-in tools, as far as we know them."""
        return "|".join(self.tools.values()).split("|")

    def tolerated(self, source: Source) -> tuple[str, ...]:
        return self.tolerates

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        """What it rejects, besides what `layout.flaws` finds for every agent."""
        return iter(())

    def effect(self, source: Source, event: str, key_path: KeyPath, culprit: object) -> Effect:
        """What a wrongly shaped value does to its file. Without an event, it is `hooks` itself."""
        return "entry"

    def switches(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        return iter(())

    def approval(self, source: Source, entry: RawEntry, machine: Machine, read: Read) -> str:
        """Why the user has yet to let a hook run: "untrusted", "modified" or "disabled". Else nothing."""
        return ""
