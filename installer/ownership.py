"""Whose an entry is. It says so in a trailing shell comment, the only mark that survives every agent."""

from __future__ import annotations

import re

from ..agents.settings import Entry, Source
from .receipts import Receipt

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
MARK = " # hookwright:"


def tagged(command: str, pack: str) -> str:
    return command + MARK + pack


def tag_of(command: str) -> str | None:
    _, marked, name = command.rstrip().rpartition(MARK)
    return name if marked and re.fullmatch(NAME, name) else None


def owner(entry: Entry, source: Source, receipts: list[Receipt]) -> str | None:
    """The pack that an entry belongs to. One without a shell command is recognised by value."""
    if name := tag_of(entry.command):
        return name
    for receipt in receipts:
        if receipt.untagged and record_of(entry, source) in receipt.untagged:
            return receipt.place.name
    return None


def record_of(entry: Entry, source: Source) -> dict[str, object]:
    handler = entry.handler | {"matcher": entry.matcher or ""}
    return {"path": str(source.path), "event": entry.event, "handler": handler}
