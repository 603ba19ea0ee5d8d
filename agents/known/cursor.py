"""Cursor, from its documentation and what others have read in its code. It was never run."""

from __future__ import annotations

from ...common.values import Object, as_text, dig
from ..agent import Agent
from ..format import Flaw, HookFormat
from ..launch import Launch
from ..locations import Locations, Source
from ..protocol import TOOL_EVENTS, Protocol, renamed, same_names
from ..trust import Trust
from .claude import project_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path

    from ...common.machine import Machine
    from ..protocol import Event
    from ..terms import Read

_LIKE_CLAUDE = (
    "PreToolUse PostToolUse PostToolUseFailure Stop SubagentStart SubagentStop SessionStart SessionEnd PreCompact"
)
_COMMON: dict[str, type] = {"timeout": float, "failClosed": bool, "loop_limit": int}


class CursorLocations(Locations):
    programs = ("cursor", "cursor-agent")
    guarded = ("*/.cursor/hooks.json", "/etc/cursor", "/Library/Application Support/Cursor")

    def folder(self, machine: Machine) -> Path:
        return machine.home / ".cursor"

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        own = [Source(self.folder(machine) / "hooks.json", "user", skeleton={"version": 1})]
        if machine.in_project:
            own.append(Source(machine.project / ".cursor/hooks.json", "project", skeleton={"version": 1}))
        return [
            *own,
            Source(machine.system / "etc/cursor/hooks.json", "managed"),
            Source(machine.home / ".claude/settings.json", "user", lender="claude"),
            *project_sources(machine, "claude"),
        ]


class CursorFormat(HookFormat):
    shape = "flat"
    handlers = {"command": {"command": str, **_COMMON}, "prompt": {"prompt": str, **_COMMON}}
    nullable = ("loop_limit",)
    typed = False
    matcher_events = (*TOOL_EVENTS, "beforeShellExecution", "afterShellExecution", "SubagentStart", "SubagentStop")
    tolerates = ("comment",)

    def handler_type(self, handler: Object) -> object:
        return handler.get("type", "command")

    def handler(self, fields: Object, pack: str) -> Object:
        handler = super().handler(fields, pack)
        return handler if fields["type"] == "command" else {"type": fields["type"]} | handler

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        if not source.lender and "hooks" in value and "version" not in value:
            yield Flaw("ignored-file", (), "`version` is missing", 'add "version": 1', "file", line=1)


class CursorLaunch(Launch):
    project_variable = "CURSOR_PROJECT_DIR"
    pastes_input = True

    def hook_folder(self, source: Source, machine: Machine) -> Path | None:
        return AGENT.locations.folder(machine) if source.scope == "user" else machine.project


class CursorProtocol(Protocol):
    events = {
        **{event: event[0].lower() + event[1:] for event in _LIKE_CLAUDE.split()},
        "UserPromptSubmit": "beforeSubmitPrompt",
        **same_names(
            "beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile "
            "afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen"
        ),
    }
    tools = {"Bash": "Shell", "Write": "Write", "Edit": "Write", "MultiEdit": "Write", "Agent": "Task"}
    tools |= {"WebFetch": "Fetch|WebFetch"}  # its CLI is reported to send the first, and people also match the second
    tools |= same_names("Read Grep Delete List WriteShellStdin")
    other_tools = {"List": "Read", "WriteShellStdin": "ShellInput"}
    mcp_prefix = "MCP:"
    mcp_separator = ""
    can_ask = False

    def read(self, event: str, payload: Object) -> Event:
        call = super().read(event, renamed(payload, session_id="conversation_id"))
        call.cwd = call.cwd or as_text(dig(payload, "workspace_roots", 0))
        return call

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        return "cursor_version" in payload

    def decision(self, verdict: str, reason: str) -> Object:
        return {"permission": verdict, "user_message": reason, "agent_message": reason}


class CursorTrust(Trust):
    reloads = True


AGENT = Agent(
    name="cursor",
    title="Cursor",
    locations=CursorLocations(),
    format=CursorFormat(),
    launch=CursorLaunch(),
    protocol=CursorProtocol(),
    trust=CursorTrust(),
)
