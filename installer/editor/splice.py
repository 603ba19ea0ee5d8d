"""Turns the changes made to a parsed value into the smallest changes to its text.

Appending a member and removing it again are exact inverses, in any order. That is what lets an uninstall give
back the original bytes without a copy of them.
"""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...common.values import KeyPath, is_array, is_object
from .align import edits
from .scan import SPACE, Member, Node, Scan, Span, same
from .style import Style

Pair = tuple[str, Any]  # a key (empty in a list) and its value


class MemberText(NamedTuple):
    """All that stands between two commas. Around the member itself, that is white space and comments."""

    before: str
    member: str
    after: str = ""


class MemberChanges(NamedTuple):
    """What becomes of a container's members."""

    existing: list[Pair | None]  # what each one is now; None if it goes
    inserted: dict[int, list[Any]]  # new items, by the index of the one that they precede
    appended: list[Pair]


class Splicer:
    """`originals` holds a shallow copy of each container as it was read, by the id of the one being changed."""

    def __init__(self, scan: Scan, originals: Mapping[int, Any], paddings: Mapping[KeyPath, str]) -> None:
        self.scan = scan
        self.text = scan.text
        self.originals = originals
        self.paddings = paddings
        self.style = Style(scan)

    def text_of(self, value: Any) -> str:
        root = self.scan.root
        rewritten = self._rewrite(root, old=value, new=value, key_path=(), inline=False)
        return self.text[: root.start] + rewritten + self.text[root.end :]

    def _rewrite(self, node: Node, old: Any, new: Any, key_path: KeyPath, inline: bool) -> str:
        """The text of `new`, which stands where `old` was read. `inline`: its parent is on one line."""
        if same(new, node.value):
            return self.text[node.start : node.end]
        changed_in_place = new is old and id(new) in self.originals
        if not changed_in_place:
            return self.style.serialize(new, None if inline else self.style.indent_at(node.start))
        original = self.originals[id(new)]
        changes = _match_keys(node, original, new) if is_object(new) else _match_items(original, new)
        texts, ending = self._surviving(node, original, changes, key_path)
        if changes.appended:
            ending = self._append(node, texts, ending, changes.appended, inline)
        elif not texts and not ending.strip(SPACE):
            ending = self.paddings.get(key_path, "")
        members = ",".join(text.before + text.member + text.after for text in texts)
        comma = "," if texts and self._trailing_comma(node) else ""
        return self.text[node.start] + members + comma + ending + self.text[node.end - 1]

    def _trailing_comma(self, node: Node) -> int | None:
        if not node.members:
            return None
        commas = _spans_within(self.scan.trailing_commas, node.members[-1].node.end, node.end)
        return next((start for start, _ in commas), None)

    def _surviving(
        self, node: Node, original: Any, changes: MemberChanges, key_path: KeyPath
    ) -> tuple[list[MemberText], str]:
        """The members that stay, and the ending: the text between the last of them and the closing bracket."""
        texts: list[MemberText] = []
        inline = self.style.is_one_line(node)
        position = node.start + 1
        left_over = None  # the text before a member that has just been removed
        for index, (member, now) in enumerate(zip(node.members, changes.existing, strict=True)):
            if index in changes.inserted:
                before = self._insert(texts, member, position, changes.inserted[index])
            else:
                before = _close_gap(left_over, self.text[position : member.start], at_end=False)
            comma = member.comma or self._trailing_comma(node)
            position = member.node.end if comma is None else comma + 1
            if now is None:
                left_over = before + self._comments_within(member.start, position)
                continue
            left_over = None
            key, value = now
            step = member.key if is_object(node.value) else index
            if value is not original[step] and not same(value, member.node.value):
                before += self._comments_within(member.node.start, member.node.end)
            rewritten = self._rewrite(member.node, original[step], value, (*key_path, step), inline)
            after = "" if comma is None else self.text[member.node.end : comma]
            texts.append(MemberText(before, self._key_and_colon(member, key) + rewritten, after))
        return texts, _close_gap(left_over, self.text[position : node.end - 1], at_end=True)

    def _key_and_colon(self, member: Member, key: str) -> str:
        if key == member.key:
            return self.text[member.start : member.node.start]
        return self.style.serialize(key, indent=None) + self.text[member.key_end : member.node.start]

    def _comments_within(self, start: int, end: int) -> str:
        """Comments inside what goes are somebody's words, so they take its place."""
        comments = [self.text[first:last] for first, last in _spans_within(self.scan.comments, start, end)]
        return "".join(comment + self.style.newline + self.style.indent_at(start) for comment in comments)

    def _insert(self, texts: list[MemberText], member: Member, start: int, items: list[Any]) -> str:
        """Adds items in the text from `start` up to a member, and returns what is left of that text.

        A comment on the line of the item before stays with that item, and any other with the member.
        """
        style = self.style
        between = self.text[start : member.start]
        line_end = self.scan.strict.find("\n", start, member.start)  # not one inside a comment
        shares_line = line_end < 0
        if shares_line:
            comments = between.lstrip(SPACE)
            before = between.removesuffix(comments)
            gap = before if texts else style.after_comma
            rest = gap + comments
        else:
            comments = self.text[start:line_end].rstrip(SPACE)
            gap = style.newline + style.indent_at(member.start)
            before = comments + gap
            rest = between.removeprefix(comments)
        on_one_line = _is_compact(member, style) or (shares_line and style.is_one_line(member.node))
        indent = None if on_one_line else style.indent_at(member.start)
        for item in items:
            texts.append(MemberText(before, style.serialize(item, indent)))
            before = gap
        return rest

    def _append(self, node: Node, texts: list[MemberText], ending: str, added: list[Pair], inline: bool) -> str:
        """Adds members after any comments in the ending, and returns the new ending."""
        style = self.style
        comments = ending.rstrip(SPACE)
        ending = ending.removeprefix(comments)
        gap, indent = self._layout(node, inline and "\n" not in ending)
        if _ends_in_line_comment(comments) and "\n" not in gap:
            gap = style.newline + style.indent_at(node.start) + style.unit
        if not node.members and not comments and "\n" in gap and "\n" not in ending:
            ending = style.newline + style.indent_at(node.start)
        for key, value in added:
            follows_bracket = not texts and not comments and "\n" not in gap
            before = ending if follows_bracket else comments + gap
            key_and_colon = style.key(key, node.members) if is_object(node.value) else ""
            texts.append(MemberText(before, key_and_colon + style.serialize(value, indent)))
            comments = ""
        return ending

    def _layout(self, node: Node, inline: bool) -> tuple[str, str | None]:
        """The space before a new member, and its indent (None: on one line), after the last member's example."""
        style = self.style
        if not node.members:
            if inline:
                return style.after_comma, None
            indent = style.indent_at(node.start) + style.unit
            return style.newline + indent, indent
        last = node.members[-1]
        indent = style.indent_at(last.start)
        previous_end = node.members[-2].node.end if len(node.members) > 1 else node.start
        if "\n" in self.text[previous_end : last.start]:
            gap = style.newline + indent
            on_one_line = node is not self.scan.root and all(_is_compact(member, style) for member in node.members[-3:])
        else:
            gap = style.after_comma
            on_one_line = style.is_one_line(last.node)
        return gap, None if on_one_line else indent


