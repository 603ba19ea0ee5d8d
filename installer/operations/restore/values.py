"""The three-way undo of JSON values. `now` is changed in place, which is how the editor knows what stays."""

import re
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from ....common.values import KeyPath, Object, as_array, dig, is_array, is_object
from ...editor.align import survivors
from ...editor.scan import same
from ...packs.marks import NAME
from .collision import Collision

_MISSING: Any = object()
_RUNS = ("command", "bash", "url", "prompt")  # the fields that say what a handler does

Filler = Callable[[KeyPath], Object | None]  # for a list whose items must not move, what takes a removed one's place


class Undo:
    def __init__(self, filler: Filler = lambda _: None) -> None:
        self.filler = filler

    def value(self, before: Any, after: Any, now: Any, key_path: KeyPath = ()) -> Any:
        if same(before, after):
            return now
        present = [value for value in (before, after, now) if value is not _MISSING]
        if all(map(is_object, present)):
            result = self._object(*(_or_empty(value, {}) for value in (before, after, now)), key_path=key_path)
        elif all(map(is_array, present)):
            result = self._list(*(_or_empty(value, []) for value in (before, after, now)), key_path=key_path)
        elif same(now, after):
            return before
        elif same(now, before):
            return now
        else:
            raise _collision(key_path)
        unwanted = before is _MISSING or (now is _MISSING and after is not _MISSING)
        return _MISSING if unwanted and not result else result

    def _object(self, before: Object, after: Object, now: Object, key_path: KeyPath) -> Object:
        for key in before | after:
            result = self.value(
                *(version.get(key, _MISSING) for version in (before, after, now)), key_path=(*key_path, key)
            )
            if result is _MISSING:
                now.pop(key, None)
            else:
                now[key] = result
        return now

    def _list(self, before: list[Any], after: list[Any], now: list[Any], key_path: KeyPath) -> list[Any]:
        filler = self.filler(key_path)
        in_after, in_now = _pair(before, after, by_position=bool(filler)), _pair(after, now, by_position=bool(filler))
        returning = _returning(before, in_after, now, in_now, key_path)
        slots = list(now)
        for old, middle in in_after.items():
            if middle in in_now:
                new = in_now[middle]
                slots[new] = self.value(before[old], after[middle], now[new], (*key_path, new))
            elif not same(before[old], after[middle]):
                raise _collision(key_path)
        for middle in sorted(in_now.keys() - in_after.values()):
            new = in_now[middle]
            slots[new] = self._without(after[middle], now[new], (*key_path, new))
        if filler:
            freed = {old: in_now.get(old) for old in returning}
            now[:] = _in_their_positions(slots, before, freed, filler)
        else:
            staying = {old: in_now[middle] for old, middle in in_after.items() if middle in in_now}
            now[:] = _after_their_neighbours(slots, before, returning, staying)
        return now

    def _without(self, added: Any, now: Any, key_path: KeyPath) -> Any:
        """What is left of an item that the run added: a group stays for the handlers that have joined it."""
        if same(added, now):
            return _MISSING
        if not (is_array(dig(added, "hooks")) and is_array(dig(now, "hooks"))):
            raise _collision(key_path)
        if not self._list([], added["hooks"], now["hooks"], (*key_path, "hooks")):
            raise _collision(key_path)
        return now


def _or_empty(value: Any, empty: Any) -> Any:
    return empty if value is _MISSING else value


def _collision(key_path: KeyPath) -> Collision:
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in key_path)
    return Collision(f"`{name.removeprefix('.')}`", key_path=key_path)


def _returning(
    before: list[Any], in_after: dict[int, int], now: list[Any], in_now: dict[int, int], key_path: KeyPath
) -> set[int]:
    """The items that the run removed, unless they are back already."""
    removed = [index for index in range(len(before)) if index not in in_after]
    added_since = sorted(set(range(len(now))) - set(in_now.values()))
    back = _pair([before[index] for index in removed], [now[index] for index in added_since])
    for old, new in back.items():
        if not same(before[removed[old]], now[added_since[new]]):
            raise _collision((*key_path, added_since[new]))
    return {index for position, index in enumerate(removed) if position not in back}


def _after_their_neighbours(
    slots: list[Any], before: list[Any], returning: set[int], staying: dict[int, int]
) -> list[Any]:
    following: dict[int, list[Any]] = {}
    neighbour = -1
    for old, item in enumerate(before):
        neighbour = staying.get(old, neighbour)
        if old in returning:
            following.setdefault(neighbour, []).append(item)
    result = following.get(-1, [])
    for index, item in enumerate(slots):
        result += [item, *following.get(index, [])]
    return [item for item in result if item is not _MISSING]


def _in_their_positions(slots: list[Any], before: list[Any], freed: dict[int, int | None], filler: Object) -> list[Any]:
    """Nothing that stays moves. A returning item gets its former place if that is free, and else the last."""
    last: list[Any] = []
    for old, place in sorted(freed.items()):
        if place is not None and slots[place] is _MISSING:
            slots[place] = before[old]
        else:
            last.append(before[old])
    while slots and slots[-1] is _MISSING:
        slots.pop()
    return [dict(filler) if item is _MISSING else item for item in slots] + last


def _pair(old: list[Any], new: list[Any], by_position: bool = False) -> dict[int, int]:
    """The index in `new` of each item of `old` that is still there, although it may have moved or been edited."""
    old_keys, new_keys = [*map(_frozen, old)], [*map(_frozen, new)]
    if by_position:
        pairs = {index: index for index in range(min(len(old), len(new))) if old_keys[index] == new_keys[index]}
    else:
        pairs = survivors(old_keys, new_keys)
    for marks in (_whole, _commands, _packs):
        _pair_the_rest(old, new, pairs, marks)
    return pairs


def _pair_the_rest(
    old: list[Any], new: list[Any], pairs: dict[int, int], marks: Callable[[Any], list[Hashable]]
) -> None:
    taken = set(pairs.values())
    candidates: dict[Hashable, deque[int]] = {}
    for index in sorted(set(range(len(new))) - taken):
        for mark in marks(new[index]):
            candidates.setdefault(mark, deque()).append(index)
    for index in sorted(set(range(len(old))) - pairs.keys()):
        for mark in marks(old[index]):
            queue = candidates.get(mark, deque[int]())
            while queue and queue[0] in taken:
                queue.popleft()
            if queue:
                pairs[index] = queue.popleft()
                taken.add(pairs[index])
                break


def _frozen(value: Any) -> Hashable:
    """Equal for values that are the same, whatever the order of their keys."""
    if is_object(value):
        return frozenset((key, _frozen(item)) for key, item in value.items())
    if is_array(value):
        return tuple(map(_frozen, value))
    return (bool, value) if isinstance(value, bool) else value


def _whole(item: Any) -> list[Hashable]:
    return [_frozen(item)]


def _commands(item: Any) -> list[Hashable]:
    return list(_what_runs(item))


def _packs(item: Any) -> list[Hashable]:
    return [(kind, name) for kind, text in _what_runs(item) for name in mentions(text)]


def _what_runs(item: Any) -> Iterator[tuple[str, str]]:
    """A group and a bare handler are never the same item, so each text comes with its kind."""
    handlers = as_array(dig(item, "hooks"))
    kind = "group"
    if not handlers:
        kind, handlers = "handler", [item]
    for handler in handlers:
        for key in _RUNS:
            if isinstance(text := dig(handler, key), str):
                yield kind, text


def mentions(text: str) -> list[str]:
    """The pack of each entry or primer marker in a text."""
    return re.findall(f"hookwright:({NAME})", text)
