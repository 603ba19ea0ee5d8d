"""What a policy and its rules consist of. docs/guard.md says what each key means.

A new kind of condition is a key of `Rule`, which the parser and the cache then know, and a test in `judge.py`.
"""

from __future__ import annotations

from ...common.values import Object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from ...common.errors import InvalidFile
    from ..workspace import Place

    Access = Literal["read", "copy", "write", "delete", "move", "chmod"]
    BuiltIn = Literal["unreadable", "fork-bomb"]

_ACCESSES: tuple[Access, ...] = ("read", "copy", "write", "delete", "move", "chmod")
_PLACES: tuple[Place, ...] = ("project", "temporary", "whole", "outside", "unknown")
_BUILT_INS: tuple[BuiltIn, ...] = ("unreadable", "fork-bomb")


class Key:
    """How a key may be written. As an attribute of a rule it reads as its value, or as None if it is left out."""

    def __init__(self, name: str, kind: type, is_condition: bool, choices: tuple[str, ...]) -> None:
        self.name = name
        self.kind = kind  # a list holds text
        self.is_condition = is_condition  # a rule needs one of these; the other keys only narrow them
        self.choices = choices  # for a list's items. Without any, they are patterns.

    def __get__(self, rule: Rule, owner: type) -> Any:
        return rule.written.get(self.name)


KEYS: dict[str, Key] = {}


def _key(name: str, kind: type, *, is_condition: bool = False, choices: tuple[str, ...] = ()) -> Any:
    KEYS[name] = Key(name, kind, is_condition, choices)
    return KEYS[name]


class Rule:
    """An empty list is not the same as none: with `paths: []`, no file fits."""

    id: str = _key("id", str)
    verdict: Literal["ask", "deny"] = _key("verdict", str)
    reason: str = _key("reason", str)
    enabled: bool | None = _key("enabled", bool)
    text: str | None = _key("text", str)
    recursive: bool | None = _key("recursive", bool)
    commands: list[str] | None = _key("commands", list, is_condition=True)
    paths: list[str] | None = _key("paths", list, is_condition=True)
    where: list[Place] | None = _key("where", list, is_condition=True, choices=_PLACES)
    hosts: list[str] | None = _key("hosts", list, is_condition=True)
    code_from: list[str] | None = _key("code_from", list, is_condition=True)
    tools: list[str] | None = _key("tools", list, is_condition=True)
    built_in: list[BuiltIn] | None = _key("built_in", list, is_condition=True, choices=_BUILT_INS)
    access: list[Access] | None = _key("access", list, choices=_ACCESSES)
    exceptions: list[str] | None = _key("except", list)

    def __init__(self, written: Object) -> None:
        self.written = written  # as the parser has checked it, and as the cache keeps it


class Policy:
    def __init__(
        self, *, rules: list[Rule], trusted_paths: list[str], keep_days: int | None, ignored: list[tuple[int, str]]
    ) -> None:
        self.rules = rules
        self.trusted_paths = trusted_paths
        self.keep_days = keep_days
        self.ignored = ignored  # what the project's file may not do, by line
        self.broken: InvalidFile | None = None  # the project's file, if it could not be read
