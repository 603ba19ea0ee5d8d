"""Qwen Code."""

from __future__ import annotations

from ...common.values import Object
from ..agent import Agent
from ..format import HookFormat
from ..locations import Source
from ..messages import BLOCK_FORM, BLOCK_TOOL_FORM, permission_form
from ..protocol import TOOL_EVENTS, Protocol, same_names
from ..trust import Blocker, Trust, switched_off
from .start_folder import StartFolderLaunch, StartFolderLocations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine
    from ..messages import ReceivedEvent
    from ..terms import Read


class QwenLocations(StartFolderLocations):
    programs = ("qwen",)
    guarded = (
        "*/.qwen/settings.json",
        "$QWEN_HOME/settings.json",
        "/etc/qwen-code",
        "/Library/Application Support/QwenCode",
        "$QWEN_CODE_SYSTEM_SETTINGS_PATH",
        "$QWEN_CODE_SYSTEM_DEFAULTS_PATH",
    )
    project_file = ".qwen/settings.json"
    primer_files = ("QWEN.md", "AGENTS.md")

    def folder(self, machine: Machine) -> Path:
        return machine.folder("QWEN_HOME", machine.home / ".qwen")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        return [
            Source(self.folder(machine) / "settings.json", "user"),
            *self.project_sources(machine, AGENT.launch.project_variable),
        ]


class QwenFormat(HookFormat):
    handlers = {
        "command": {"command": str, "name": str, "timeout": float, "async": bool, "statusMessage": str},
        "http": {"url": str, "headers": dict, "allowedEnvVars": list, "timeout": float},
        "prompt": {"prompt": str, "model": str, "timeout": float},
    }
    extra_keys = ("enabled", "disabled", "notifications")
    tolerates = ("comment",)

    def handler(self, fields: Object, pack: str) -> Object:
        handler = super().handler(fields, pack)
        if handler.get("timeout", 0) >= 1000:  # from there up, Qwen reads milliseconds
            handler["timeout"] *= 1000
        return handler

    def seconds(self, handler: Object) -> float | None:
        seconds = super().seconds(handler)
        return seconds / 1000 if seconds and seconds >= 1000 else seconds


class QwenLaunch(StartFolderLaunch):
    project_variable = "QWEN_PROJECT_DIR"
    expands_settings = True


class QwenProtocol(Protocol):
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
    other_tools = {"monitor": "Monitor", "notebook_edit": "NotebookEdit", "list_directory": "LS", "agent": "Agent"}
    common_keys = f"{Protocol.common_keys} timestamp permission_mode"
    event_keys = Protocol.event_keys | {
        "PreToolUse": "prompt_id tool_name tool_input tool_use_id tool_call_id",
        "PostToolUse": "prompt_id tool_name tool_input tool_use_id tool_call_id tool_response duration_ms",
        "UserPromptSubmit": "prompt_id prompt",
        "Stop": "prompt_id stop_hook_active last_assistant_message background_tasks",
        "SessionStart": "source model",
    }
    filler_values = Protocol.filler_values | {"tool_response": {"llmContent": "", "returnDisplay": ""}}
    replies = Protocol.replies | {
        "PreToolUse": (permission_form("allow", "ask", "deny"), BLOCK_TOOL_FORM),
        "UserPromptSubmit": (BLOCK_FORM,),
        "Stop": (BLOCK_FORM,),
    }

    def read_event(self, name: str, payload: Object) -> ReceivedEvent:
        event = super().read_event(name, payload)
        if name == "UserPromptSubmit" and not event.text:  # it fires again, empty, after each tool result
            event.name = "TurnContinued"
        return event

    def tool_names(self, native_event: str) -> list[str]:
        return [*super().tool_names(native_event), *self.tools]  # Claude Code's work as aliases


class QwenTrust(Trust):
    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        yield from _LOCATIONS.subfolder_blockers(machine, sources, AGENT.title)
        paths = [source.path for source in sources if _LOCATIONS.is_loaded(source, machine)]
        setters = [path for path in paths if "disableAllHooks" in read(path)]
        if setters and read(setters[-1])["disableAllHooks"] is True:
            yield switched_off(setters[-1], "disableAllHooks")


_LOCATIONS = QwenLocations()
AGENT = Agent(
    name="qwen",
    title="Qwen Code",
    locations=_LOCATIONS,
    format=QwenFormat(),
    launch=QwenLaunch(),
    protocol=QwenProtocol(),
    trust=QwenTrust(),
)
