"""Adds, updates and removes entries in one file's table of events, in ways that can be undone exactly."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ....agents.agent import Agent
from ....agents.format import RawEntry, entries_in
from ....agents.locations import Source
from ....common.errors import InvalidFile
from ....common.values import KeyPath, Object, as_array, as_object, dig, is_array, kind_name, kind_of
from ...editor import Document
from ...plan.draft import Draft
from ...state.receipts import Ledger

PLACEHOLDER: Object = {"hooks": []}


class HookTable:
    def __init__(self, draft: Draft, agent: Agent, source: Source) -> None:
        self.draft, self.agent, self.source = draft, agent, source
        self.document = draft.document(source)
        self.changed = False

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.draft, self.source.path)

    def entries(self) -> list[RawEntry]:
        return list(entries_in(self.source, self.document.value))

    def edit(self) -> Document:
        self.changed = True
        return self.draft.edit(self.source, self.agent.locations.lock_suffix)

    def append(self, event: str, matcher: str, handler: Object) -> None:
        """Always at the end and in a group of its own, so that nobody else's index changes."""
        items = self._make_room((*self.source.root, event))
        if (spare := _trailing_placeholders(items)) and event not in self.ledger.placeholders:
            self.ledger.spare[event] = spare
        items.append(self.item(matcher, handler))

    def item(self, matcher: str, handler: Object) -> Object:
        fields: Object = {"matcher": matcher} if matcher else {}
        return fields | {"hooks": [handler]} if self.agent.format.shape == "grouped" else handler | fields

    def _make_room(self, key_path: KeyPath) -> list[Any]:
        document, ledger = self.edit(), self.ledger
        container: Any = document.value
        if document.blank and not container:
            ledger.created, ledger.blank = False, None if document.data is None else document.text
            if document.data is None:
                ledger.note_creation()
            container |= self.source.skeleton
        elif not container:
            ledger.created, ledger.blank, ledger.empty[""] = False, None, document.padding(())
        self._complete_skeleton()
        for depth, key in enumerate(key_path, 1):
            kind, here = list if depth == len(key_path) else dict, key_path[:depth]
            if key not in container:
                container[key] = kind()
                ledger.empty.pop(_name(here), None)
            elif not isinstance(container[key], kind):
                problem = f"`{key}` is {kind_of(container[key])}, where {self.agent.title} expects {kind_name(kind)}"
                raise InvalidFile(self.source.path, problem, document.line(here), hint="correct it, or remove it")
            elif not container[key]:
                ledger.empty[_name(here)] = document.padding(here)
            container = container[key]
        return container

    def _complete_skeleton(self) -> None:
        """Not in a file that has hooks, which it might switch on."""
        value = self.document.value
        missing = {key: item for key, item in self.source.skeleton.items() if key not in value}
        if missing and not self.entries():
            value.update(missing)
            self.ledger.added_keys = list(missing)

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
        entry.handler["command" if entry.handler.get("command") == entry.command else "bash"] = command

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
        for handler in (handler for handler in handlers if id(handler) in doomed):
            handler.clear()
            handler.update(type="command", command="true")
            self.draft.notes.append(
                f"In {self.draft.machine.show(self.source.path)}, a handler becomes `true` instead of going: "
                f"{self.agent.title} trusts the next one in its group by position."
            )
        return not handlers

    def _keep_positions(self, event: str, items: list[Any], emptied: set[int]) -> None:
        for item in (item for item in items if id(item) in emptied):
            for key in item.keys() - {"hooks"}:
                del item[key]
            item.setdefault("hooks", [])
        ledger = self.ledger
        dropped = max(0, _trailing_placeholders(items) - ledger.spare.get(event, 0))
        del items[len(items) - dropped :]
        if (left := ledger.placeholders.pop(event, 0) + len(emptied) - dropped) > 0:
            ledger.placeholders[event] = left
        if any(id(item) in emptied for item in items):
            self.draft.notes.append(
                f"In {self.draft.machine.show(self.source.path)}, an empty group keeps the place of a removed one: "
                f"{self.agent.title} trusts the hooks after it by position."
            )

    def _drop_if_empty(self, key_path: KeyPath) -> None:
        document = self.document
        while not dig(document.value, *key_path):
            document.paddings[key_path] = self.ledger.empty.get(_name(key_path), "")
            # Without its key, an earlier one of the same name would count again.
            if not key_path or _name(key_path) in self.ledger.empty or key_path in document.duplicates:
                return
            del dig(document.value, *key_path[:-1])[key_path[-1]]
            key_path = key_path[:-1]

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
        ledger, document, path = self.ledger, self.document, self.document.path
        if in_use or ledger.placeholders:
            ledger.save()
            return
        if self.changed and ledger.added_keys and not self.entries():
            for key in ledger.added_keys:
                document.value.pop(key, None)
            self._drop_if_empty(())
        if self.changed and document.value in ({}, self.source.skeleton) and "comment" not in document.quirks:
            if ledger.blank is not None:
                self.draft.write(path, ledger.blank.encode(document.codec))
            elif ledger.created and not path.is_symlink():
                self.draft.write(path, None)
        ledger.close()


def _trailing_placeholders(items: list[Any]) -> int:
    return next((count for count, item in enumerate(reversed(items)) if item != PLACEHOLDER), len(items))


def _name(key_path: KeyPath) -> str:
    return "/".join(map(str, key_path))
