"""Undoes a run in a text file that has changed since, and keeps the file's ledger right."""

from pathlib import Path

from ....common.text import decode
from ...items.primers import Instructions
from ...plan.draft import Draft
from ...state.receipts import Ledger
from . import Collision
from .lines import undo_lines
from .values import mentions


def undo_text(draft: Draft, path: Path, before: bytes | None, after: bytes | None) -> bytes | None:
    now = draft.read(path)
    old, middle = Instructions(path, before), Instructions(path, after)
    names = [name for name in old.markers | middle.markers if _section(old, name) != _section(middle, name)]
    if names and _without(old, names) == _without(middle, names):
        return _undo_primers(draft, old, middle, names)
    if now is None and before is None:
        return None
    if now is None or after is None:
        raise Collision()
    text, codec = decode(now, path)
    text = undo_lines(decode(before or b"", path)[0], decode(after, path)[0], text)
    if not mentions(text):
        Ledger(draft, path).close()
    return text.encode(codec)


def _undo_primers(draft: Draft, old: Instructions, middle: Instructions, names: list[str]) -> bytes | None:
    """A section owns the blank line on one side or the other, which a plain undo of lines would leave behind."""
    path, ledger = old.path, Ledger(draft, old.path)
    data = now = draft.read(path)
    for name in names:
        current, former = Instructions(path, data), _section(old, name)
        if _section(current, name) == former:
            continue
        if _section(current, name) != _section(middle, name):
            line = current.markers[name][0][1] if name in current.markers else 0
            raise Collision(f"the primer of {name}", line=line)
        data = current.without_section(name) if former is None else current.with_section(name, former)
    if now is None and data:
        ledger.note_creation()
    ledger.primers = sorted({*ledger.primers, *names} & Instructions(path, data).markers.keys())
    if ledger.primers:
        ledger.save()
    else:
        ledger.close()
    return None if ledger.created and not data and not path.is_symlink() else data


def _section(instructions: Instructions, name: str) -> str | None:
    """The lines between a pack's markers."""
    span = instructions.span(name)
    if span is None:
        return None
    lines = instructions.text[span[0] : span[1]].splitlines()
    return "".join(line + "\n" for line in lines[1:-1])


def _without(instructions: Instructions, names: list[str]) -> str:
    for name in names:
        instructions = Instructions(instructions.path, instructions.without_section(name))
    return instructions.text.strip()
