"""Typed access to parsed JSON and YAML, which may hold anything anywhere."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, TypeGuard

Object = dict[str, "Any"]
KeyPath = tuple[str | int, ...]  # the keys and indexes that lead to a value


def is_object(value: object) -> TypeGuard[Object]:
    return isinstance(value, dict)


def is_array(value: object) -> TypeGuard[list[Any]]:
    return isinstance(value, list)


def as_object(value: object) -> Object:
    return value if is_object(value) else {}


def as_array(value: object) -> list[Any]:
    return value if is_array(value) else []


def one_or_many(value: object) -> list[Any]:
    """For a field that takes a list, or its one item alone."""
    return value if is_array(value) else [value]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def dig(value: Any, *key_path: str | int) -> Any:
    """The value at the end of the key path, or None."""
    for step in key_path:
        if isinstance(step, str):
            value = as_object(value).get(step)
        else:
            items = as_array(value)
            value = items[step] if step < len(items) else None
    return value


def migrated(fields: Object, written_in: int, migrations: Mapping[int, Callable[[Object], Object]]) -> Object:
    """A stored record as today's version has it. Each migration turns its version's fields into those of the next."""
    for version, migrate in sorted(migrations.items()):
        if version >= written_in:
            fields = migrate(fields)
    return fields


_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


def kind_name(kind: type) -> str:
    return _KINDS.get(kind, kind.__name__)


def kind_of(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else kind_name(type(value))


def has_kind(value: object, kind: type) -> bool:
    """As JSON sees it: `true` is not a number, and a whole number is one."""
    return type(value) is kind or (kind is float and type(value) is int)
