"""File events: following the journal as it grows, and recording changes in a workspace."""

from __future__ import annotations

import os
import queue
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from typing import NamedTuple

from watchdog.events import (
    DirCreatedEvent,
    DirDeletedEvent,
    DirMovedEvent,
    FileCreatedEvent,
    FileDeletedEvent,
    FileModifiedEvent,
    FileMovedEvent,
    FileSystemEvent,
    FileSystemEventHandler,
)
from watchdog.observers import Observer

from ..common.errors import Refusal
from ..common.folders import is_within
from ..common.machine import Machine
from ..common.redact import redact
from . import writer
from .ignoring import Ignores
from .record import FILE_CHANGE, Record

BATCH = 0.1  # seconds; saving a file raises several events, and git is asked once for all of them

# What two changes in a row come to, where that is not simply the second. A file that came and went is no change.
_NET_CHANGE = {("created", "deleted"): "", ("created", "modified"): "created", ("deleted", "created"): "modified"}
_WRITES: list[type[FileSystemEvent]] = [
    FileCreatedEvent,
    FileModifiedEvent,
    FileDeletedEvent,
    FileMovedEvent,
    DirCreatedEvent,
    DirDeletedEvent,
    DirMovedEvent,
]


class _Change(NamedTuple):
    path: str  # a folder's ends in a slash
    kind: str  # as watchdog names it
    moment: float  # when the path was first touched


@contextmanager
def observing(folders: Iterable[str], notify: Callable[[FileSystemEvent], object]) -> Generator[None]:
    """`notify` is called from another thread."""

    class Handler(FileSystemEventHandler):
        def on_any_event(self, event: FileSystemEvent) -> None:
            notify(event)

    observer = Observer()
    try:
        for folder in folders:
            observer.schedule(Handler(), folder, recursive=True, event_filter=_WRITES)
        observer.start()
    except OSError as error:
        raise Refusal(f"cannot watch for file changes: {error.strerror}", "raise the system's inotify limits") from None
    try:
        yield
    finally:
        observer.stop()


def record_changes(
    machine: Machine,
    workspace: str,
    roots: list[str],
    report: Callable[[str, str], None],
    ready: Callable[[], None],
    warn: Callable[[str], None],
) -> None:
    """Journals which files change under the roots, never what is in them, until it is interrupted."""
    events: queue.SimpleQueue[tuple[float, FileSystemEvent]] = queue.SimpleQueue()
    state = os.path.realpath(machine.state)
    with observing(roots, lambda event: events.put((time.time(), event))):
        ignores = Ignores(machine, roots, warn)
        ready()
        while True:
            batch = [events.get()]
            try:
                time.sleep(BATCH)
            finally:  # what was seen before Ctrl-C is still recorded
                batch += [events.get() for _ in range(events.qsize())]
                for change in _worth_recording(_net_changes(batch), ignores, state):
                    record = _describe(change, workspace)
                    writer.append(state, record.fields, change.moment)
                    report(record.detail, record.path)


def _describe(change: _Change, workspace: str) -> Record:
    record = Record()
    record.event = FILE_CHANGE
    record.project = workspace
    record.path = redact(change.path.removesuffix("/"))
    record.detail = change.kind
    return record


def _worth_recording(changes: list[_Change], ignores: Ignores, state: str) -> list[_Change]:
    changes = [change for change in changes if "/.git/" not in f"{change.path}/" and not is_within(change.path, state)]
    ignored = ignores.among([change.path for change in changes])
    return [change for change in changes if change.path not in ignored]


def _net_changes(batch: list[tuple[float, FileSystemEvent]]) -> list[_Change]:
    """What became of each file."""
    changes: dict[str, _Change] = {}
    for moment, event in batch:
        for path, kind in _steps(event, changes):
            change = _Change(path, kind, moment)
            if earlier := changes.pop(path, None):
                change = _Change(path, _NET_CHANGE.get((earlier.kind, kind), kind), earlier.moment)
            if change.path and change.kind:
                changes[path] = change
    return list(changes.values())


def _steps(event: FileSystemEvent, changes: dict[str, _Change]) -> list[tuple[str, str]]:
    """The paths that an event touches, and how."""
    source = os.fsdecode(event.src_path)
    if event.is_directory:
        # Of a folder that is moved out of sight, this is all that we hear.
        return [(f"{source}/", "deleted")] if event.event_type == "deleted" else []
    if event.event_type != "moved":
        return [(source, event.event_type)]
    # Editors save by renaming a temporary file over the old one.
    is_saved = source in changes and changes[source].kind == "created"
    return [(source, "deleted"), (os.fsdecode(event.dest_path), "modified" if is_saved else "created")]
