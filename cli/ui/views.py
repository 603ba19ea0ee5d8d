"""How the commands that read the journal show their progress, a session's state and a time."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator

from ...common.text import count
from ...journal.reader import Journal
from ...journal.record import Record, moment_of
from ...journal.views.sessions import Session, State
from . import output

STATE_STYLES: dict[State, str] = {
    "approval": "bold yellow",
    "question": "bold yellow",
    "waiting": "bold yellow",
    "failed": "red",
    "denied": "red",
    "interrupted": "red",
    "working": "cyan",
    "done": "green",
    "ended": "dim",
}
SHORT_ID = 13  # characters of a session's id
SLOW = 32 * 1024 * 1024  # bytes of journal that take long enough to deserve a progress bar


def read(journal: Journal, since: str = "", only_verdicts: bool = False) -> Iterator[Record]:
    if not sys.stderr.isatty() or (size := journal.size(since)) < SLOW:
        yield from journal.read(since, only_verdicts=only_verdicts)
    else:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as progress:
            task = progress.add_task("Reading the journal", total=size)
            yield from journal.read(since, lambda done: progress.advance(task, done), only_verdicts)
    if journal.bad_lines:
        print(f"Skipped {count(journal.bad_lines, 'unreadable line')} in the journal.", file=sys.stderr)


def state_of(session: Session, now: float) -> tuple[str, str]:
    """The words, and their style."""
    if silence := session.silence(now):
        return f"working, silent {output.age(silence)}", "magenta"
    return session.state, STATE_STYLES[session.state]


def clock(stamp: str, form: str = "%H:%M:%S") -> str:
    return time.strftime(form, time.localtime(moment_of(stamp)))
