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

_LONG_LINE = 1000  # characters


class Style:
    def __init__(self, scan: Scan) -> None:
        self.text = scan.text
        self.newline = newline_of(self.text)
        self.unit = self._indent_unit(scan.root)
        self.colon = self._usual_colon(scan.root)
        self.after_comma = " " if self.colon.endswith(" ") else ""
        self.inside_braces = " " if '{ "' in self.text else ""  # of an object on one line
        self.only_ascii = self.text.isascii() and bool(re.search(r"\\u(?!00[0-7])", self.text))

    def _indent_unit(self, root: Node) -> str:
        first_key = re.search(r'\n([ \t]*)"', self.text)
        return first_key[1].removeprefix(self.indent_at(root.start)) if first_key else "  "

    def _usual_colon(self, root: Node) -> str:
        """The shortest, since the others may be padded to line their values up."""
        colons = [self._colon_of(member) for member in root.members]
        simple = [colon for colon in colons if re.fullmatch(r" ?: {0,2}", colon)]
        return min(simple, key=len, default=": ")

    def indent_at(self, position: int) -> str:
        """The indent of the line that holds this position."""
        start = self.text.rfind("\n", max(0, position - _LONG_LINE), position) + 1
        if start == 0 and position > _LONG_LINE:  # searching all of a minified file each time would be quadratic
            start = self._line_starts[bisect_right(self._line_starts, position) - 1]
        line = self.text[start : min(position, start + _LONG_LINE)]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def is_one_line(self, node: Node) -> bool:
        return self.text.find("\n", node.start, node.end) < 0

    def key(self, key: str, siblings: list[Member]) -> str:
        """A key and its colon, padded if the values beside it stand in one column."""
        spelt = self.serialize(key, indent=None)
        value_columns = {member.node.start - member.start for member in siblings}
        key_lengths = {member.key_end - member.start for member in siblings}
        values_line_up = len(value_columns) == 1 and len(key_lengths) > 1
        if not values_line_up:
            return spelt + self.colon
        width = value_columns.pop()
        spaces_before_colon = {self._colon_of(member).index(":") for member in siblings}
        if len(spaces_before_colon) > 1:  # the colons line up too
            return f"{spelt.ljust(width - 2)}: "
        return f"{spelt}: ".ljust(width)

    def serialize(self, value: Any, indent: str | None) -> str:
        """A value whose first line has that indent; with None, on one line."""
        deeper = None if indent is None else indent + self.unit
        if is_object(value) and value:
            members = [
                self.serialize(key, indent=None) + self.colon + self.serialize(item, deeper)
                for key, item in value.items()
            ]
            return "{" + self._join(members, indent, margin=self.inside_braces) + "}"
        if is_array(value) and value:
            items = [self.serialize(item, deeper) for item in value]
            return "[" + self._join(items, indent) + "]"
        return json.dumps(value, ensure_ascii=self.only_ascii)

    def _join(self, members: list[str], indent: str | None, margin: str = "") -> str:
        """All that stands between two brackets. The margin is for members that share the brackets' line."""
        if indent is None:
            return margin + f",{self.after_comma}".join(members) + margin
        lines = [self.newline + indent + self.unit + member for member in members]
        return ",".join(lines) + self.newline + indent

    def _colon_of(self, member: Member) -> str:
        return self.text[member.key_end : member.node.start]
