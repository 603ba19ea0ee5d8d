"""Undoes a run in a text file that has changed since, and keeps the file's origin right."""

from pathlib import Path

from ....common.text import decode
from ...items.primers import record_primers
from ...packs.instructions import Instructions
from ...plan.draft import Draft
from ...state.origins import as_created, close_origin, load_origin
from .collision import Collision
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
        close_origin(draft, load_origin(draft, path))
    return text.encode(codec)


def _undo_primers(draft: Draft, old: Instructions, middle: Instructions, names: list[str]) -> bytes | None:
    """A section owns the blank line on one side or the other, which a plain undo of lines would leave behind."""
    path = old.path
    now = draft.read(path)
    data = now
    for name in names:
        current, former = Instructions(path, data), _section(old, name)
        if _section(current, name) == former:
            continue
        if _section(current, name) != _section(middle, name):
            raise Collision(f"the primer of {name}", line=current.line(name))
        data = current.without_section(name) if former is None else current.with_section(name, former)
    origin = load_origin(draft, path)
    if now is None and data:
        origin = as_created(draft, origin)
    record_primers(draft, origin, {*origin.primers, *names} & Instructions(path, data).markers.keys())
    return None if origin.created and not data and not path.is_symlink() else data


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
