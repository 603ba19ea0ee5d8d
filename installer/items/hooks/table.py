"""Adds, updates and removes entries in one file's table of events, in ways that can be undone exactly."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from ....agents.agent import Agent
from ....agents.format import RawEntry, entries_in
from ....agents.locations import Source
from ....common.errors import InvalidFile
from ....common.values import KeyPath, Object, as_array, as_object, dig, has_kind, is_array, kind_name, kind_of
from ...editor import Document
from ...plan.draft import Draft
from ...state.origins import FileOrigin, as_created, close_origin, load_origin, save_origin

# Where an agent trusts hooks by position, these take the place of a removed group and of a removed handler.
PLACEHOLDER: Object = {"hooks": []}
IDLE_HANDLER: Object = {"type": "command", "command": "true"}


class HookTable:
    """The file's origin follows each change, and `finish` stages it."""

    def __init__(self, draft: Draft, agent: Agent, source: Source) -> None:
        self.draft = draft
        self.agent = agent
        self.source = source
        self.document = draft.document(source)
        self.changed = False

    @cached_property
    def origin(self) -> FileOrigin:
        return load_origin(self.draft, self.source.path)

    def entries(self) -> list[RawEntry]:
        return list(entries_in(self.source, self.document.value))

    def edit(self) -> Document:
        self.changed = True
        return self.draft.edit(self.source, self.agent.locations.lock_suffix)

    def append(self, event: str, matcher: str, handler: Object) -> None:
        """Always at the end and in a group of its own, so that nobody else's index changes."""
        items = self._make_room(event)
        if (spare := _trailing_placeholders(items)) and event not in self.origin.placeholders:
            self.origin = self.origin._replace(spare={**self.origin.spare, event: spare})
        items.append(self.item(matcher, handler))

    def item(self, matcher: str, handler: Object) -> Object:
        fields: Object = {"matcher": matcher} if matcher else {}
        return fields | {"hooks": [handler]} if self.agent.format.shape == "grouped" else handler | fields

    def _make_room(self, event: str) -> list[Any]:
        """The event's list, with the containers around it made where they are missing."""
        document = self.edit()
        if error := room_error(self.agent, self.source, document, event):
            raise error
        if not document.value:
            self._begin_file()
        self._complete_skeleton()
        container: Any = document.value
        key_path = (*self.source.root, event)
        for depth, key in enumerate(key_path, 1):
            if key not in container:
                container[key] = [] if depth == len(key_path) else {}
                self.origin = self.origin._replace(empty=_without(self.origin.empty, _name(key_path[:depth])))
            elif not container[key]:
                self._note_empty(key_path[:depth])
            container = container[key]
        return container

    def _begin_file(self) -> None:
        """Notes whether it is missing, blank or an empty object, since it has to go back to that."""
        document = self.document
        self.origin = self.origin._replace(created=False, blank=None)
        if not document.blank:
            self._note_empty(())
            return
        if document.data is None:
            self.origin = as_created(self.draft, self.origin)
        else:
            self.origin = self.origin._replace(blank=document.text)
        document.value.update(self.source.skeleton)

    def _note_empty(self, key_path: KeyPath) -> None:
        padding = self.document.padding(key_path)
        self.origin = self.origin._replace(empty={**self.origin.empty, _name(key_path): padding})

    def _complete_skeleton(self) -> None:
        """Not in a file that has hooks, which it might switch on."""
        value = self.document.value
        missing = {key: item for key, item in self.source.skeleton.items() if key not in value}
        if missing and not self.entries():
            value.update(missing)
            self.origin = self.origin._replace(added_keys=list(missing))

    def update(self, entry: RawEntry, matcher: str, handler: Object) -> None:
        self.edit()
        for key in entry.handler.keys() - handler.keys() - {"matcher"}:
            del entry.handler[key]
        entry.handler.update(handler)
        holder = entry.handler if entry.group is None else entry.group
        if matcher:
            holder["matcher"] = matcher
        else:
            holder.pop("matcher", None)

    def set_command(self, entry: RawEntry, command: str) -> None:
        self.edit()
        entry.handler[entry.command_key] = command

    def remove(self, entries: Iterable[RawEntry]) -> None:
        entries = list(entries)
        doomed = {id(entry.handler) for entry in entries}
        for event in dict.fromkeys(entry.event for entry in entries):
            items = dig(self.edit().value, *self.source.root, event)
            emptied = {id(item) for item in items if id(item) in doomed or self._thin_out(item, doomed)}
            if self.agent.trust.by_position:
                self._keep_positions(event, items, emptied)
            else:
                items[:] = [item for item in items if id(item) not in emptied]
            self._drop_if_empty((*self.source.root, event))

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
        self.draft.notes.append(
            f"In {self.draft.machine.show(self.source.path)}, a handler becomes `true` instead of going: "
            f"{self.agent.title} trusts the next one in its group by position."
        )

    def _keep_positions(self, event: str, items: list[Any], emptied: set[int]) -> None:
        for item in items:
            if id(item) in emptied:
                for key in item.keys() - {"hooks"}:
                    del item[key]
                item.setdefault("hooks", [])
        dropped = max(0, _trailing_placeholders(items) - self.origin.spare.get(event, 0))
        del items[len(items) - dropped :]
        self.count_placeholders(event, len(emptied) - dropped)
        if any(id(item) in emptied for item in items):
            self.mention_placeholder()

    def count_placeholders(self, event: str, gained: int) -> None:
        placeholders = _without(self.origin.placeholders, event)
        if (count := self.origin.placeholders.get(event, 0) + gained) > 0:
            placeholders[event] = count
        self.origin = self.origin._replace(placeholders=placeholders)

    def mention_placeholder(self) -> None:
        self.draft.notes.append(
            f"In {self.draft.machine.show(self.source.path)}, an empty group keeps the place of a removed one: "
            f"{self.agent.title} trusts the hooks after it by position."
        )

    def _drop_if_empty(self, key_path: KeyPath) -> None:
        document = self.document
        while not dig(document.value, *key_path):
            document.paddings[key_path] = self.origin.empty.get(_name(key_path), "")
            # Without its key, an earlier one of the same name would count again.
            if not key_path or _name(key_path) in self.origin.empty or key_path in document.duplicates:
                return
            del dig(document.value, *key_path[:-1])[key_path[-1]]
            key_path = key_path[:-1]

    def wrap(self, entry: RawEntry) -> None:
        """Puts a bare handler into a group in the same place, so that no other group's index changes."""
        items = dig(self.edit().value, *entry.key_path[:-1])
        matcher = entry.handler.pop("matcher", "")
        entry.handler.setdefault("type", "command")
        items[entry.key_path[-1]] = self.item(matcher, entry.handler)

    def rename_event(self, old: str, new: str) -> None:
        """If both exist, the old one's entries follow the others, whose positions stay."""
        events = as_object(dig(self.edit().value, *self.source.root))
        items = events.pop(old)
        if is_array(events.get(new)):
            events[new] += items
        else:
            events[new] = items

    def finish(self, in_use: bool) -> None:
        """Stages the bookkeeping. A file that no pack uses any more goes back to what it was before."""
        origin, document = self.origin, self.document
        path = document.path
        if in_use or origin.placeholders:
            save_origin(self.draft, origin)
            return
        if self.changed and origin.added_keys and not self.entries():
            for key in origin.added_keys:
                document.value.pop(key, None)
            self._drop_if_empty(())
        if self.changed and document.value in ({}, self.source.skeleton) and "comment" not in document.quirks:
            if origin.blank is not None:
                self.draft.write(path, origin.blank.encode(document.codec))
            elif origin.created and not path.is_symlink():
                self.draft.write(path, None)
        close_origin(self.draft, origin)


def room_error(agent: Agent, source: Source, document: Document, event: str) -> InvalidFile | None:
    """Why no entry can be added to an event: something else stands where its list, or the table, belongs."""
    key_path = (*source.root, event)
    container = document.value
    for depth, key in enumerate(key_path, 1):
        if key not in container:
            return None
        kind = list if depth == len(key_path) else dict
        if not has_kind(container[key], kind):
            problem = f"`{key}` is {kind_of(container[key])}, where {agent.title} expects {kind_name(kind)}"
            return InvalidFile(source.path, problem, document.line(key_path[:depth]), hint="correct it, or remove it")
        container = as_object(container[key])
    return None


def _without(mapping: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {other: value for other, value in mapping.items() if other != key}


def _trailing_placeholders(items: list[Any]) -> int:
    return next((count for count, item in enumerate(reversed(items)) if item != PLACEHOLDER), len(items))


def _name(key_path: KeyPath) -> str:
    return "/".join(map(str, key_path))
