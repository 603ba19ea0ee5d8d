"""GitHub Copilot CLI."""

from __future__ import annotations

import os

from ...common.folders import is_within
from ...common.values import Object, as_array, as_text
from ..agent import Agent
from ..format import Flaw, HookFormat, entries_in
from ..launch import Launch
from ..locations import Locations, Source
from ..messages import BLOCK_FORM, permission_form
from ..protocol import Protocol, reported_name, same_names, with_common_keys
from ..trust import Blocker, Trust, switched_off
from .claude import project_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path

    from ...common.machine import Machine
    from ..messages import Event, ReceivedEvent
    from ..terms import Quirk, Read, SourceScope

_IRREGULAR_EVENTS = {"UserPromptSubmit": "userPromptSubmitted", "Stop": "agentStop"}  # in camel case
_TOP_LEVEL_FORM = permission_form("allow", "ask", "deny", within=())


class CopilotLocations(Locations):
    programs = ("copilot",)
    guarded = (
        "*/.copilot/hooks",
        "*/.copilot/settings.json",
        "*/.github/hooks",
        "*/.github/copilot/settings*.json",
        "$COPILOT_HOME/hooks",
        "$COPILOT_HOME/settings.json",
        "/etc/github-copilot",
    )
    primer_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")

    def folder(self, machine: Machine) -> Path:
        return machine.folder("COPILOT_HOME", machine.home / ".copilot")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        def hooks_in(folder: Path, scope: SourceScope) -> list[Source]:
            found: list[Path] = []
            if os.path.isdir(folder):  # it seldom is, and a first search takes a while to set up
                found = sorted(path for path in folder.rglob("*.json") if not path.name.startswith("."))
            return [Source(path, scope, skeleton={"version": 1}) for path in (folder / "hookwright.json", *found)]

        sources = [
            *hooks_in(self.folder(machine) / "hooks", "user"),
            Source(self.folder(machine) / "settings.json", "user"),
        ]
        if machine.in_project:
            github = machine.project / ".github"
            sources += [
                *hooks_in(github / "hooks", "project"),
                Source(github / "copilot/settings.json", "project"),
                Source(github / "copilot/settings.local.json", "local"),
                *project_sources(machine, lender="claude"),
            ]
        return sources + hooks_in(machine.system / "etc/github-copilot/policy.d", "managed")


class CopilotFormat(HookFormat):
    shape = "either"
    handlers = {
        "command": {"command": str, "bash": str, "powershell": str, "exec": str, "cwd": str, "timeoutSec": float},
        "prompt": {"prompt": str, "timeoutSec": float},
        "http": {"url": str, "headers": dict, "timeoutSec": float},
    }
    timeout_key = "timeoutSec"
    matcher_syntax = "names"

    def tolerated(self, source: Source) -> tuple[Quirk, ...]:
        return ("comment",) if source.path.name.startswith("settings") else ()

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        for entry in entries_in(source, value):
            if entry.matcher == "":
                effect = "file" if source.lender else "entry"
                yield Flaw("bad-entry", entry.key_path, "`matcher` is empty", "leave it out", effect)
            elif entry.matcher == "*" and entry.event[:1].islower():
                problem = f"under `{entry.event}`, `*` matches nothing"
                yield Flaw("bad-entry", entry.key_path, problem, "leave `matcher` out")


