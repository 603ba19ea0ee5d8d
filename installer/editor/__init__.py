"""Settings files as plain values that can be changed in place, and written back with every other byte intact."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .document import Document
from .json_document import JsonDocument

if TYPE_CHECKING:
    from ...agents.terms import Syntax

__all__ = ["Document", "JsonDocument", "open_document"]


def open_document(path: Path, data: bytes | None, syntax: Syntax) -> Document:
    if syntax == "json" or data is None:  # a missing file is empty in any syntax, and only JSON ones are created
        return JsonDocument(path, data)
    if syntax == "toml":
        from .toml_document import TomlDocument

        return TomlDocument(path, data)
    from .script_document import ScriptDocument

    return ScriptDocument(path, data)
