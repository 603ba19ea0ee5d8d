"""Wait until an agent's turn ends, and print the state that it ended in.

If several sessions are in a turn, it waits for all of them.
Exits 1 if that is not one of the given states, or if the time runs out.

Examples:
  hookwright wait && notify-send 'An agent has finished'
  hookwright wait done --project . --timeout 30m
"""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from functools import cache

from ...common.state import state_folder
from ...common.text import listing, suggest
from ...journal.reader import Journal
from ...journal.record import Record, timestamp
from ...journal.views.sessions import RECENT, STATES, Session, State
from ...journal.views.waiting import Waiter
from ..ui import options, output, views

POLL = 0.05  # seconds


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("states", nargs="*", type=_state, metavar="STATE", help=f"any of: {', '.join(STATES)}")
    options.add_session_filters(parser)
    parser.add_argument("--timeout", type=options.seconds, metavar="TIME", help="seconds, or a time such as 30m")


def run(args: Namespace) -> int:
    began = time.monotonic()
    is_project = cache(options.is_project)

    def fits(session: Session) -> bool:
        return session.id.startswith(args.session) and is_project(session.project, args.project)

    journal = Journal(state_folder(os.environ))
    waiter = Waiter(args.states, fits, named=bool(args.session))
    since = timestamp(time.time() - RECENT)
    launched = timestamp(time.time() - time.process_time())
    journal.skip_days_before(since)
    news: list[Record] = []
    waiter.begin(_before_launch(journal.read(since), launched, news), time.time())
    while True:
        for record in news:
            waiter.add(record)
        elapsed = time.monotonic() - began
        if outcome := waiter.outcome(time.time(), elapsed):
            output.say(outcome.state)
            return 0 if outcome.wanted else 1
        if args.timeout is not None and elapsed >= args.timeout:
            output.error(_still_missing(waiter, args.timeout))
            return 1
        time.sleep(POLL)
        news = journal.news()


def _before_launch(records: Iterable[Record], launched: str, later: list[Record]) -> Iterator[Record]:
    """Leaves in `later` the last records, if they were written while Python was starting."""
    for record in records:
        later.append(record)
        if record.time <= launched or record.time > timestamp(time.time()):  # the clock may have been set back
            yield from later
            later.clear()


def _still_missing(waiter: Waiter, timeout: float) -> str:
    if working := [f"{session.id[: views.SHORT_ID]} ({session.state})" for session in waiter.working]:
        return f"the turn of {listing(working)} did not end within {timeout:g} seconds"
    return f"no turn ended within {timeout:g} seconds"


def _state(text: str) -> State:
    if text not in STATES:
        raise ArgumentTypeError(f"unknown state {text!r}: {suggest(text, STATES)}")
    return text
