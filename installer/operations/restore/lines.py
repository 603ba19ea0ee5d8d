"""The three-way undo of text, line by line. Unlike in git, changes that only touch each other do not collide."""

from bisect import bisect_left

from ....common.text import BOM, newline_of
from ...editor.align import Edit, edits
from .collision import Collision


def undo_lines(before: str, after: str, now: str) -> str:
    former, left, current = _lines(before), _lines(after), _lines(now)
    old, middle, new = _bare(former), _bare(left), _bare(current)
    if old == middle and former != left:
        raise Collision("the text whose line ends that run changed")
    if newline_of(now) != newline_of(after):  # an editor has converted the file
        newline = newline_of(now)
        former = [line + newline for line in old]
    later = list(edits(middle, new))
    result: list[str] = []
    done = 0
    for a, b, c, d in edits(old, middle):
        start = _place(c, d, old[a:b], later, new)
        if start is not None:
            result += current[done:start] + former[a:b]
            done = start + d - c
    text = "".join(result + current[done:])
    if current and not now.endswith("\n"):
        text = text.removesuffix("\n").removesuffix("\r")
    has_bom = (now if after.startswith(BOM) == before.startswith(BOM) else before).startswith(BOM)
    return BOM + text if has_bom else text


def _place(start: int, end: int, former: list[str], later: list[Edit], new: list[str]) -> int | None:
    """Where the run's lines [start, end) are now. None if `former` has been put back in their place already."""
    index = bisect_left(later, start, key=lambda edit: edit[1])  # the first later edit that reaches them
    shift = later[index - 1][3] - later[index - 1][1] if index else 0
    while index < len(later) and later[index][0] <= end:
        a, b, c, d = later[index]
        covers = a <= start and end <= b
        if covers and (_holds(new[c:d], former) if former else c == d):
            return None
        if a < end and start < b:
            raise Collision("this part", line=c + 1)
        if b == start and a < end:
            shift = d - b
        index += 1
    return start + shift


def _holds(lines: list[str], block: list[str]) -> bool:
    return "\n".join(["", *block, ""]) in "\n".join(["", *lines, ""])


def _lines(text: str) -> list[str]:
    """Each with an end, the last too. `str.splitlines` would also split at form feeds and the like."""
    *lines, last = text.removeprefix(BOM).split("\n")
    ended = [line + "\n" for line in lines]
    return [*ended, last + newline_of(text)] if last else ended


def _bare(lines: list[str]) -> list[str]:
    return [line[:-1].removesuffix("\r") for line in lines]
