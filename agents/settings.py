"""The terms in which an agent's settings are described.

These are plain classes because the guard loads them with each agent's module, and cannot afford `dataclasses`.
"""

from __future__ import annotations

from ..common.values import KeyPath, Object, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from pathlib import Path
    from typing import Any, Literal

    Read = Callable[[Path], Object]  # a JSON or TOML file's content; empty if it is missing or broken
    Effect = Literal["entry", "file", "start"]  # is skipped; is ignored as a whole; keeps the agent from starting
    Shape = Literal["grouped", "flat", "either"]

SCOPES = ("user", "project", "local")


class Source:
    """A file that an agent takes hooks from."""

    def __init__(
        self,
        path: Path,
        scope: str,  # one of SCOPES, or "managed", "plugin" or "state"
        syntax: Literal["json", "toml", "script"] = "json",
        root: tuple[str, ...] = ("hooks",),  # the keys that lead to the table of events
        skeleton: Object | None = None,  # what a new file holds besides
        variables: Mapping[str, str] | None = None,  # set for this file's hooks
        lender: str = "",  # the agent that the file belongs to, if it is another's
    ) -> None:
        self.path = path
        self.scope = scope
        self.syntax = syntax
        self.root = root
        self.skeleton = skeleton or {}
        self.variables = variables or {}
        self.lender = lender

    @property
    def editable(self) -> bool:
        return self.scope in SCOPES and self.syntax != "toml"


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


class Flaw:
    """Something in a file that its agent does not accept."""

    def __init__(
        self, code: str, key_path: KeyPath, problem: str, hint: str, effect: Effect = "entry", line: int = 0
    ) -> None:
        self.code = code
        self.key_path = key_path
        self.problem = problem
        self.hint = hint
        self.effect: Effect = effect
        self.line = line  # for flaws in the text, which no key path leads to


class Blocker:
    """A setting that keeps hooks from running."""

    def __init__(
        self,
        path: Path | None,  # None for an environment variable
        key_path: KeyPath,
        problem: str,
        hint: str,
        scopes: tuple[str, ...] = (*SCOPES, "plugin", "state"),
        only: Callable[[Source, RawEntry], bool] | None = None,
        level: str = "error",
    ) -> None:
        self.path = path
        self.key_path = key_path
        self.problem = problem
        self.hint = hint
        self.scopes = scopes
        self.only = only
        self.level = level

    def silences(self, source: Source, entry: RawEntry) -> bool:
        return source.scope in self.scopes and (self.only is None or self.only(source, entry))
