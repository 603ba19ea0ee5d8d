"""What the syntaxes have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from ...common.errors import InvalidFile
from ...common.text import decode
from ...common.values import KeyPath, Object

if TYPE_CHECKING:
    from ...agents.format import Flaw
    from ...agents.terms import Quirk


class Document(ABC):
    """Call `begin_edit`, change `value`, then `render`."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self.path = path
        self.data = data  # None: the file is missing
        self.text, self.codec = decode(data or b"", path)
        self.value: Object = {}
        self.blank = data is None  # or, in JSON, the file holds only white space
        self.quirks: dict[Quirk, int] = {}  # what some agents do not accept, and its first line
        self.duplicates: list[KeyPath] = []  # keys that are given twice
        self.conditional: set[KeyPath] = set()  # entries that a script adds only sometimes
        self.flaws: list[Flaw] = []
        self.paddings: dict[KeyPath, str] = {}  # the white space to leave inside containers that are emptied

    @abstractmethod
    def line(self, key_path: KeyPath) -> int:
        """The line of a value as the file was read, or of the nearest that holds it."""

    def padding(self, key_path: KeyPath) -> str:
        """The white space inside an empty container."""
        return ""

    @abstractmethod
    def begin_edit(self) -> None:
        """Remembers `value` as it was read."""

    @abstractmethod
    def render(self) -> bytes | None:
        """The file with the changes to `value`. None if it is missing, and there are none."""

    def unsafe_edit(self) -> InvalidFile:
        problem = "the edit would not come out as intended, so it was not made"
        return InvalidFile(self.path, problem, hint="this is a bug in hookwright: please report it")