class CopilotProtocol(Protocol):
    """An event's spelling selects the protocol. With a capital it is, for the most part, Claude Code's."""

    events = same_names(
        "PreToolUse PostToolUse PostToolUseFailure PermissionRequest UserPromptSubmit Stop SessionStart "
        "SessionEnd Notification SubagentStart SubagentStop PreCompact ErrorOccurred"
    )
    tools = same_names("Bash Read Write Edit")
    other_tools = {"write_bash": "ShellInput"}
    mcp_prefix = ""
    mcp_separator = "-"
    renamed_inputs = {
        "Read": {"file_path": "path"},
        "Write": {"file_path": "path", "content": "file_text"},
        "Edit": {"file_path": "path", "old_string": "old_str", "new_string": "new_str"},
        "Grep": {"path": "paths"},
    }
    common_keys = "hook_event_name session_id timestamp cwd"
    event_keys = Protocol.event_keys | {
        "PostToolUse": "tool_name tool_input tool_result",
        "Stop": "transcript_path stop_reason stop_hook_active",
        "SessionStart": "source initial_prompt",
    }
    filler_values = Protocol.filler_values | {
        "tool_result": {"result_type": "success", "text_result_for_llm": ""},
        "stop_reason": "end_turn",
    }
    replies = {"PreToolUse": (permission_form("allow", "ask", "deny"), _TOP_LEVEL_FORM), "Stop": (BLOCK_FORM,)}
    blocking_exits = range(1, 256)

    def variant(self, native_event: str) -> Protocol:
        if self.event_named(native_event) == "PermissionRequest":
            return RequestProtocol()
        return CamelCaseProtocol() if native_event[:1].islower() else self

    def event_named(self, native: str) -> str | None:
        for event, name in _IRREGULAR_EVENTS.items():
            if name == native:
                return event
        capitalized = native[:1].upper() + native[1:]
        return capitalized if capitalized in self.events else None

    def tool_names(self, native_event: str) -> list[str]:
        own = list(CamelCaseProtocol.tools.values())
        return own if native_event[:1].islower() else [*self.tools, *own]

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        return env.get("COPILOT_CLI") == "1" and "timestamp" in payload

    def read_event(self, name: str, payload: Object) -> ReceivedEvent:
        if name == "PermissionRequest":
            return RequestProtocol().read_event(name, payload)
        # Not every event was seen, so others may keep their camel case too.
        return super().read_event(name, with_common_keys(payload, RequestProtocol.renamed_keys))

    def write_event(self, event: Event) -> Object:
        if reported_name(event) == "PermissionRequest":
            return RequestProtocol().write_event(event)
        return super().write_event(event)


class CamelCaseProtocol(Protocol):
    """For a hook under `preToolUse` and its like."""

    events = {event: event[0].lower() + event[1:] for event in CopilotProtocol.events} | _IRREGULAR_EVENTS
    tools = {"Bash": "bash", "Write": "create", "Edit": "edit", "Read": "view"}
    other_tools = CopilotProtocol.other_tools
    mcp_prefix = CopilotProtocol.mcp_prefix
    mcp_separator = CopilotProtocol.mcp_separator
    renamed_keys = {
        "session_id": "sessionId",
        "tool_name": "toolName",
        "tool_input": "toolArgs",
        "tool_result": "toolResult",
        "transcript_path": "transcriptPath",
        "stop_reason": "stopReason",
        "initial_prompt": "initialPrompt",
    }
    renamed_inputs = CopilotProtocol.renamed_inputs
    common_keys = "session_id timestamp cwd"
    event_keys = CopilotProtocol.event_keys
    filler_values = CopilotProtocol.filler_values | {
        "timestamp": 1767225600000,
        "tool_result": {"resultType": "success", "textResultForLlm": ""},
    }
    replies = {"PreToolUse": (_TOP_LEVEL_FORM,)}
    blocking_exits = CopilotProtocol.blocking_exits


class RequestProtocol(CamelCaseProtocol):
    """PermissionRequest has one payload under both spellings, with keys of its own."""

    renamed_keys = {
        "hook_event_name": "hookName",
        "session_id": "sessionId",
        "tool_name": "toolName",
        "tool_input": "toolInput",
    }
    common_keys = "hook_event_name session_id timestamp cwd permissionSuggestions"
    filler_values = CamelCaseProtocol.filler_values | {"permissionSuggestions": []}

    def read_event(self, name: str, payload: Object) -> ReceivedEvent:
        # It fires ahead of Copilot's own rules, so also for calls that nobody is asked about.
        return super().read_event("PermissionCheck", payload)


class CopilotTrust(Trust):
    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        for source in sources:
            if source.path.name.startswith("settings") and read(source.path).get("disableAllHooks") is True:
                yield switched_off(source.path, "disableAllHooks")
        path = AGENT.locations.folder(machine) / "config.json"
        folders = map(as_text, as_array(read(path).get("trustedFolders")))
        is_trusted = any(folder and is_within(str(machine.cwd), folder) for folder in folders)
        if not is_trusted and not machine.env.get("COPILOT_ALLOW_ALL"):
            yield Blocker(
                path,
                "Copilot does not trust this folder",
                "start Copilot here and trust it",
                scopes=("project", "local"),
                only=lambda source, _: not source.lender,
                level="warning",
            )


AGENT = Agent(
    name="copilot",
    title="Copilot CLI",
    locations=CopilotLocations(),
    format=CopilotFormat(),
    launch=Launch(),
    protocol=CopilotProtocol(),
    trust=CopilotTrust(),
)
