"""Reads the `{"hooks": {...}}` block from a tool's README as a pack."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from ..agents import layout
from ..common.errors import InvalidFile, Refusal
from ..common.text import BOM, decode
from ..common.values import Object, Trail, as_array, as_text, dig, is_array, is_object
from ..common.yamltext import Outline
from .editor import JsonDocument
from .editor.scan import read_json5
from .pack import Pack
from .plan import Draft
from .receipts import Place, load_receipt

_COMMON_NAMES = ("hooks", "hook", "snippet", "settings", "config")


class _Snippet(Outline):
    """Points errors in the pack that it becomes at the lines of the snippet."""

    def __init__(self, document: JsonDocument | None, path: Path) -> None:
        super().__init__(path, None)
        self.document = document
        self.origins: list[Trail] = []

    def error(self, trail: Trail, problem: str, hint: str = "") -> InvalidFile:
        if self.value and self.origins and len(trail) > 1 and isinstance(trail[1], int):
            origin = self.origins[trail[1]]
            event = origin[: 1 + (origin[0] == "hooks")]
            trail = event if trail[2:3] == ("event",) else (*origin, *trail[2:])
        return InvalidFile(self.path, problem, self.document.line(trail) if self.document else 0, hint=hint)


def read_snippet(data: bytes, path: Path) -> Outline:
    document, value = _parse(data, path)
    outline = _Snippet(document, path)
    if is_array(value.get("hooks")):  # a pack, written as JSON
        outline.value = value
        return outline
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
    return outline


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


def refuse_name_clash(pack: Pack, draft: Draft, scope: str) -> None:
    """A file called `hooks.json` is no reason to take another tool's hooks for an older version of its own."""
    receipt = load_receipt(draft, Place.of(pack.name, scope, draft.machine).receipt(draft.machine))
    if receipt is None or receipt.pack == pack.data or not (receipt.text or pack.name.lower() in _COMMON_NAMES):
        return
    if _programs(pack.data).isdisjoint(_programs(receipt.pack)):
        hint = f"give this one another --name, or say --name {pack.name} to replace that one"
        raise Refusal(f"a pack with other commands is already installed as `{pack.name}`", hint)


def _programs(data: Object) -> set[str]:
    from ..common import shell

    texts = (as_text(dig(hook, "command")) for hook in as_array(data.get("hooks")))
    commands = (command for text in texts for command in shell.read(text, {}, "/").commands if command.words)
    return {os.path.basename((command.script or command.words[0]).text) for command in commands}
