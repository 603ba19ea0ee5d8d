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
    """Without data, the file is missing, and its document is empty. A parser is loaded only when it is needed."""
    if syntax == "json":
        return JsonDocument(path, data)
    if syntax == "toml":
        from .toml_document import TomlDocument

        return TomlDocument(path, data)
    from .script_document import ScriptDocument

    return ScriptDocument(path, data)
