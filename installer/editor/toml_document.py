"""A TOML settings file. These are only ever read."""

from __future__ import annotations

import re
import tomllib
from functools import cached_property
from pathlib import Path

from ...common.errors import InvalidFile
from ...common.text import BOM
from ...common.values import Trail
from .document import Document


class TomlDocument(Document):
    def __init__(self, path: Path, data: bytes) -> None:
        super().__init__(path, data)
        try:
            self.value = tomllib.loads(self.text.removeprefix(BOM))
        except (ValueError, RecursionError) as error:
            problem, _, position = str(error).partition(" (at ")
            numbers = [int(number) for number in re.findall(r"\d+", position)]
            raise InvalidFile(path, f"not valid TOML: {problem}", *numbers[:2], hint="mend it there") from None

    def line(self, trail: Trail) -> int:
        while trail and trail not in self._lines:
            trail = trail[:-1]
        return self._lines.get(trail, 1)

    @cached_property
    def _lines(self) -> dict[Trail, int]:
        """tomllib keeps no positions, so table headers and keys are found by their looks."""
        lines: dict[Trail, int] = {}
        last_index: dict[Trail, int] = {}
        table: Trail = ()
        for number, line in enumerate(self.text.split("\n"), 1):
            match = re.match(r"""\s*+(\[{0,2})((?:"[^"]*+"|'[^']*+'|[\w. -]|(?!))++)[\]=]""", line)
            if not match:
                continue
            steps: list[str | int] = [] if match[1] else [*table]
            keys: list[str] = [key.strip("\"'") for key in re.findall(r""""[^"]*"|'[^']*'|[\w-]+""", match[2])]
            for depth, key in enumerate(keys, 1):
                steps.append(key)
                lines.setdefault(trail := tuple(steps), number)
                if match[1] == "[[" and depth == len(keys):
                    last_index[trail] = last_index.get(trail, -1) + 1
                if trail in last_index:
                    steps.append(last_index[trail])
                    lines.setdefault(tuple(steps), number)
            if match[1]:
                table = tuple(steps)
        return lines
