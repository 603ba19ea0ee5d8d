"""Reads and writes one agent's events and replies.

Claude Code's names for events, tools and keys are the common language. An agent's tables say where it differs, and each
table serves both for reading and for writing.
"""

from __future__ import annotations

from ..common.values import Object, as_array, as_text, is_object
from .messages import REQUEST_FORM, Event, ReceivedEvent, Reply, ReplyForm, first_text, parse_output, permission_form

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping


TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")

# Our own events, for what an agent reports under a name that would mislead, and that name.
_REPORTED_AS = {"PermissionCheck": "PermissionRequest", "TurnContinued": "UserPromptSubmit"}
_DETAIL_KEYS = ("notification_type", "error", "reason", "source")


class Protocol:
    # Claude Code's name for each event and tool, and what this agent calls it.
    events: dict[str, str]
    tools: dict[str, str] = {}  # several are separated by |
    other_tools: dict[str, str] = {}  # those that no matcher is translated to, and the kind of each
    question_tools: tuple[str, ...] = ("AskUserQuestion", "ask_user", "ask_user_question", "request_user_input")

    # An MCP tool's name is the prefix, the server, the separator and the tool. Without a separator it has no server.
    mcp_prefix = "mcp__"
    mcp_separator = "__"

    # Claude Code's name for a key, and what this agent calls it: in a payload, and in the input of each tool.
    renamed_keys: dict[str, str] = {}
    renamed_inputs: dict[str, dict[str, str]] = {}

    # The keys that it sends with every event, and those that each event adds.
    common_keys = "session_id transcript_path cwd hook_event_name"
    event_keys: dict[str, str] = {
        "PreToolUse": "tool_name tool_input",
        "PostToolUse": "tool_name tool_input tool_response",
        "PostToolUseFailure": "tool_name tool_input error",
        "PermissionRequest": "tool_name tool_input",
        "PermissionDenied": "tool_name tool_input reason",
        "UserPromptSubmit": "prompt",
        "Notification": "message notification_type",
        "Stop": "stop_hook_active",
        "StopFailure": "error",
        "SubagentStop": "stop_hook_active",
        "SessionStart": "source",
        "SessionEnd": "reason",
        "PreCompact": "trigger",
        "PostCompact": "trigger",
    }
    # Values for the keys that an Event says nothing about. Any other such key gets an empty text.
    filler_values: Object = {
        "transcript_path": "/dev/null",
        "timestamp": "2026-01-01T00:00:00.000Z",
        "permission_mode": "default",
        "stop_hook_active": False,
        "trigger": "auto",
        "duration_ms": 0,
    }

    # For each event on which it is known to take a decision, the forms that it takes. We write the first.
    replies: dict[str, tuple[ReplyForm, ...]] = {
        "PreToolUse": (permission_form("allow", "ask", "deny"),),
        "PermissionRequest": (REQUEST_FORM,),
    }
    can_ask = True  # whether a hook can make it ask the user
    blocking_exits = range(2, 3)  # a hook that exits with one of these blocks the tool

    @property
    def fails_closed(self) -> bool:
        """Whether a hook blocks the tool when the shell cannot find its program."""
        return 127 in self.blocking_exits

    def variant(self, native_event: str) -> Protocol:
        """What it speaks to a hook that is wired under this spelling of an event."""
        return self

    def event_named(self, native: str) -> str | None:
        """Claude Code's name for one of this agent's events."""
        return next((event for event, name in self.events.items() if name == native), None)

    def recased(self, written: str) -> str | None:
        """The agent's event that differs from this one in case alone."""
        return next((native for native in self.events.values() if native.lower() == written.lower()), None)

    def tool_names(self, native_event: str) -> list[str]:
        """The names of its built-in tools, as far as we know them."""
        return "|".join(self.tools.values()).split("|")

    def tool_kind(self, native: str) -> str:
        """Claude Code's name for one of this agent's tools."""
        kinds = (kind for kind, names in self.tools.items() if native in names.split("|"))
        return self.other_tools.get(native) or next(kinds, native)

    def native_tool(self, kind: str) -> str:
        """This agent's name for one of Claude Code's tools. One that it lacks keeps its name."""
        if kind in self.tools:
            return self.tools[kind].partition("|")[0]
        if kind.startswith("mcp__"):
            server, _, tool = kind.removeprefix("mcp__").partition("__")
            if not self.mcp_separator:
                return self.mcp_prefix + tool
            return self.mcp_prefix + server + self.mcp_separator + tool
        return next((native for native, other in self.other_tools.items() if other == kind), kind)

    def mcp_readings(self, native: str) -> list[tuple[str, str]]:
        """Each server and tool that a name can stand for: either may hold the separator itself."""
        if not native.startswith(self.mcp_prefix):
            return []
        name = native.removeprefix(self.mcp_prefix)
        separator = self.mcp_separator
        if not separator:
            return [("", name)]
        parts = name.split(separator, 20)
        return [(separator.join(parts[:cut]), separator.join(parts[cut:])) for cut in range(1, len(parts))]

    def is_own_call(self, payload: Object) -> bool:
        """False if the payload may come from another agent that loads this one's settings."""
        return True

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        """Whether this agent sent a payload to a hook that it found in another's settings."""
        return False

    def read_event(self, name: str, payload: Object) -> ReceivedEvent:
        """The name comes from the hook's entry, since not every payload has it.

        An MCP tool keeps the agent's spelling, which need not show where the server's name ends.
        """
        fields = with_common_keys(payload, self.renamed_keys)
        native_tool = as_text(fields.get("tool_name"))
        tool = self.tool_kind(native_tool)
        common_inputs = {native: key for key, native in self.renamed_inputs.get(tool, {}).items()}
        event = ReceivedEvent(
            name,
            session=as_text(fields.get("session_id")),
            cwd=as_text(fields.get("cwd")),
            tool=tool,
            tool_input=_renamed(fields.get("tool_input"), common_inputs),
            call_id=as_text(fields.get("tool_use_id")),
            subagent=as_text(fields.get("agent_id")),
            detail=first_text(fields, _DETAIL_KEYS),
            text=first_text(fields, _text_keys(name)),
            background=len(as_array(fields.get("background_tasks"))),
        )
        event.native_tool = native_tool
        event.native_input = fields.get("tool_input")
        event.asks_user = native_tool in self.question_tools
        return event

    def write_event(self, event: Event) -> Object:
        """The payload that it would send for one of its events. What it has no key for is left out."""
        name = reported_name(event)
        keys = f"{self.common_keys} {self.event_keys.get(name, '')}".split()
        if event.subagent:
            keys.append("agent_id")
        values = self.filler_values | {
            "hook_event_name": self.events[name],
            "session_id": event.session,
            "cwd": event.cwd,
            "tool_name": self.native_tool(event.tool),
            "tool_input": _renamed(event.tool_input, self.renamed_inputs.get(event.tool, {})),
            "tool_use_id": event.call_id,
            "agent_id": event.subagent,
            "background_tasks": [Object() for _ in range(event.background)],
        }
        values |= _under_first_sent(_DETAIL_KEYS, keys, event.detail)
        values |= _under_first_sent(_text_keys(name), keys, event.text)
        return {self.renamed_keys.get(key, key): values.get(key, "") for key in keys}

    def read_reply(self, event: str, printed: str) -> Reply | None:
        """The decision that it takes from the output of a hook that exits with 0, if any."""
        output = parse_output(printed)
        if output is None or event not in self.events:
            return None
        for form in self.replies.get(event, ()):
            reply = form.read(output)
            if reply and self.heeds(event, output, form, reply):
                return reply
        return None

    def heeds(self, event: str, output: Object, form: ReplyForm, reply: Reply) -> bool:
        """False if something else in the output makes it drop a decision that has the right form."""
        return True

    def write_reply(self, event: str, reply: Reply) -> Object:
        """What a hook prints to give it this decision. It is a ValueError if there is no way to."""
        if event not in self.replies:
            raise ValueError(f"the agent takes no decision on {event}")
        return self.replies[event][0].write(event, reply)

    def stop_tool(self, verdict: str, reason: str) -> Object:
        """The reply that denies a tool call, or asks about it."""
        if verdict != "ask":
            return self.write_reply("PreToolUse", Reply("deny", reason))
        if self.can_ask:
            return self.write_reply("PreToolUse", Reply("ask", reason))
        how = "This agent cannot ask for approval here: ask the user to do it themselves, or to change the policy."
        return self.write_reply("PreToolUse", Reply("deny", f"{reason} {how}"))


def same_names(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


def reported_name(event: Event) -> str:
    """The event whose hooks are run."""
    return _REPORTED_AS.get(event.name, event.name)


def with_common_keys(payload: Object, renamed_keys: Mapping[str, str]) -> Object:
    """The payload with some of its values also under Claude Code's keys."""
    return payload | {key: payload[native] for key, native in renamed_keys.items() if native in payload}


def _renamed(tool_input: object, names: Mapping[str, str]) -> object:
    if not names or not is_object(tool_input):
        return tool_input
    return {names.get(key, key): value for key, value in tool_input.items()}


def _text_keys(event: str) -> tuple[str, ...]:
    return ("prompt",) if event == "UserPromptSubmit" else ("last_assistant_message", "message")


def _under_first_sent(keys: Iterable[str], sent: list[str], text: str) -> Object:
    """Where `first_text` will find it."""
    for key in keys:
        if key in sent:
            return {key: text}
    return {}
