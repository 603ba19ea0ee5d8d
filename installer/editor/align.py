"""Finds where two sequences differ, in time that grows with their length."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

# A stretch of the old sequence, and the one that it becomes: old start, old end, new start and new end.
Edit = tuple[int, int, int, int]

_MAX_PAIRS = 250_000  # of items, in a stretch that difflib is given


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Edit]:
    """difflib is quadratic on files full of `},`, so it only sees the stretches between unique items."""
    old_start = new_start = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        if new_end < new_start:  # this one has moved
            continue
        if old_start < old_end or new_start < new_end:
            yield from _within(old, new, (old_start, old_end, new_start, new_end))
        old_start = old_end + 1
        new_start = new_end + 1


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The old and the new index of each item that both sequences have exactly once."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    new_indexes = {item: index for index, item in enumerate(new) if new_counts[item] == 1 and old_counts[item] == 1}
    return [(index, new_indexes[item]) for index, item in enumerate(old) if item in new_indexes]


def _within(old: Sequence[Hashable], new: Sequence[Hashable], stretch: Edit) -> Iterator[Edit]:
    old_start, old_end, new_start, new_end = stretch
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start += 1
        new_start += 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end -= 1
        new_end -= 1
    old_length = old_end - old_start
    new_length = new_end - new_start
    if old_length > 1 and new_length > 1 and old_length * new_length < _MAX_PAIRS:
        from difflib import SequenceMatcher

        matcher = SequenceMatcher(a=old[old_start:old_end], b=new[new_start:new_end], autojunk=False)
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            if tag != "equal":
                yield old_start + old_from, old_start + old_to, new_start + new_from, new_start + new_to
    elif old_length > 0 or new_length > 0:
        yield old_start, old_end, new_start, new_end


def survivors(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """The new index of each item that no edit touches."""
    new_indexes: dict[int, int] = {}
    old_done = new_done = 0
    for old_start, old_end, new_start, new_end in edits(old, new):
        new_indexes.update(zip(range(old_done, old_start), range(new_done, new_start), strict=True))
        old_done = old_end
        new_done = new_end
    new_indexes.update(zip(range(old_done, len(old)), range(new_done, len(new)), strict=True))
    return new_indexes
