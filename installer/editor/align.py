"""Finds where two sequences differ, in time that grows with their length."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

Edit = tuple[int, int, int, int]  # items [a, b) of the old sequence become items [c, d) of the new

_SMALL = 250_000  # pairs of items


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Edit]:
    """difflib is quadratic on files full of `},`, so it only sees the stretches between unique items."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: index for index, item in enumerate(new) if in_new[item] == 1 == in_old[item]}
    anchors = [(index, places[item]) for index, item in enumerate(old) if item in places]
    a = c = 0
    for b, d in (*anchors, (len(old), len(new))):
        if d < c:
            continue
        if a < b or c < d:
            yield from _within(old, new, (a, b, c, d))
        a, c = b + 1, d + 1


def _within(old: Sequence[Hashable], new: Sequence[Hashable], stretch: Edit) -> Iterator[Edit]:
    a, b, c, d = stretch
    while a < b and c < d and old[a] == new[c]:
        a, c = a + 1, c + 1
    while a < b and c < d and old[b - 1] == new[d - 1]:
        b, d = b - 1, d - 1
    if min(b - a, d - c) > 1 and (b - a) * (d - c) < _SMALL:
        from difflib import SequenceMatcher

        steps = SequenceMatcher(None, old[a:b], new[c:d], autojunk=False).get_opcodes()
        yield from ((a + i, a + j, c + k, c + m) for tag, i, j, k, m in steps if tag != "equal")
    elif a < b or c < d:
        yield a, b, c, d


def survivors(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """The new index of each item that no edit touches."""
    places: dict[int, int] = {}
    old_done = new_done = 0
    for a, b, c, d in (*edits(old, new), (len(old), 0, len(new), 0)):
        places.update(zip(range(old_done, a), range(new_done, c), strict=True))
        old_done, new_done = b, d
    return places
