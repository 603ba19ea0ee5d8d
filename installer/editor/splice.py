"""Turns the changes made to a parsed value into the smallest changes to its text.

Appending a member and removing it again are exact inverses, in any order. That is what lets an uninstall give
back the original bytes without a copy of them.
"""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...common.values import KeyPath, is_array, is_object
from .align import edits
from .scan import SPACE, Member, Node, Scan, same
from .style import Style

Pair = tuple[str, Any]  # a key (empty in a list) and its value


class Slot(NamedTuple):
    """The text of one member, between the commas."""

    lead: str
    body: str
    tail: str = ""


class Fates(NamedTuple):
    """What becomes of a container's members."""

    members: list[Pair | None]  # None: it goes
    inserted: dict[int, list[Any]]  # new items, by the index of the one that they precede
    appended: list[Pair]


class Splicer:
    """`originals` holds a shallow copy of each container as it was read, by the id of the one being changed."""

    def __init__(self, scan: Scan, originals: Mapping[int, Any], paddings: Mapping[KeyPath, str]) -> None:
        self.scan, self.text = scan, scan.text
        self.originals, self.paddings = originals, paddings
        self.style = Style(scan)

    def text_of(self, value: Any) -> str:
        root = self.scan.root
        return self.text[: root.start] + self._rewrite(root, value, value, (), False) + self.text[root.end :]

    def _rewrite(self, node: Node, old: Any, new: Any, key_path: KeyPath, inline: bool) -> str:
        if same(new, node.value):
            return self.text[node.start : node.end]
        if new is not old or id(new) not in self.originals:
            return self.style.serialize(new, None if inline else self.style.indent_at(node.start))
        original = self.originals[id(new)]
        fates = _match_keys(node, original, new) if is_object(new) else _match_items(original, new)
        slots, close = self._surviving(node, original, fates, key_path)
        if fates.appended:
            close = self._append(node, slots, close, fates.appended, inline)
        elif not slots and not close.strip(SPACE):
            close = self.paddings.get(key_path, "")
        inner = ",".join(slot.lead + slot.body + slot.tail for slot in slots)
        comma = "," if slots and self._trailing_comma(node) else ""
        return self.text[node.start] + inner + comma + close + self.text[node.end - 1]

    def _trailing_comma(self, node: Node) -> int | None:
        if not node.members:
            return None
        commas = self.scan.trailing_commas
        index = bisect_left(commas, (node.members[-1].node.end, 0))
        return commas[index][0] if index < len(commas) and commas[index][0] < node.end else None

    def _surviving(self, node: Node, original: Any, fates: Fates, key_path: KeyPath) -> tuple[list[Slot], str]:
        """The members that stay, and the text between the last of them and the closing bracket."""
        slots: list[Slot] = []
        inline = self.style.is_one_line(node)
        position, vacated = node.start + 1, None
        for index, (member, fate) in enumerate(zip(node.members, fates.members, strict=True)):
            lead = self._close_gap(vacated, self.text[position : member.start], closing=False)
            if index in fates.inserted:
                lead = self._insert(slots, member, position, fates.inserted[index])
            comma = member.comma or self._trailing_comma(node)
            position = member.node.end if comma is None else comma + 1
            if fate is None:
                vacated = self._keep_comments(lead, member.start, position)
                continue
            key, value = fate
            step = member.key if is_object(node.value) else index
            name = self.text[member.start : member.key_end] if key == member.key else self.style.serialize(key, None)
            body = self._rewrite(member.node, original[step], value, (*key_path, step), inline)
            if value is not original[step] and not same(value, member.node.value):
                lead = self._keep_comments(lead, member.node.start, member.node.end)
            colon = self.text[member.key_end : member.node.start]
            slots.append(Slot(lead, name + colon + body, self.text[member.node.end : comma or 0]))
            vacated = None
        return slots, self._close_gap(vacated, self.text[position : node.end - 1], closing=True)

    def _insert(self, slots: list[Slot], member: Member, start: int, items: list[Any]) -> str:
        """Adds items before a member whose lead begins at `start`, and returns what is left of that lead.

        A comment on the line of the item before stays with that item, and any other with the member.
        """
        style, lead = self.style, self.text[start : member.start]
        line_end = self.scan.strict.find("\n", start, member.start)  # not one inside a comment
        if line_end < 0:
            first = lead[: len(lead) - len(lead.lstrip(SPACE))]
            gap = first if slots else style.space
            rest = gap + lead[len(first) :]
        else:
            head = self.text[start:line_end].rstrip(SPACE)
            gap = style.newline + style.indent_at(member.start)
            first, rest = head + gap, lead[len(head) :]
        on_one_line = _is_compact(member, style) or (line_end < 0 and style.is_one_line(member.node))
        indent = None if on_one_line else style.indent_at(member.start)
        for item in items:
            slots.append(Slot(first, style.serialize(item, indent)))
            first = gap
        return rest

    def _close_gap(self, vacated: str | None, following: str, closing: bool) -> str:
        """Joins the text before a removed member to the text after it."""
        if vacated is None:
            return following
        rest = following.lstrip(" \t")
        after_line_comment = "//" in vacated.rstrip(SPACE).rpartition("\n")[2]
        if rest.startswith(("\r", "\n")) or (closing and not rest and not after_line_comment):
            return vacated.rstrip(SPACE) + following
        return vacated + rest

    def _keep_comments(self, lead: str, start: int, end: int) -> str:
        """Comments inside a removed member are somebody's words, so they take its place."""
        comments = self.scan.comments
        for first, last in comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))]:
            lead += self.text[first:last] + self.style.newline + self.style.indent_at(start)
        return lead

    def _append(self, node: Node, slots: list[Slot], close: str, added: list[Pair], inline: bool) -> str:
        style = self.style
        comments = close.rstrip(SPACE)
        close = close[len(comments) :]
        gap, indent = self._layout(node, inline and "\n" not in close)
        if "//" in comments.rpartition("\n")[2] and "\n" not in gap:
            gap = style.newline + style.indent_at(node.start) + style.unit
        if not node.members and not comments and "\n" in gap and "\n" not in close:
            close = style.newline + style.indent_at(node.start)
        for key, value in added:
            lead = gap if slots or comments or "\n" in gap else close
            name = style.key(key, node.members) if is_object(node.value) else ""
            slots.append(Slot(comments + lead, name + style.serialize(value, indent)))
            comments = ""
        return close

    def _layout(self, node: Node, inline: bool) -> tuple[str, str | None]:
        """The space before a new member, and its indent (None: on one line), after the last member's example."""
        style = self.style
        if not node.members:
            indent = style.indent_at(node.start) + style.unit
            return (style.space, None) if inline else (style.newline + indent, indent)
        last = node.members[-1]
        indent = style.indent_at(last.start)
        before = node.members[-2].node.end if len(node.members) > 1 else node.start
        if "\n" not in self.text[before : last.start]:
            return style.space, None if style.is_one_line(last.node) else indent
        compact = node is not self.scan.root and all(_is_compact(member, style) for member in node.members[-3:])
        return style.newline + indent, None if compact else indent


