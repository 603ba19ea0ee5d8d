"""A TOML settings file. These are only ever read."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ...common.errors import InvalidFile, Refusal
from ...common.text import BOM
from ...common.values import KeyPath
from .document import Document

_KEY = r""""[^"]*"|'[^']*'|[\w-]+"""
_HEADER_OR_ASSIGNMENT = r"""[ \t]*+(?P<brackets>\[{0,2})(?P<keys>(?:"[^"\n]*+"|'[^'\n]*+'|[\w. -]|(?!))++)[\]=]"""
_STRING = (
    r'"""(?:[^"\\]++|\\.|"(?!"")|(?!))*+"{3,5}'
    r"|'''.*?'{3,5}"
    r'|"(?:[^"\\]++|\\.|(?!))*+"'
    r"|'[^']*+'"
)
# Strings and comments are tokens so that the brackets and line ends in them are not.
_TOKEN = rf"(?s){_STRING}|#[^\n]*+|[\[\]{{}}\n]"


class TomlDocument(Document):
    def __init__(self, path: Path, data: bytes | None) -> None:
        super().__init__(path, data)
        try:
            self.value = tomllib.loads(self.text.removeprefix(BOM))
        except (ValueError, RecursionError) as error:
            problem, _, position = str(error).partition(" (at ")
            numbers = [int(number) for number in re.findall(r"\d+", position)]
            raise InvalidFile(path, f"not valid TOML: {problem}", *numbers[:2], hint="mend it there") from None

    def line(self, key_path: KeyPath) -> int:
        while key_path and key_path not in self._lines:
            key_path = key_path[:-1]
        return self._lines.get(key_path, 1)

    def begin_edit(self) -> None:
        raise self._read_only()

    def render(self) -> bytes | None:
        raise self._read_only()

    def _read_only(self) -> Refusal:
        return Refusal(f"{self.path} is TOML, which hookwright only reads", "make the change by hand")

    @cached_property
    def _lines(self) -> dict[KeyPath, int]:
        """tomllib keeps no positions, so table headers and keys are found by their looks."""
        lines: dict[KeyPath, int] = {}
        last_index: dict[KeyPath, int] = {}  # of each array of tables
        keys_in = re.compile(_KEY).findall
        table: KeyPath = ()
        for number, statement in _statements(self.text.removeprefix(BOM)):
            brackets = statement["brackets"]
            keys: list[str] = keys_in(statement["keys"])
            key_path = () if brackets else table
            for depth, key in enumerate(keys, 1):
                key_path = (*key_path, key.strip("\"'"))
                lines.setdefault(key_path, number)
                if brackets == "[[" and depth == len(keys):
                    last_index[key_path] = last_index.get(key_path, -1) + 1
                if key_path in last_index:
                    key_path = (*key_path, last_index[key_path])
                    lines.setdefault(key_path, number)
            if brackets:
                table = key_path
        return lines


def _statements(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each table header and assignment, with its line. A line within a string or a list may only look like one."""
    statement_at = re.compile(_HEADER_OR_ASSIGNMENT).match
    if first := statement_at(text):
        yield 1, first
    number = 1
    open_brackets = 0
    for match in re.finditer(_TOKEN, text):
        token = match[0]
        number += token.count("\n")
        if token == "\n":
            if open_brackets == 0 and (statement := statement_at(text, match.end())):
                yield number, statement
        elif token in ("[", "{"):
            open_brackets += 1
        elif token in ("]", "}"):
            open_brackets -= 1
