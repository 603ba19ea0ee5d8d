"""What an agent and a hook say to each other: an event goes in, and perhaps a reply comes out.

Claude Code's names for events, tools and keys are the common language. An agent's tables say where it differs, and each
table serves both for reading and for writing.
"""

from __future__ import annotations

from ..common.quickjson import loads
from ..common.values import Object, as_array, as_object, as_text, dig, is_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from .terms import Decision

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")

# What an event's detail means. The journal keeps it in the agent's words, so these are the words of all agents.
WAITING_NOTIFICATIONS = {
    "permission_prompt": "approval",
    "ToolPermission": "approval",
    "elicitation_dialog": "question",
}
IDLE_NOTIFICATION = "idle_prompt"
REFUSAL_INTERRUPT = "permission_denied"

# Our own events, for what an agent reports under a name that would mislead, and that name.
_REPORTED_AS = {"PermissionCheck": "PermissionRequest", "TurnContinued": "UserPromptSubmit"}
_DETAIL_KEYS = ("notification_type", "error", "reason", "source")


class Event:
    """Something that happens in a session, whichever agent runs it."""

    def __init__(
        self,
        name: str,
        *,
        session: str = "",
        cwd: str = "",
        tool: str = "",
        tool_input: object = None,
        call_id: str = "",
        subagent: str = "",
        detail: str = "",
        text: str = "",
        background: int = 0,
    ) -> None:
        self.name = name
        self.session = session
        self.cwd = cwd
        self.tool = tool
        self.tool_input = tool_input
        self.call_id = call_id
        self.subagent = subagent
        self.detail = detail  # a notification's type, an error, or why a session starts or ends
        self.text = text  # the user's prompt, the model's last message, or a notification's
        self.background = background  # how many tasks still run

    def __eq__(self, other: object) -> bool:
        """An event is the same whether or not it was received."""
        return isinstance(other, Event) and self._fields() == other._fields()

    def __repr__(self) -> str:
        return f"Event{self._fields()}"

    def _fields(self) -> tuple[object, ...]:
        call = (self.tool, self.tool_input, self.call_id)
        return (self.name, self.session, self.cwd, *call, self.subagent, self.detail, self.text, self.background)


class ReceivedEvent(Event):
    """An event that was read from a payload. It also has the tool call in the agent's own words."""

    native_tool: str
    native_input: object
    asks_user: bool  # the tool puts a question to the user


class Reply:
    """What a hook decides."""

    def __init__(self, decision: Decision, reason: str = "") -> None:
        self.decision: Decision = decision
        self.reason = reason

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reply) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"Reply({self.decision!r}, {self.reason!r})"


class ReplyForm:
    """One way to put a decision into JSON."""

    def __init__(
        self,
        key: str,
        words: Mapping[str | bool, Decision],  # each value that the key takes, and what it means
        *,
        reason_keys: tuple[str, ...] = ("reason",),
        within: tuple[str, ...] = (),  # the keys that lead to the object which holds these
    ) -> None:
        self.key = key
        self.words = words
        self.reason_keys = reason_keys
        self.within = within

    def read(self, output: Object) -> Reply | None:
        fields = as_object(dig(output, *self.within))
        word = fields.get(self.key)
        if isinstance(word, str | bool) and word in self.words:
            return Reply(self.words[word], _first_text(fields, self.reason_keys))
        return None

    def write(self, event: str, reply: Reply) -> Object:
        words = [word for word, decision in self.words.items() if decision == reply.decision]
        if not words:
            raise ValueError(f"the agent takes no `{reply.decision}` on {event}")
        output: Object = {self.key: words[0]}
        if reply.reason:
            output |= dict.fromkeys(self.reason_keys, reply.reason)
        for key in reversed(self.within):
            if key == "hookSpecificOutput":
                output = {"hookEventName": event, **output}
            output = {key: output}
        return output


def same_words(*decisions: Decision) -> dict[str | bool, Decision]:
    return {decision: decision for decision in decisions}


def permission_form(*decisions: Decision, within: tuple[str, ...] = ("hookSpecificOutput",)) -> ReplyForm:
    """Claude Code's answer to PreToolUse. Most agents take it, though not with every decision."""
    return ReplyForm(
        "permissionDecision", same_words(*decisions), reason_keys=("permissionDecisionReason",), within=within
    )


BLOCK_FORM = ReplyForm("decision", same_words("block"))
BLOCK_TOOL_FORM = ReplyForm("decision", {"block": "deny"})
REQUEST_FORM = ReplyForm(
    "behavior", same_words("allow", "deny"), reason_keys=("message",), within=("hookSpecificOutput", "decision")
)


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
    placeholders: Object = {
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
            detail=_first_text(fields, _DETAIL_KEYS),
            text=_first_text(fields, _text_keys(name)),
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
        values = self.placeholders | {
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


def parse_output(printed: str) -> Object | None:
    """None unless all of it is one JSON object."""
    try:
        output = loads(printed.encode(errors="replace"), allow_inf_nan=False)
    except ValueError:
        return None
    return output if is_object(output) else None


def names_event(output: Object, event: str) -> bool:
    """Whether the part of a reply that is specific to an event, if there is one, says that it is for this one."""
    return "hookSpecificOutput" not in output or dig(output, "hookSpecificOutput", "hookEventName") == event


def _renamed(tool_input: object, names: Mapping[str, str]) -> object:
    if not names or not is_object(tool_input):
        return tool_input
    return {names.get(key, key): value for key, value in tool_input.items()}


def _text_keys(event: str) -> tuple[str, ...]:
    return ("prompt",) if event == "UserPromptSubmit" else ("last_assistant_message", "message")


def _first_text(fields: Object, keys: Iterable[str]) -> str:
    for key in keys:
        if text := as_text(fields.get(key)):
            return text
    return ""


def _under_first_sent(keys: Iterable[str], sent: list[str], text: str) -> Object:
    """Where `_first_text` will find it."""
    for key in keys:
        if key in sent:
            return {key: text}
    return {}