def _is_compact(member: Member, style: Style) -> bool:
    value = member.node.value
    return bool((is_object(value) or is_array(value)) and value) and style.is_one_line(member.node)


def _match_keys(node: Node, original: Any, new: Any) -> Fates:
    """A container under a new key has been renamed."""
    added = {key: value for key, value in new.items() if key not in original}
    fates: list[Pair | None] = []
    for member in node.members:
        key = member.key
        if key not in new:
            moved = (name for name, value in added.items() if value is original[key] and is_array(value))
            name = next(moved, None)
            fates.append(None if name is None else (name, added.pop(name)))
        else:
            shadowed = node.steps[key] is not member
            fates.append((key, member.node.value if shadowed else new[key]))
    return Fates(fates, inserted={}, appended=list(added.items()))


def _match_items(original: list[Any], new: list[Any]) -> Fates:
    """Items are matched by identity, since equal ones are common. A new one takes a removed one's place."""
    members: list[Pair | None] = [("", item) for item in original]
    inserted: dict[int, list[Any]] = {}
    for a, b, c, d in edits([*map(id, original)], [*map(id, new)]):
        replaced = min(b - a, d - c)
        members[a:b] = [("", item) for item in new[c : c + replaced]] + [None] * (b - a - replaced)
        if c + replaced < d:
            inserted[b] = new[c + replaced : d]
    appended = [("", item) for item in inserted.pop(len(original), [])]
    return Fates(members, inserted, appended)
