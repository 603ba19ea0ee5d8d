"""A JSON settings file."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ...common.errors import InvalidFile
from ...common.text import BOM, newline_of
from ...common.values import KeyPath, is_array, is_object, kind_of
from .document import Document
from .scan import JSON5_LIMIT, SPACE, Node, Scan, children, read_json5, same


class JsonDocument(Document):
    def __init__(self, path: Path, data: bytes | None) -> None:
        super().__init__(path, data)
        self.blank = not self.text.removeprefix(BOM).strip(SPACE)
        self.scan = scan = Scan(self.text + "{}" + newline_of(self.text) if self.blank else self.text, path)
        if not is_object(scan.value):
            problem = f"the file holds {kind_of(scan.value)}, not an object"
            raise InvalidFile(path, problem, self.line(()), hint="settings stand between { and }")
        self.value = scan.value
        self._originals: dict[int, Any] = {}
        self._alive: list[Any] = []  # so that no id is used twice
        for quirk, spans in (("comment", scan.comments), ("trailing comma", scan.trailing_commas)):
            if spans:
                self.quirks[quirk] = self._line_at(spans[0][0])
        if self.codec != "utf-8":
            self.quirks["UTF-16"] = 1
        elif self.text.startswith(BOM):
            self.quirks["BOM"] = 1
        if scan.has_duplicates:
            self.duplicates = list(_duplicates(scan.root, ()))

    def line(self, key_path: KeyPath) -> int:
        return self._line_at(self._find(key_path)[1])

    def padding(self, key_path: KeyPath) -> str:
        node = self._find(key_path)[0]
        inside = self.scan.text[node.start + 1 : node.end - 1]
        return "" if inside.strip(SPACE) else inside

    def comments(self) -> list[str]:
        return [self.scan.text[start:end].rstrip() for start, end in self.scan.comments]

    def begin_edit(self) -> None:
        level = [] if self._alive else [self.value]
        while level:
            self._alive += level
            self._originals |= {id(container): container.copy() for container in level}
            level = [child for parent in level for child in children(parent) if type(child) in (dict, list)]

    def render(self) -> bytes | None:
        if same(self.value, self.scan.root.value):
            return self.data
        from .splice import Splicer

        text = Splicer(self.scan, self._originals, self.paddings).text_of(self.value)
        try:
            result = Scan(text, self.path)
            data = text.encode(self.codec)
        except (InvalidFile, UnicodeError):
            raise self.unsafe_edit() from None
        second_opinion = not result.is_strict and len(text) <= JSON5_LIMIT and read_json5(text)
        if result.value != self.value or (second_opinion and _normal(second_opinion) != self.value):
            raise self.unsafe_edit()
        return data

    def _find(self, key_path: KeyPath) -> tuple[Node, int]:
        node = self.scan.root
        start = node.start
        for step in key_path:
            if (member := node.steps.get(step)) is None:
                break
            node, start = member.node, member.start
        return node, start

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.scan.text)]

    def _line_at(self, position: int) -> int:
        return bisect_left(self._newlines, position) + 1


def made_strict(path: Path, data: bytes) -> bytes:
    """The same settings as plain UTF-8 JSON: no BOM, comments or trailing commas."""
    scan = JsonDocument(path, data).scan  # a blank file reads as {}
    text, done = scan.text, 0
    pieces: list[str] = []
    for start, end in sorted(scan.comments + scan.trailing_commas):
        before = text[done:start].rstrip(" \t")
        if before.endswith("\n") and text[end : end + 1] in "\r\n":  # it had the line to itself
            before = before[:-1].removesuffix("\r")
        pieces.append(before)
        done = end
    return ("".join(pieces) + text[done:]).removeprefix(BOM).encode()


def _normal(value: Any) -> Any:
    """json5 leaves the two halves of an escaped emoji apart; a trip through `json` joins them."""
    return json.loads(json.dumps(value))


def _duplicates(node: Node, key_path: KeyPath) -> Iterator[KeyPath]:
    if is_object(node.value):
        yield from dict.fromkeys((*key_path, m.key) for m in node.members if node.steps[m.key] is not m)
    for step, member in node.steps.items():
        if is_object(member.node.value) or is_array(member.node.value):
            yield from _duplicates(member.node, (*key_path, step))
