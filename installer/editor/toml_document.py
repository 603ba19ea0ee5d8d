"""A TOML settings file. These are only ever read."""

from __future__ import annotations

import re
import tomllib
from functools import cached_property
from pathlib import Path

from ...common.errors import InvalidFile
from ...common.text import BOM
from ...common.values import KeyPath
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

    def line(self, key_path: KeyPath) -> int:
        while key_path and key_path not in self._lines:
            key_path = key_path[:-1]
        return self._lines.get(key_path, 1)

    @cached_property
    def _lines(self) -> dict[KeyPath, int]:
        """tomllib keeps no positions, so table headers and keys are found by their looks."""
        lines: dict[KeyPath, int] = {}
        last_index: dict[KeyPath, int] = {}
        table: KeyPath = ()
        for number, line in enumerate(self.text.split("\n"), 1):
            match = re.match(r"""\s*+(\[{0,2})((?:"[^"]*+"|'[^']*+'|[\w. -]|(?!))++)[\]=]""", line)
            if not match:
                continue
            steps: list[str | int] = [] if match[1] else [*table]
            keys: list[str] = [key.strip("\"'") for key in re.findall(r""""[^"]*"|'[^']*'|[\w-]+""", match[2])]
            for depth, key in enumerate(keys, 1):
                steps.append(key)
                lines.setdefault(key_path := tuple(steps), number)
                if match[1] == "[[" and depth == len(keys):
                    last_index[key_path] = last_index.get(key_path, -1) + 1
                if key_path in last_index:
                    steps.append(last_index[key_path])
                    lines.setdefault(tuple(steps), number)
            if match[1]:
                table = tuple(steps)
        return lines
