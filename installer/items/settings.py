"""Changes one settings file in ways that can be undone exactly. All kinds of item go through this."""

from functools import cached_property
from pathlib import Path
from typing import Any

from ...agents.agent import Agent
from ...agents.format import RawEntry, entries_in
from ...agents.locations import Source
from ...common.errors import InvalidFile
from ...common.values import KeyPath, as_object, dig, has_kind, kind_name, kind_of
from ..editor import Document
from ..plan.draft import Draft
from ..state.origins import FileOrigin, as_created, close_origin, load_origin, save_origin


class SettingsEditor:
    """The file's origin follows each change, and `finish` stages it."""

    def __init__(self, draft: Draft, agent: Agent, source: Source) -> None:
        self.draft = draft
        self.agent = agent
        self.source = source
        self.document = draft.document(source)
        self.changed = False
        self._is_untouched_and_empty = not self.document.value

    @cached_property
    def origin(self) -> FileOrigin:
        return load_origin(self.draft, self.source.path)

    def entries(self) -> list[RawEntry]:
        return list(entries_in(self.source, self.document.value))

    def edit(self) -> Document:
        self.changed = True
        return self.draft.edit(self.source, self.agent.locations.lock_suffix)

    def set(self, key_path: tuple[str, ...], value: object) -> None:
        """For an item that is one value. While it stands, the file counts as in use."""
        self.container(key_path[:-1], dict)[key_path[-1]] = value
        if list(key_path) not in self.origin.held:
            self.origin = self.origin._replace(held=[*self.origin.held, list(key_path)])

    def unset(self, key_path: tuple[str, ...]) -> None:
        del dig(self.edit().value, *key_path[:-1])[key_path[-1]]
        self.drop_if_empty(key_path[:-1])

    def container(self, key_path: tuple[str, ...], kind: type) -> Any:
        """The list or object there. It is made if it is missing, and so are the objects around it."""
        document = self.edit()
        if error := container_error(self.agent, document, self.source.path, key_path, kind):
            raise error
        if self._is_untouched_and_empty:
            self._begin_file()
        self._complete_skeleton()
        container: Any = document.value
        for depth, key in enumerate(key_path, 1):
            if key not in container:
                container[key] = kind() if depth == len(key_path) else {}
                self._forget_empty(key_path[:depth])
            elif not container[key]:
                self._note_empty(key_path[:depth])
            container = container[key]
        return container

    def drop_if_empty(self, key_path: KeyPath) -> None:
        """Takes out a container that has been emptied, and those around it, unless they were there before us."""
        document = self.document
        while not dig(document.value, *key_path):
            document.paddings[key_path] = self.origin.empty.get(_name(key_path), "")
            # Without its key, an earlier one of the same name would count again.
            if not key_path or _name(key_path) in self.origin.empty or key_path in document.duplicates:
                return
            del dig(document.value, *key_path[:-1])[key_path[-1]]
            key_path = key_path[:-1]

    def finish(self, has_our_hooks: bool) -> None:
        """Stages the origin. A file that no pack uses any more goes back to what it was before."""
        held = [key_path for key_path in self.origin.held if dig(self.document.value, *key_path) is not None]
        origin = self.origin._replace(held=held)
        if has_our_hooks or held or origin.empty_groups:
            save_origin(self.draft, origin)
            return
        if self.changed:
            self._go_back()
        close_origin(self.draft, origin)

    def _go_back(self) -> None:
        origin, document = self.origin, self.document
        if origin.added_keys and not self.entries():
            for key in origin.added_keys:
                document.value.pop(key, None)
            self.drop_if_empty(())
        if document.value in ({}, self.source.skeleton) and "comment" not in document.quirks:
            if origin.blank is not None:
                self.draft.write(document.path, origin.blank.encode(document.codec))
            elif origin.created and not document.path.is_symlink():
                self.draft.write(document.path, None)

    def _begin_file(self) -> None:
        """Notes whether it is missing, blank or an empty object, since it has to go back to that."""
        self._is_untouched_and_empty = False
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

    def _complete_skeleton(self) -> None:
        """Not in a file that has hooks, which it might switch on."""
        value = self.document.value
        missing = {key: item for key, item in self.source.skeleton.items() if key not in value}
        if missing and not self.entries():
            value.update(missing)
            self.origin = self.origin._replace(added_keys=list(missing))

    def _note_empty(self, key_path: KeyPath) -> None:
        padding = self.document.padding(key_path)
        self.origin = self.origin._replace(empty={**self.origin.empty, _name(key_path): padding})

    def _forget_empty(self, key_path: KeyPath) -> None:
        others = {name: padding for name, padding in self.origin.empty.items() if name != _name(key_path)}
        self.origin = self.origin._replace(empty=others)


def container_error(
    agent: Agent, document: Document, path: Path, key_path: tuple[str, ...], kind: type
) -> InvalidFile | None:
    """Why nothing can be put there: another value stands where the container, or an object around it, belongs."""
    container = document.value
    for depth, key in enumerate(key_path, 1):
        if key not in container:
            return None
        expected = kind if depth == len(key_path) else dict
        if not has_kind(container[key], expected):
            problem = f"`{key}` is {kind_of(container[key])}, where {agent.title} expects {kind_name(expected)}"
            return InvalidFile(path, problem, document.line(key_path[:depth]), hint="correct it, or remove it")
        container = as_object(container[key])
    return None


def _name(key_path: KeyPath) -> str:
    return "/".join(map(str, key_path))
