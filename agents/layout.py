"""The shape that all agents' hook tables share: events, then perhaps groups, then handlers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..common.values import KeyPath, Object, as_array, as_object, dig, has_kind, is_array, is_object, kind_name, kind_of
from .agent import Agent
from .settings import Flaw, RawEntry, Source

_HANDLER_KEYS = ("command", "type", "bash", "url", "prompt")


def is_handler(item: Any) -> bool:
    return is_object(item) and "hooks" not in item and any(key in item for key in _HANDLER_KEYS)


def entries(source: Source, value: Object) -> Iterator[RawEntry]:
    """Every handler that can be made out, whether or not the agent accepts its place."""
    for event, items in as_object(dig(value, *source.root)).items():
        for index, item in enumerate(as_array(items)):
            key_path = (*source.root, event, index)
            if is_handler(item):
                yield RawEntry(event, key_path, item, None)
            for position, handler in enumerate(as_array(dig(item, "hooks"))):
                if is_object(handler):
                    yield RawEntry(event, (*key_path, "hooks", position), handler, item)


def recased(agent: Agent, written: str) -> str | None:
    """The agent's event that differs from this one in case alone."""
    return next((native for native in agent.events.values() if native.lower() == written.lower()), None)


def flaws(agent: Agent, source: Source, value: Object) -> Iterator[Flaw]:
    yield from agent.flaws(source, value)
    table = dig(value, *source.root)
    if source.root and source.root[0] in value and not is_object(table):
        flaw = _wrong_type(source.root, "`hooks`", table, dict)
        flaw.effect = agent.effect(source, "", source.root, table)
        yield flaw
    for native, items in as_object(table).items():
        event = agent.event_named(native)
        if not event and not recased(agent, native):
            continue
        for flaw in _event_flaws(agent, (*source.root, native), items):
            if event:
                flaw.effect = agent.effect(source, event, flaw.key_path, dig(value, *flaw.key_path))
            yield flaw


def _event_flaws(agent: Agent, key_path: KeyPath, items: Any) -> Iterator[Flaw]:
    if not is_array(items):
        yield _wrong_type(key_path, f"`{key_path[-1]}`", items, list)
    for index, item in enumerate(as_array(items)):
        here = (*key_path, index)
        if not is_object(item):
            yield _wrong_type(here, f"an item of `{key_path[-1]}`", item, dict)
            continue
        if not has_kind(_given(agent, item).get("matcher", ""), str):
            yield _wrong_type((*here, "matcher"), "`matcher`", item["matcher"], str)
        if agent.shape == "grouped" and is_handler(item):
            yield Flaw("missing-group", here, "a handler stands without its group", 'wrap it in {"hooks": [...]}')
            yield from _handler_flaws(agent, here, {"type": "command"} | item)
        elif agent.shape == "flat" and "hooks" in item:
            yield Flaw(
                "bad-entry",
                here,
                "a group stands where a handler belongs",
                "list the handlers directly under the event",
            )
        elif "hooks" not in item and agent.shape == "grouped":
            yield Flaw("bad-entry", here, "a group has no `hooks`", "add its handlers, or remove it")
        elif "hooks" not in item:
            yield from _handler_flaws(agent, here, item)
        elif not is_array(item["hooks"]):
            yield _wrong_type((*here, "hooks"), "a group's `hooks`", item["hooks"], list)
        else:
            for position, handler in enumerate(item["hooks"]):
                yield from _handler_flaws(agent, (*here, "hooks", position), handler)


def _handler_flaws(agent: Agent, key_path: KeyPath, handler: Any) -> Iterator[Flaw]:
    if not is_object(handler):
        yield _wrong_type(key_path, "a handler", handler, dict)
        return
    kind = agent.handler_type(handler)
    if not isinstance(kind, str) or kind not in agent.handlers:
        problem = f"`{kind}` is not a type of handler here" if kind else "a handler has no `type`"
        yield Flaw("bad-entry", key_path, problem, f"use one of: {', '.join(agent.handlers)}")
        return
    fields = agent.handlers[kind]
    required = next(iter(fields))
    if not any(key in handler for key in (required, *(key for key in ("bash", "powershell", "exec") if key in fields))):
        yield Flaw("bad-entry", key_path, f"a handler has no `{required}`", "add it, or remove the handler")
    for key, item in _given(agent, handler).items():
        if key in fields and not has_kind(item, fields[key]):
            yield _wrong_type((*key_path, key), f"`{key}`", item, fields[key])
        elif key == "onFailure" and key in fields and str(item) not in ("continue", "block"):
            yield Flaw("bad-entry", (*key_path, key), f"`onFailure` is `{item}`", "use `continue` or `block`")
        elif key == agent.timeout_key and key in fields and (item < 0 or (item == 0 and fields[key] is float)):
            yield Flaw("bad-entry", (*key_path, key), f"`{key}` is {item}", "give it a value above 0")


def _given(agent: Agent, fields: Object) -> Object:
    return {key: item for key, item in fields.items() if item is not None or key not in agent.nullable}


def _wrong_type(key_path: KeyPath, what: str, value: Any, kind: type) -> Flaw:
    return Flaw("bad-entry", key_path, f"{what} is {kind_of(value)}", f"make it {kind_name(kind)}")
