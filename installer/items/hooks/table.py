"""Adds, updates and removes entries in one file's table of events."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ....agents.format import RawEntry
from ....common.values import Object, as_array, as_object, dig, is_array
from ..settings import SettingsEditor

# Where an agent trusts hooks by position, these take the place of a removed group and of a removed handler.
EMPTY_GROUP: Object = {"hooks": []}
IDLE_HANDLER: Object = {"type": "command", "command": "true"}


class HookTable:
    def __init__(self, editor: SettingsEditor) -> None:
        self.editor = editor
        self.agent = editor.agent
        self.source = editor.source

    def append(self, event: str, matcher: str, handler: Object) -> None:
        """Always at the end and in a group of its own, so that nobody else's index changes."""
        items = self.editor.container((*self.source.root, event), list)
        origin = self.editor.origin
        if (spare := _trailing_empty_groups(items)) and event not in origin.empty_groups:
            self.editor.origin = origin._replace(spare={**origin.spare, event: spare})
        items.append(self.item(matcher, handler))

    def item(self, matcher: str, handler: Object) -> Object:
        fields: Object = {"matcher": matcher} if matcher else {}
        return fields | {"hooks": [handler]} if self.agent.format.shape == "grouped" else handler | fields

    def update(self, entry: RawEntry, matcher: str, handler: Object) -> None:
        self.editor.edit()
        for key in entry.handler.keys() - handler.keys() - {"matcher"}:
            del entry.handler[key]
        entry.handler.update(handler)
        holder = entry.handler if entry.group is None else entry.group
        if matcher:
            holder["matcher"] = matcher
        else:
            holder.pop("matcher", None)

    def set_command(self, entry: RawEntry, command: str) -> None:
        self.editor.edit()
        entry.handler[entry.command_key] = command

    def remove(self, entries: Iterable[RawEntry]) -> None:
        entries = list(entries)
        doomed = {id(entry.handler) for entry in entries}
        for event in dict.fromkeys(entry.event for entry in entries):
            items = dig(self.editor.edit().value, *self.source.root, event)
            emptied = {id(item) for item in items if id(item) in doomed or self._thin_out(item, doomed)}
            if self.agent.trust.by_position:
                self._keep_positions(event, items, emptied)
            else:
                items[:] = [item for item in items if id(item) not in emptied]
            self.editor.drop_if_empty((*self.source.root, event))

    def _thin_out(self, group: Any, doomed: set[int]) -> bool:
        """Takes handlers out of a group, and says whether that emptied it."""
        handlers = as_array(dig(group, "hooks"))
        if doomed.isdisjoint(map(id, handlers)):
            return False
        while handlers and id(handlers[-1]) in doomed:
            handlers.pop()
        if not self.agent.trust.by_position:
            handlers[:] = [handler for handler in handlers if id(handler) not in doomed]
        for handler in handlers:
            if id(handler) in doomed:
                self._make_idle(handler)
        return not handlers

    def _make_idle(self, handler: Object) -> None:
        handler.clear()
        handler.update(IDLE_HANDLER)
        self._mention(
            "a handler becomes `true` instead of going: "
            f"{self.agent.title} trusts the next one in its group by position."
        )

    def _keep_positions(self, event: str, items: list[Any], emptied: set[int]) -> None:
        for item in items:
            if id(item) in emptied:
                for key in item.keys() - {"hooks"}:
                    del item[key]
                item.setdefault("hooks", [])
        dropped = max(0, _trailing_empty_groups(items) - self.editor.origin.spare.get(event, 0))
        del items[len(items) - dropped :]
        self.count_empty_groups(event, len(emptied) - dropped)
        if any(id(item) in emptied for item in items):
            self.mention_empty_group()

    def count_empty_groups(self, event: str, gained: int) -> None:
        counts = dict(self.editor.origin.empty_groups)
        if (count := counts.pop(event, 0) + gained) > 0:
            counts[event] = count
        self.editor.origin = self.editor.origin._replace(empty_groups=counts)

    def mention_empty_group(self) -> None:
        self._mention(
            "an empty group keeps the place of a removed one: "
            f"{self.agent.title} trusts the hooks after it by position."
        )

    def _mention(self, what: str) -> None:
        draft = self.editor.draft
        draft.notes.append(f"In {draft.machine.show(self.source.path)}, {what}")

    def wrap(self, entry: RawEntry) -> None:
        """Puts a bare handler into a group in the same place, so that no other group's index changes."""
        items = dig(self.editor.edit().value, *entry.key_path[:-1])
        matcher = entry.handler.pop("matcher", "")
        entry.handler.setdefault("type", "command")
        items[entry.key_path[-1]] = self.item(matcher, entry.handler)

    def rename_event(self, old: str, new: str) -> None:
        """If both exist, the old one's entries follow the others, whose positions stay."""
        events = as_object(dig(self.editor.edit().value, *self.source.root))
        items = events.pop(old)
        if is_array(events.get(new)):
            events[new] += items
        else:
            events[new] = items


def _trailing_empty_groups(items: list[Any]) -> int:
    return next((count for count, item in enumerate(reversed(items)) if item != EMPTY_GROUP), len(items))
