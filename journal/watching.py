"""File events: following the journal as it grows, and recording changes in a workspace."""

from __future__ import annotations

import os
import queue
import subprocess
import time
from collections.abc import Callable, Generator, Iterable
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
from ..common.folders import is_within, project_root
from ..common.machine import Machine
from ..common.redact import redact
from . import writer
from .timeline import FILE_CHANGE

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
    machine: Machine, workspace: str, roots: list[str], report: Callable[[str, str], None], ready: Callable[[], None]
) -> None:
    """Journals which files change under the roots, never what is in them, until it is interrupted."""
    events: queue.SimpleQueue[tuple[float, FileSystemEvent]] = queue.SimpleQueue()
    state = os.path.realpath(machine.state)
    with observing(roots, lambda event: events.put((time.time(), event))):
        ready()
        while True:
            batch = [events.get()]
            try:
                time.sleep(BATCH)
            finally:  # what was seen before Ctrl-C is still recorded
                batch += [events.get() for _ in range(events.qsize())]
                changes = {
                    p: c for p, c in _changes(batch).items() if "/.git/" not in f"{p}/" and not is_within(p, state)
                }
                ignored = _ignored_by_git(changes, machine)
                for path, (moment, kind) in changes.items():
                    if path not in ignored:
                        record = {"event": FILE_CHANGE, "project": workspace, "path": redact(path), "detail": kind}
                        writer.append(state, record, moment)
                        report(kind, path)


def _changes(batch: list[tuple[float, FileSystemEvent]]) -> dict[str, tuple[float, str]]:
    """What became of each file, and when it was first touched."""
    changes: dict[str, tuple[float, str]] = {}
    for moment, event in batch:
        # Of a folder that is moved out of sight, this is all that we hear.
        if event.is_directory and event.event_type != "deleted":
            continue
        source = os.fsdecode(event.src_path)
        steps = [(source, event.event_type)]
        if event.event_type == "moved":  # editors save by renaming a temporary file over the old one
            saved = changes.get(source, (0, ""))[1] == "created"
            steps = [(source, "deleted"), (os.fsdecode(event.dest_path), "modified" if saved else "created")]
        for path, kind in steps:
            first, was = changes.pop(path, (moment, ""))
            if path and (net := _NET_CHANGE.get((was, kind), kind)):
                changes[path] = first, net
    return changes


def _ignored_by_git(paths: Iterable[str], machine: Machine) -> set[str]:
    by_repository: dict[str, list[str]] = {}
    for path in paths:
        by_repository.setdefault(project_root(os.path.dirname(path), ""), []).append(path)
    ignored: set[str] = set()
    git = machine.which("git")
    for root, inside in by_repository.items():
        if git and os.path.exists(f"{root}/.git"):
            # A repository's own settings could name a program for fsmonitor, which git would run.
            command = [git, "-c", "core.fsmonitor=false", "-C", root, "check-ignore", "--stdin", "-z"]
            answer = subprocess.run(command, input=os.fsencode("\0".join(inside)), capture_output=True, env=machine.env)
            ignored.update(os.fsdecode(answer.stdout).split("\0"))
    return ignored
