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
from .scan import SPACE, Node, Scan, containers_in, read_json5, same


class JsonDocument(Document):
    def __init__(self, path: Path, data: bytes | None) -> None:
        super().__init__(path, data)
        self.blank = not self.text.removeprefix(BOM).strip(SPACE)
        self.scan = Scan(self.text + "{}" + newline_of(self.text) if self.blank else self.text, path)
        if not is_object(self.scan.value):
            problem = f"the file holds {kind_of(self.scan.value)}, not an object"
            raise InvalidFile(path, problem, self.line(()), hint="settings stand between { and }")
        self.value = self.scan.value
        self._originals: dict[int, Any] = {}  # a shallow copy of each container as it was read, by its id
        self._containers: list[Any] = []  # kept alive, so that no id is used twice
        self._note_quirks()
        if self.scan.has_duplicates:
            self.duplicates = list(_duplicates(self.scan.root, ()))

    def _note_quirks(self) -> None:
        if self.scan.comments:
            start, _ = self.scan.comments[0]
            self.quirks["comment"] = self._line_at(start)
        if self.scan.trailing_commas:
            start, _ = self.scan.trailing_commas[0]
            self.quirks["trailing comma"] = self._line_at(start)
        if self.codec != "utf-8":
            self.quirks["UTF-16"] = 1
        elif self.text.startswith(BOM):
            self.quirks["BOM"] = 1

    def line(self, key_path: KeyPath) -> int:
        _, start = self._find(key_path)
        return self._line_at(start)

    def padding(self, key_path: KeyPath) -> str:
        node, _ = self._find(key_path)
        inside = self.scan.text[node.start + 1 : node.end - 1]
        return "" if inside.strip(SPACE) else inside

    def comments(self) -> list[str]:
        return [self.scan.text[start:end].rstrip() for start, end in self.scan.comments]

    def begin_edit(self) -> None:
        if self._containers:
            return
        level = [self.value]
        while level:
            self._containers += level
            self._originals |= {id(container): container.copy() for container in level}
            level = containers_in(level)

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
        if result.value != self.value or self._json5_disagrees(result):
            raise self.unsafe_edit()
        return data

    def _json5_disagrees(self, result: Scan) -> bool:
        """Comments are skipped by our own patterns, so a text that has any is also shown to another parser."""
        if result.is_strict:
            return False
        value = read_json5(result.text)
        # json5 leaves the two halves of an escaped emoji apart. A trip through `json` joins them.
        return bool(value) and json.loads(json.dumps(value)) != self.value

    def _find(self, key_path: KeyPath) -> tuple[Node, int]:
        """A value, or the nearest that holds it, and where it starts with its key."""
        node = self.scan.root
        start = node.start
        for step in key_path:
            if (member := node.steps.get(step)) is None:
                break
            node = member.node
            start = member.start
        return node, start

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.scan.text)]

    def _line_at(self, position: int) -> int:
        return bisect_left(self._newlines, position) + 1


def made_strict(path: Path, data: bytes) -> bytes:
    """The same settings as plain UTF-8 JSON: no BOM, comments or trailing commas."""
    scan = JsonDocument(path, data).scan  # a blank file reads as {}
    text = scan.text
    pieces: list[str] = []
    done = 0
    for start, end in sorted(scan.comments + scan.trailing_commas):
        before = text[done:start].rstrip(" \t")
        if before.endswith("\n") and text[end : end + 1] in "\r\n":  # it had the line to itself
            before = before[:-1].removesuffix("\r")
        pieces.append(before)
        done = end
    return ("".join(pieces) + text[done:]).removeprefix(BOM).encode()


def _duplicates(node: Node, key_path: KeyPath) -> Iterator[KeyPath]:
    if is_object(node.value):
        shadowed = [member.key for member in node.members if node.steps[member.key] is not member]
        for key in dict.fromkeys(shadowed):
            yield (*key_path, key)
    for step, member in node.steps.items():
        if is_object(member.node.value) or is_array(member.node.value):
            yield from _duplicates(member.node, (*key_path, step))