def _spans_within(spans: list[Span], start: int, end: int) -> list[Span]:
    return spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]


def _close_gap(left_over: str | None, following: str, at_end: bool) -> str:
    """Joins the text before a removed member to the text after it."""
    if left_over is None:
        return following
    rest = following.lstrip(" \t")
    ended_its_line = rest.startswith(("\r", "\n"))
    touched_bracket = at_end and not rest
    if ended_its_line or (touched_bracket and not _ends_in_line_comment(left_over)):
        return left_over.rstrip(SPACE) + following
    return left_over + rest


def _ends_in_line_comment(text: str) -> bool:
    last_line = text.rstrip(SPACE).rpartition("\n")[2]
    return "//" in last_line


def _is_compact(member: Member, style: Style) -> bool:
    """Whether it has members of its own, and still stands on one line."""
    value = member.node.value
    return (is_object(value) or is_array(value)) and len(value) > 0 and style.is_one_line(member.node)


def _match_keys(node: Node, original: Any, new: Any) -> MemberChanges:
    """A list that now stands under a new key has been renamed."""
    added = {key: value for key, value in new.items() if key not in original}
    existing: list[Pair | None] = []
    for member in node.members:
        key = member.key
        shadowed = node.steps[key] is not member  # by a later member with the same key
        if key in new:
            existing.append((key, member.node.value if shadowed else new[key]))
        elif shadowed:
            existing.append(None)
        else:
            new_key = next((name for name, value in added.items() if value is original[key] and is_array(value)), None)
            existing.append(None if new_key is None else (new_key, added.pop(new_key)))
    return MemberChanges(existing, inserted={}, appended=list(added.items()))


def _match_items(original: list[Any], new: list[Any]) -> MemberChanges:
    """Items are matched by identity, since equal ones are common. A new one takes a removed one's place."""
    existing: list[Pair | None] = [("", item) for item in original]
    inserted: dict[int, list[Any]] = {}
    for old_start, old_end, new_start, new_end in edits(list(map(id, original)), list(map(id, new))):
        room = old_end - old_start
        arriving = new[new_start:new_end]
        existing[old_start:old_end] = [None] * room
        for index, item in enumerate(arriving[:room], old_start):
            existing[index] = ("", item)
        if len(arriving) > room:
            inserted[old_end] = arriving[room:]
    appended = [("", item) for item in inserted.pop(len(original), [])]
    return MemberChanges(existing, inserted, appended)
