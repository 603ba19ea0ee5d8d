"""Reads the `{"hooks": {...}}` block from a tool's README as a pack."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ...agents import layout
from ...common.errors import InvalidFile
from ...common.text import BOM, decode, listing
from ...common.values import Object, Trail, is_array, is_object
from ...common.yamltext import Outline
from ..editor import JsonDocument
from ..editor.scan import read_json5

_ABOUT_THE_FILE = ("$schema", "description", "version")


class _Snippet(Outline):
    """Points errors in the pack that it becomes at the lines of the snippet."""

    def __init__(self, document: JsonDocument | None, path: Path) -> None:
        super().__init__(path, None)
        self.document = document
        self.origins: list[Trail] = []

    def error(self, trail: Trail, problem: str, hint: str = "") -> InvalidFile:
        if self.value and self.origins and len(trail) > 1 and isinstance(trail[1], int):
            origin = self.origins[trail[1]]
            event = origin[:2] if origin[0] == "hooks" else origin[:1]
            trail = event if trail[2:3] == ("event",) else (*origin, *trail[2:])
        return InvalidFile(self.path, problem, self.document.line(trail) if self.document else 0, hint=hint)


def read_snippet(data: bytes, path: Path) -> tuple[Outline, bool]:
    """The pack, and whether it is named after the file."""
    document, value = _parse(data, path)
    outline = _Snippet(document, path)
    if is_array(value.get("hooks")):  # a pack, written as JSON
        outline.value = value
        return outline, False
    root = ("hooks",) if "hooks" in value else ()
    if not root and not all(map(is_array, value.values())):
        raise outline.error((), "this holds no `hooks`", 'a snippet looks like {"hooks": {"Stop": [...]}}')
    hooks: list[Object] = []
    for event, items in outline.expect(root, value.get("hooks", value), dict).items():
        for index, item in enumerate(outline.expect((*root, event), items, list)):
            trail = (*root, event, index)
            shared = {"event": event, "matcher": outline.expect(trail, item, dict).get("matcher")}
            bare = layout.is_handler(item)
            for position, handler in enumerate(
                [item] if bare else outline.expect((*trail, "hooks"), item.get("hooks"), list)
            ):
                outline.origins.append(trail if bare else (*trail, "hooks", position))
                hooks.append(shared | outline.expect(outline.origins[-1], handler, dict))
    outline.value = {"name": re.sub(r"[^\w.-]+", "-", path.stem, flags=re.ASCII).strip("-._"), "hooks": hooks}
    others = [f"`{key}`" for key in value if key not in ("hooks", *_ABOUT_THE_FILE)]
    if root and others:
        outline.value["note"] = f"Not installed: the snippet's {listing(others)}. Copy into the settings what you need."
    return outline, True


def _parse(data: bytes, path: Path) -> tuple[JsonDocument | None, Any]:
    """People paste the code fence along, or only the `"hooks": {...}` member. Line numbers survive both."""
    text = re.sub(r"(?m)^[ \t]*```.*$", "", decode(data, path)[0].removeprefix(BOM))
    if text.lstrip().startswith('"'):
        text = "{" + text + "\n}"
    try:
        document = JsonDocument(path, text.encode())
    except InvalidFile:
        if is_object(value := read_json5(text)):
            return None, value
        raise
    for trail in document.duplicates:
        raise InvalidFile(path, f"`{trail[-1]}` is given twice", document.line(trail), hint="join the two")
    return document, document.value
