"""How an agent talks to a hook. The defaults are Claude Code's, which the others imitate."""

from __future__ import annotations

from ..common.values import Object, as_array, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")


def same_names(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


class Event:
    """One payload, under the names that the rest of hookwright uses."""

    def __init__(self, event: str, payload: Object) -> None:
        def text(*keys: str) -> str:
            return next((found for key in keys if (found := as_text(payload.get(key)))), "")

        self.event = event
        self.session = text("session_id")
        self.cwd = text("cwd")
        self.tool = text("tool_name")
        self.input: object = payload.get("tool_input")
        self.id = text("tool_use_id")
        self.asks_user = False  # the tool puts a question to the user
        self.subagent = text("agent_id")
        self.detail = text("notification_type", "error", "reason", "source")
        self.text = text("prompt") if event == "UserPromptSubmit" else text("last_assistant_message", "message")
        self.background = len(as_array(payload.get("background_tasks")))


class Protocol:
    # Claude Code's name for each event and tool, and what this agent calls it.
    events: dict[str, str]
    tools: dict[str, str] = {}  # several are separated by |
    other_tools: dict[str, str] = {}  # those that no matcher is translated to, and the kind of each

    # An MCP tool's name is the prefix, the server, the separator and the tool. Without a separator it has no server.
    mcp_prefix = "mcp__"
    mcp_separator = "__"

    question_tools: tuple[str, ...] = ("AskUserQuestion", "ask_user", "ask_user_question", "request_user_input")
    can_ask = True  # whether a hook can make it ask the user
    blocking_exits = range(2, 3)  # a hook that exits with one of these blocks the tool

    @property
    def fails_closed(self) -> bool:
        """Whether a hook blocks the tool when the shell cannot find its program."""
        return 127 in self.blocking_exits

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

    def mcp_readings(self, native: str) -> list[tuple[str, str]]:
        """Each server and tool that a name can stand for: either may hold the separator itself."""
        if not native.startswith(self.mcp_prefix):
            return []
        name, separator = native.removeprefix(self.mcp_prefix), self.mcp_separator
        if not separator:
            return [("", name)]
        parts = name.split(separator, 20)
        return [(separator.join(parts[:cut]), separator.join(parts[cut:])) for cut in range(1, len(parts))]

    def read(self, event: str, payload: Object) -> Event:
        call = Event(event, payload)
        call.asks_user = call.tool in self.question_tools
        return call

    def is_own_call(self, payload: Object) -> bool:
        """False if the payload may come from another agent that loads this one's settings."""
        return True

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        """Whether this agent sent a payload to a hook that it found in another's settings."""
        return False

    def stop_tool(self, verdict: str, reason: str) -> Object:
        """The reply that denies a tool call, or asks about it."""
        if verdict == "ask" and not self.can_ask:
            how = "This agent cannot ask for approval here: ask the user to do it themselves, or to change the policy."
            return self.decision("deny", f"{reason} {how}")
        return self.decision(verdict, reason)

    def decision(self, verdict: str, reason: str) -> Object:
        fields = {"permissionDecision": verdict, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

    def answer_request(self, allow: bool) -> Object:
        """The reply that passes a person's answer to a PermissionRequest on."""
        refusal = {"behavior": "deny", "message": "The user denied this request."}
        decision = {"behavior": "allow"} if allow else refusal
        return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def renamed(payload: Object, **names: str) -> Object:
    """The payload with some of its values also under Claude Code's keys."""
    return payload | {ours: payload[theirs] for ours, theirs in names.items() if theirs in payload}
