"""What the commands that read the journal share."""

from __future__ import annotations

import os
import re
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator

from ...common.folders import home_folder, is_within, project_root
from ...common.text import count
from ...journal.reader import Journal, Record, moment_of
from ...journal.views.sessions import SILENT, Session
from ...journal.writer import timestamp
from . import output

STATE_STYLES = {
    **dict.fromkeys(("approval", "question", "waiting"), "bold yellow"),
    **dict.fromkeys(("failed", "denied", "interrupted"), "red"),
    "working": "cyan",
    "done": "green",
    "ended": "dim",
}
SLOW = 32 * 1024 * 1024  # bytes of journal that take long enough to deserve a progress bar

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def seconds(text: str) -> float:
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw]?)", text.strip().lower())):
        raise ArgumentTypeError(f"{text!r} is not a time such as 90s, 30m, 2h or 7d")
    return float(match[1]) * _UNITS[match[2] or "s"]


def _since(text: str) -> str:
    from datetime import datetime

    try:
        moment = (
            time.time() - seconds(text) if text[-1:].lower() in _UNITS else datetime.fromisoformat(text).timestamp()
        )
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither an age such as 2h or 7d, nor a date such as 2027-01-31") from None
    return timestamp(max(0, moment))


def add_since(parser: ArgumentParser, default: str) -> None:
    help = f"an age such as 2h or 7d, or a local date and time (default: {default})"
    parser.add_argument("--since", type=_since, metavar="WHEN", help=help)


def add_session_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--session", default="", metavar="ID", help="an agent session's id, or the start of it")
    parser.add_argument("--project", default="", metavar="DIR", help="a project's folder, or its name")


def is_project(project: str, wanted: str) -> bool:
    if not wanted or wanted == os.path.basename(project):
        return True
    folder = os.path.realpath(wanted)
    return is_within(project, project_root(folder, home_folder(os.environ)) if os.path.isdir(folder) else folder)


def read(journal: Journal, since: str = "", only: bytes = b"") -> Iterator[Record]:
    if not sys.stderr.isatty() or (size := journal.size(since)) < SLOW:
        yield from journal.read(since, only_verdicts=bool(only))
    else:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as progress:
            task = progress.add_task("Reading the journal", total=size)
            yield from journal.read(since, lambda done: progress.advance(task, done), bool(only))
    if journal.bad_lines:
        print(f"Skipped {count(journal.bad_lines, 'unreadable line')} in the journal.", file=sys.stderr)


def silence(session: Session, now: float) -> float:
    """For how long a session that should be working has not been heard from, if that is long."""
    quiet = now - moment_of(session.last_heard)
    return quiet if session.state == "working" and quiet >= SILENT else 0


def state_of(session: Session, now: float) -> tuple[str, str]:
    if quiet := silence(session, now):
        return f"working, silent {output.age(quiet)}", "magenta"
    return session.state, STATE_STYLES[session.state]


def clock(stamp: str, form: str = "%H:%M:%S") -> str:
    return time.strftime(form, time.localtime(moment_of(stamp)))
