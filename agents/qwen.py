"""Qwen Code."""

from __future__ import annotations

from ..common.values import Object
from .agent import Agent
from .dialect import TOOL_EVENTS, same_names
from .settings import Source, Switch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ..common.machine import Machine
    from .dialect import Call
    from .settings import Read


class Qwen(Agent):
    name = "qwen"
    title = "Qwen Code"
    programs = ("qwen",)
    guarded = ("*/.qwen/settings.json", "$QWEN_HOME/settings.json")
    primer_files = ("QWEN.md", "AGENTS.md")
    project_variable = "QWEN_PROJECT_DIR"

    events = same_names(
        f"{' '.join(TOOL_EVENTS)} PostToolBatch UserPromptSubmit UserPromptExpansion Stop StopFailure Notification "
        "SessionStart SessionEnd SessionDelete SubagentStart SubagentStop PreCompact PostCompact "
        "InstructionsLoaded MessageDisplay TodoCreated TodoCompleted"
    )
    tools = {
        "Bash": "run_shell_command",
        "Read": "read_file",
        "Write": "write_file",
        "Edit": "edit",
        "MultiEdit": "edit",
        "Glob": "glob",
        "Grep": "grep_search",
        "WebFetch": "web_fetch",
    }
    handlers = {
        "command": {"command": str, "name": str, "timeout": float, "async": bool, "statusMessage": str},
        "http": {"url": str, "headers": dict, "allowedEnvVars": list, "timeout": float},
        "prompt": {"prompt": str, "model": str, "timeout": float},
    }
    extra_keys = ("enabled", "disabled", "notifications")
    tolerates = ("comment",)
    expands_settings = True

    def read(self, event: str, payload: Object) -> Call:
        call = super().read(event, payload)
        if event == "UserPromptSubmit" and not call.text:  # it fires again, empty, after each tool result
            call.event = "TurnContinued"
        return call

    def tool_names(self, native_event: str) -> list[str]:
        return [*super().tool_names(native_event), *self.tools]  # Claude Code's work as aliases

    def handler(self, fields: Object, pack: str) -> Object:
        handler = super().handler(fields, pack)
        if handler.get("timeout", 0) >= 1000:  # from there up, Qwen reads milliseconds
            handler["timeout"] *= 1000
        return handler

    def seconds(self, handler: Object) -> float | None:
        seconds = super().seconds(handler)
        return seconds / 1000 if seconds and seconds >= 1000 else seconds

    def folder(self, machine: Machine) -> Path:
        return machine.folder("QWEN_HOME", machine.home / ".qwen")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        project = [Source(root / ".qwen/settings.json", "project") for root in machine.folders_to_cwd[:1]]
        return [Source(self.folder(machine) / "settings.json", "user"), *project]

    def switches(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Switch]:
        setters = [source.path for source in sources if "disableAllHooks" in read(source.path)]
        if setters and read(setters[-1])["disableAllHooks"] is True:
            yield Switch(setters[-1], ("disableAllHooks",), "`disableAllHooks` is true", "remove it")


AGENT = Qwen()
