"""Holds a file's table of events against its agent's format."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..common.values import KeyPath, Object, as_array, as_object, dig, has_kind, is_array, is_object, kind_name, kind_of
from .agent import Agent
from .format import Flaw, HookFormat, is_handler
from .locations import Source


def table_flaws(agent: Agent, source: Source, value: Object) -> Iterator[Flaw]:
    yield from agent.format.flaws(source, value)
    table = dig(value, *source.root)
    if source.root and source.root[0] in value and not is_object(table):
        flaw = _wrong_type(source.root, "`hooks`", table, dict)
        flaw.effect = agent.format.effect(source, "", source.root, table)
        yield flaw
    for native, items in as_object(table).items():
        event = agent.protocol.event_named(native)
        if not event and not agent.protocol.recased(native):
            continue
        for flaw in _event_flaws(agent.format, (*source.root, native), items):
            if event:
                flaw.effect = agent.format.effect(source, event, flaw.key_path, dig(value, *flaw.key_path))
            yield flaw


def _event_flaws(format: HookFormat, key_path: KeyPath, items: Any) -> Iterator[Flaw]:
    if not is_array(items):
        yield _wrong_type(key_path, f"`{key_path[-1]}`", items, list)
    for index, item in enumerate(as_array(items)):
        if is_object(item):
            yield from _item_flaws(format, (*key_path, index), item)
        else:
            yield _wrong_type((*key_path, index), f"an item of `{key_path[-1]}`", item, dict)


def _item_flaws(format: HookFormat, key_path: KeyPath, item: Object) -> Iterator[Flaw]:
    """An item of an event is a group or a handler."""
    if not has_kind(_given(format, item).get("matcher", ""), str):
        yield _wrong_type((*key_path, "matcher"), "`matcher`", item["matcher"], str)
    if "hooks" in item:
        yield from _group_flaws(format, key_path, item["hooks"])
    elif format.shape != "grouped":
        yield from _handler_flaws(format, key_path, item)
    elif is_handler(item):
        yield Flaw("missing-group", key_path, "a handler stands without its group", 'wrap it in {"hooks": [...]}')
        yield from _handler_flaws(format, key_path, {"type": "command"} | item)
    else:
        yield Flaw("bad-entry", key_path, "a group has no `hooks`", "add its handlers, or remove it")


def _group_flaws(format: HookFormat, key_path: KeyPath, handlers: Any) -> Iterator[Flaw]:
    if format.shape == "flat":
        hint = "list the handlers directly under the event"
        yield Flaw("bad-entry", key_path, "a group stands where a handler belongs", hint)
    elif not is_array(handlers):
        yield _wrong_type((*key_path, "hooks"), "a group's `hooks`", handlers, list)
    else:
        for position, handler in enumerate(handlers):
            yield from _handler_flaws(format, (*key_path, "hooks", position), handler)


def _handler_flaws(format: HookFormat, key_path: KeyPath, handler: Any) -> Iterator[Flaw]:
    if not is_object(handler):
        yield _wrong_type(key_path, "a handler", handler, dict)
        return
    kind = format.handler_type(handler)
    if not isinstance(kind, str) or kind not in format.handlers:
        problem = f"`{kind}` is not a type of handler here" if kind else "a handler has no `type`"
        yield Flaw("bad-entry", key_path, problem, f"use one of: {', '.join(format.handlers)}")
        return
    fields = format.handlers[kind]
    required = next(iter(fields))
    stand_ins = fields.keys() & {"bash", "powershell", "exec"}
    if required not in handler and stand_ins.isdisjoint(handler):
        yield Flaw("bad-entry", key_path, f"a handler has no `{required}`", "add it, or remove the handler")
    for key, item in _given(format, handler).items():
        if key in fields:
            yield from _field_flaws(format, (*key_path, key), item, fields[key])


def _field_flaws(format: HookFormat, key_path: KeyPath, value: Any, kind: type) -> Iterator[Flaw]:
    key = key_path[-1]
    if not has_kind(value, kind):
        yield _wrong_type(key_path, f"`{key}`", value, kind)
    elif key == "onFailure" and str(value) not in ("continue", "block"):
        yield Flaw("bad-entry", key_path, f"`onFailure` is `{value}`", "use `continue` or `block`")
    elif key == format.timeout_key and (value < 0 or (value == 0 and kind is float)):
        yield Flaw("bad-entry", key_path, f"`{key}` is {value}", "give it a value above 0")


def _given(format: HookFormat, fields: Object) -> Object:
    return {key: item for key, item in fields.items() if item is not None or key not in format.nullable}


def _wrong_type(key_path: KeyPath, what: str, value: Any, kind: type) -> Flaw:
    return Flaw("bad-entry", key_path, f"{what} is {kind_of(value)}", f"make it {kind_name(kind)}")
