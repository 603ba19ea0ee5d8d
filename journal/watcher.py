"""File events: following the journal as it grows, and recording changes in a workspace."""

from __future__ import annotations

import os
import queue
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager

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
from .views.timeline import FILE_CHANGE

BATCH = 0.1  # seconds; saving a file raises several events, and git is asked once for all of them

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
                for path, moment, kind in _worth_recording(_changes(batch), ignores, state):
                    record = {"event": FILE_CHANGE, "project": workspace, "path": path, "detail": kind}
                    writer.append(state, record, moment)
                    report(kind, path)


def _worth_recording(
    changes: dict[str, tuple[float, str]], ignores: Ignores, state: str
) -> Iterator[tuple[str, float, str]]:
    paths = [path for path in changes if "/.git/" not in f"{path}/" and not is_within(path, state)]
    ignored = ignores.among(paths)
    for path in paths:
        if path not in ignored:
            yield redact(path.removesuffix("/")), *changes[path]


def _changes(batch: list[tuple[float, FileSystemEvent]]) -> dict[str, tuple[float, str]]:
    """What became of each file, and when it was first touched. A folder's path ends in a slash."""
    changes: dict[str, tuple[float, str]] = {}
    for moment, event in batch:
        # Of a folder that is moved out of sight, this is all that we hear.
        if event.is_directory and event.event_type != "deleted":
            continue
        source = os.fsdecode(event.src_path) + ("/" if event.is_directory else "")
        steps = [(source, event.event_type)]
        if event.event_type == "moved":  # editors save by renaming a temporary file over the old one
            saved = changes.get(source, (0, ""))[1] == "created"
            steps = [(source, "deleted"), (os.fsdecode(event.dest_path), "modified" if saved else "created")]
        for path, kind in steps:
            first, was = changes.pop(path, (moment, ""))
            if path and (net := _NET_CHANGE.get((was, kind), kind)):
                changes[path] = first, net
    return changes
