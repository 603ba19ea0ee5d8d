"""Cursor, from its documentation and what others have read in its code. It was never run."""

from __future__ import annotations

from ...common.values import Object, as_text, dig
from ..agent import Agent
from ..format import Flaw, HookFormat
from ..launch import Launch
from ..locations import Locations, Source
from ..messages import Reply, ReplyForm, parse_output, permission_form, same_words
from ..protocol import TOOL_EVENTS, Protocol, same_names
from ..trust import Trust
from .claude import project_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path

    from ...common.machine import Machine
    from ..messages import Event, ReceivedEvent
    from ..terms import Decision, Read

_LIKE_CLAUDE = (
    "PreToolUse PostToolUse PostToolUseFailure Stop SubagentStart SubagentStop SessionStart SessionEnd PreCompact"
)
_CALL_KEYS = "tool_name tool_input tool_use_id cwd"
_ANY_HANDLER: dict[str, type] = {"timeout": float, "failClosed": bool, "loop_limit": int}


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
            *project_sources(machine, lender="claude"),
        ]


class CursorFormat(HookFormat):
    shape = "flat"
    handlers = {"command": {"command": str, **_ANY_HANDLER}, "prompt": {"prompt": str, **_ANY_HANDLER}}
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


def _own_form(*decisions: Decision) -> ReplyForm:
    return ReplyForm("permission", same_words(*decisions), reason_keys=("user_message", "agent_message"))


class CursorProtocol(Protocol):
    events = {
        **{event: event[0].lower() + event[1:] for event in _LIKE_CLAUDE.split()},
        "UserPromptSubmit": "beforeSubmitPrompt",
        **same_names(
            "beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile "
            "afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen"
        ),
    }
    tools = {
        "Bash": "Shell",
        "Write": "Write",
        "Edit": "Write",
        "MultiEdit": "Write",
        "Agent": "Task",
        "WebFetch": "Fetch|WebFetch",  # its CLI is reported to send the first, and people also match the second
        **same_names("Read Grep Delete List WriteShellStdin"),
    }
    other_tools = {"List": "Read", "WriteShellStdin": "ShellInput"}
    mcp_prefix = "MCP:"
    mcp_separator = ""
    renamed_keys = {"session_id": "conversation_id"}
    common_keys = "hook_event_name session_id generation_id cursor_version workspace_roots"
    event_keys = {
        "PreToolUse": _CALL_KEYS,
        "PostToolUse": _CALL_KEYS,
        "PostToolUseFailure": _CALL_KEYS,
        "UserPromptSubmit": "prompt",
    }
    replies = Protocol.replies | {
        "PreToolUse": (_own_form("allow", "deny"), permission_form("deny")),
        "beforeShellExecution": (_own_form("allow", "ask", "deny"),),
        "beforeMCPExecution": (_own_form("allow", "ask", "deny"),),
    }
    can_ask = False

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        return "cursor_version" in payload

    def read_event(self, name: str, payload: Object) -> ReceivedEvent:
        event = super().read_event(name, payload)
        event.cwd = event.cwd or as_text(dig(payload, "workspace_roots", 0))
        return event

    def write_event(self, event: Event) -> Object:
        return super().write_event(event) | {"workspace_roots": [event.cwd]}

    def read_reply(self, event: str, printed: str) -> Reply | None:
        """Where it asks for permission, it takes output that is not JSON for a refusal."""
        asks_permission = event in self.events and event in self.replies
        if asks_permission and printed.strip() and parse_output(printed) is None:
            return Reply("deny")
        return super().read_reply(event, printed)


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
