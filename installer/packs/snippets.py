"""Reads the `{"hooks": {...}}` block from a tool's README as a pack."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ...agents.format import is_handler
from ...common.errors import InvalidFile
from ...common.text import BOM, decode, listing
from ...common.values import KeyPath, Object, is_array, is_object
from ...common.yamltext import LocatedYaml
from ..editor import JsonDocument
from ..editor.scan import read_json5

_ABOUT_THE_FILE = ("$schema", "description", "version")


class _Snippet(LocatedYaml):
    """Points errors in the pack that it becomes at the lines of the snippet."""

    def __init__(self, document: JsonDocument | None, path: Path) -> None:
        super().__init__(path, None)
        self.document = document
        self.origins: list[KeyPath] = []

    def error(self, key_path: KeyPath, problem: str, hint: str = "") -> InvalidFile:
        if self.value and self.origins and len(key_path) > 1 and isinstance(key_path[1], int):
            origin = self.origins[key_path[1]]
            event = origin[:2] if origin[0] == "hooks" else origin[:1]
            key_path = event if key_path[2:3] == ("event",) else (*origin, *key_path[2:])
        return InvalidFile(self.path, problem, self.document.line(key_path) if self.document else 0, hint=hint)


def read_snippet(data: bytes, path: Path) -> tuple[LocatedYaml, bool]:
    """The pack, and whether it is named after the file."""
    document, value = _parse(data, path)
    located = _Snippet(document, path)
    if is_array(value.get("hooks")):  # a pack, written as JSON
        located.value = value
        return located, False
    root = ("hooks",) if "hooks" in value else ()
    if not root and not all(map(is_array, value.values())):
        raise located.error((), "this holds no `hooks`", 'a snippet looks like {"hooks": {"Stop": [...]}}')
    hooks: list[Object] = []
    for event, items in located.expect(root, value.get("hooks", value), dict).items():
        for index, item in enumerate(located.expect((*root, event), items, list)):
            key_path = (*root, event, index)
            shared = {"event": event, "matcher": located.expect(key_path, item, dict).get("matcher")}
            for origin, handler in _handlers_in(item, key_path, located).items():
                located.origins.append(origin)
                hooks.append(shared | located.expect(origin, handler, dict))
    located.value = {"name": re.sub(r"[^\w.-]+", "-", path.stem, flags=re.ASCII).strip("-._"), "hooks": hooks}
    others = [f"`{key}`" for key in value if key not in ("hooks", *_ABOUT_THE_FILE)]
    if root and others:
        located.value["note"] = f"Not installed: the snippet's {listing(others)}. Copy into the settings what you need."
    return located, True


def _handlers_in(item: Object, key_path: KeyPath, located: LocatedYaml) -> dict[KeyPath, Any]:
    """An item of an event is a group, or a bare handler."""
    if is_handler(item):
        return {key_path: item}
    handlers = located.expect((*key_path, "hooks"), item.get("hooks"), list)
    return {(*key_path, "hooks", position): handler for position, handler in enumerate(handlers)}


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
    for key_path in document.duplicates:
        raise InvalidFile(path, f"`{key_path[-1]}` is given twice", document.line(key_path), hint="join the two")
    return document, document.value
