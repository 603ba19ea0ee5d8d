"""How a JSON file is laid out, so that new text looks as if its author had written it."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from functools import cached_property
from typing import Any

from ...common.text import newline_of
from ...common.values import is_array, is_object
from .scan import Member, Node, Scan


class Style:
    def __init__(self, scan: Scan) -> None:
        self.text = text = scan.text
        members = scan.root.members
        indented = re.search(r'\n([ \t]*)"', text)
        self.newline = newline_of(text)
        self.unit = indented[1].removeprefix(self.indent_at(scan.root.start)) if indented else "  "
        colons = [colon for member in members if re.fullmatch(r" ?: {0,2}", colon := self._colon_of(member))]
        self.colon = min(colons, key=len, default=": ")
        self.space = " " if self.colon.endswith(" ") else ""  # after a comma
        self.pad = " " if '{ "' in text else ""  # inside the braces of a one-line object
        self.ascii = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))

    def indent_at(self, position: int) -> str:
        start = self.text.rfind("\n", max(0, position - 1000), position) + 1
        if not start and position > 1000:  # searching all of a minified file each time would be quadratic
            start = self._line_starts[bisect_right(self._line_starts, position) - 1]
        line = self.text[start : min(position, start + 1000)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def is_one_line(self, node: Node) -> bool:
        return self.text.find("\n", node.start, node.end) < 0

    def key(self, key: str, siblings: list[Member]) -> str:
        """A key and its colon, padded if the values beside it stand in one column."""
        spelt = self.serialize(key, None)
        columns = {member.node.start - member.start for member in siblings}
        if len(columns) == 1 and len({member.key_end - member.start for member in siblings}) > 1:
            width = columns.pop()
            if len({self._colon_of(member).index(":") for member in siblings}) > 1:
                return f"{spelt.ljust(width - 2)}: "
            return f"{spelt}: ".ljust(width)
        return spelt + self.colon

    def serialize(self, value: Any, indent: str | None) -> str:
        """A value whose first line has that indent; with None, on one line."""
        deeper = None if indent is None else indent + self.unit
        if is_object(value) and value:
            items = [
                self.serialize(key, None) + self.colon + self.serialize(item, deeper) for key, item in value.items()
            ]
            opener, closer, pad = "{", "}", self.pad
        elif is_array(value) and value:
            items = [self.serialize(item, deeper) for item in value]
            opener, closer, pad = "[", "]", ""
        else:
            return json.dumps(value, ensure_ascii=self.ascii)
        if deeper is None:
            return opener + pad + f",{self.space}".join(items) + pad + closer
        return opener + ",".join(self.newline + deeper + item for item in items) + f"{self.newline}{indent}{closer}"

    def _colon_of(self, member: Member) -> str:
        return self.text[member.key_end : member.node.start]
