"""How hooks are written in an agent's files: events, then perhaps groups, then handlers."""

from __future__ import annotations

from ..common.values import KeyPath, Object, as_array, as_object, as_text, dig, is_object
from .protocol import TOOL_EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Literal

    from .locations import Source
    from .terms import Effect, FlawCode, Quirk, Shape

# Claude Code's types of handler and their fields. Packs are written in these terms.
_ANY_HANDLER: dict[str, type] = {"timeout": float, "if": str, "statusMessage": str, "once": bool}
PACK_HANDLERS: dict[str, dict[str, type]] = {
    "command": {
        "command": str,
        "args": list,
        "shell": str,
        "async": bool,
        "asyncRewake": bool,
        "rewakeMessage": str,
        "rewakeSummary": str,
        "onFailure": str,
        **_ANY_HANDLER,
    },
    "http": {"url": str, "headers": dict, "allowedEnvVars": list, "onFailure": str, **_ANY_HANDLER},
    "prompt": {"prompt": str, "model": str, "continueOnBlock": bool, **_ANY_HANDLER},
    "agent": {"prompt": str, "model": str, **_ANY_HANDLER},
    "mcp_tool": {"server": str, "tool": str, "input": dict, **_ANY_HANDLER},
}

_HANDLER_KEYS = ("command", "type", "bash", "url", "prompt")  # by which a handler is told from a group
_TARGET_KEYS = ("exec", "powershell", "url", "prompt", "tool")  # what a handler without a command turns to
_EFFECT_KEYS = (*_TARGET_KEYS, "args", "if", "async", "server", "input", "cwd", "env")


class RawEntry:
    """One handler in a file, with the objects that hold it."""

    def __init__(self, event: str, key_path: KeyPath, handler: Object, group: Object | None) -> None:
        self.event = event  # as written
        self.key_path = key_path
        self.handler = handler
        self.group = group

    @property
    def matcher(self) -> Any:
        return (self.handler if self.group is None else self.group).get("matcher")

    @property
    def command(self) -> str:
        return as_text(self.handler.get("command")) or as_text(self.handler.get("bash"))

    @property
    def command_key(self) -> str:
        return "command" if self.handler.get("command") == self.command else "bash"

    @property
    def action(self) -> str:
        """Its command, or else its URL, prompt or tool."""
        texts = [self.command, *(as_text(self.handler.get(key)) for key in _TARGET_KEYS)]
        return next(filter(None, texts), "")


def is_handler(item: Any) -> bool:
    return is_object(item) and "hooks" not in item and any(key in item for key in _HANDLER_KEYS)


def entries_in(source: Source, value: Object) -> Iterator[RawEntry]:
    """Every handler that can be made out, whether or not the agent accepts its place."""
    for event, items in as_object(dig(value, *source.root)).items():
        for index, item in enumerate(as_array(items)):
            key_path = (*source.root, event, index)
            if is_handler(item):
                yield RawEntry(event, key_path, item, group=None)
            for position, handler in enumerate(as_array(dig(item, "hooks"))):
                if is_object(handler):
                    yield RawEntry(event, (*key_path, "hooks", position), handler, group=item)


def effect_of(event: str, matcher: object, handler: Object, command: str) -> str:
    """Equal for two hooks that do the same, whoever wrote them and whatever their timeouts."""
    fields = [handler.get(key) or None for key in _EFFECT_KEYS]
    return repr((event, "" if matcher in (None, "*") else matcher, command.strip(), fields))


class Flaw:
    """Something in a file that its agent does not accept."""

    def __init__(
        self, code: FlawCode, key_path: KeyPath, problem: str, hint: str, effect: Effect = "entry", line: int = 0
    ) -> None:
        self.code: FlawCode = code
        self.key_path = key_path
        self.problem = problem
        self.hint = hint
        self.effect: Effect = effect
        self.line = line  # for flaws in the text, which no key path leads to


class HookFormat:
    shape: Shape = "grouped"
    # For each type of handler, its fields. The first is required.
    handlers: dict[str, dict[str, type]] = {"command": {"command": str, "timeout": float}}
    nullable: tuple[str, ...] = ()  # fields for which null is as good as leaving them out
    typed = True  # whether a handler has to name its type
    timeout_key = "timeout"
    ticks_per_second = 1
    extra_keys: tuple[str, ...] = ()  # may stand among the events

    matcher_events: tuple[str, ...] = TOOL_EVENTS  # where a matcher is compared with anything
    matcher_syntax: Literal["regex", "names"] = "regex"  # with "names", plain names are exact
    regex_flavour: Literal["javascript", "re2"] = "javascript"  # re2 has no look-around
    match_all: tuple[str, ...] = ("", "*")
    bad_regex: Effect = "entry"

    tolerates: tuple[Quirk, ...] = ()
    broken_file: Effect = "file"
    rejects_duplicate_keys = False

    def handler(self, fields: Object, pack: str) -> Object:
        """A pack's handler as this agent wants it, without the fields that it does not know."""
        known = self.handlers[fields["type"]]
        handler = {key: value for key, value in fields.items() if key in known or (key == "type" and self.typed)}
        if "timeout" in fields:
            handler.pop("timeout", None)
            handler[self.timeout_key] = self._ticks(fields["timeout"], whole=known[self.timeout_key] is int)
        return handler

    def _ticks(self, seconds: float, whole: bool) -> float:
        ticks = seconds * self.ticks_per_second
        if ticks == int(ticks):
            return int(ticks)
        return int(ticks) + 1 if whole else ticks

    def handler_type(self, handler: Object) -> object:
        return handler.get("type") if self.typed else "command"

    def seconds(self, handler: Object) -> float | None:
        """A handler's timeout."""
        ticks = handler.get(self.timeout_key, handler.get("timeout"))
        if isinstance(ticks, int | float) and ticks < 1e15:  # JSON has numbers that are too large to divide
            return ticks / self.ticks_per_second
        return None

    def tolerated(self, source: Source) -> tuple[Quirk, ...]:
        return self.tolerates

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        """What it rejects, besides what validation.py finds for every agent."""
        return iter(())

    def effect(self, source: Source, event: str, key_path: KeyPath, culprit: object) -> Effect:
        """What a wrongly shaped value does to its file. Without an event, it is `hooks` itself."""
        return "entry"
