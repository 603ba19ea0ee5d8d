"""What an agent and a hook say to each other, in words that are the same for every agent."""

from __future__ import annotations

from ..common.values import Object, as_object, as_text, dig, is_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from .terms import Decision

# What an event's detail means. The journal keeps it in the agent's words, so these are the words of all agents.
WAITING_NOTIFICATIONS = {
    "permission_prompt": "approval",
    "ToolPermission": "approval",
    "elicitation_dialog": "question",
}
IDLE_NOTIFICATION = "idle_prompt"
REFUSAL_INTERRUPT = "permission_denied"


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
            return Reply(self.words[word], first_text(fields, self.reason_keys))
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


def parse_output(printed: str) -> Object | None:
    """None unless all of it is one JSON object."""
    from ..common.quickjson import loads

    try:
        output = loads(printed.encode(errors="replace"), allow_inf_nan=False)
    except ValueError:
        return None
    return output if is_object(output) else None


def names_event(output: Object, event: str) -> bool:
    """Whether the part of a reply that is specific to an event, if there is one, says that it is for this one."""
    return "hookSpecificOutput" not in output or dig(output, "hookSpecificOutput", "hookEventName") == event


def first_text(fields: Object, keys: Iterable[str]) -> str:
    for key in keys:
        if text := as_text(fields.get(key)):
            return text
    return ""
