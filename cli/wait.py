"""Wait until an agent's turn ends, and print the state that it ended in.

Exits 1 if that is not one of the given states, or if the time runs out.

Examples:
  hookwright wait && notify-send 'An agent has finished'
  hookwright wait done --project . --timeout 30m
"""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from functools import cache

from ..common.folders import state_folder
from ..common.text import suggest
from ..journal.reader import Journal, Record
from ..journal.sessions import RECENT, STATES, Session, Sessions
from ..journal.writer import timestamp
from . import output, views

POLL = 0.05  # seconds
STRAGGLERS = 1


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("states", nargs="*", type=_state, metavar="STATE", help=f"any of: {', '.join(STATES)}")
    views.add_session_filters(parser)
    parser.add_argument("--timeout", type=views.seconds, metavar="TIME", help="seconds, or a time such as 30m")


def run(args: Namespace) -> int:
    began = time.time()
    journal, sessions = Journal(state_folder(os.environ)), Sessions()
    launched, is_project = timestamp(began - time.process_time() - POLL), cache(views.is_project)
    turns: dict[Session, int] = {}

    def updates() -> Iterator[tuple[Record, Session]]:
        for record in journal.read(timestamp(time.time() - RECENT)):
            session = sessions.update(record)
            if session and session.id.startswith(args.session) and is_project(session.project, args.project):
                yield record, session

    def finish(session: Session, turn_ended: bool) -> int:
        if turn_ended and session.turn == "ended":  # how the turn ended may be reported just after the session's end
            time.sleep(STRAGGLERS)
            list(updates())
        state = session.turn if turn_ended and session.state not in args.states else session.state
        output.say(state)
        return int(bool(args.states) and state not in args.states)

    while True:
        for record, session in updates():
            ended, turns[session] = session.turns_ended > turns.get(session, 0), session.turns_ended
            if record.time >= launched and (ended or session.state in args.states):
                return finish(session, ended)
        # A session that was named may be past its turn already. Of any other, the next turn is meant.
        for session in turns if args.session else ():
            if session.turn or session.state in args.states:
                return finish(session, bool(session.turn))
        if args.timeout is not None and time.time() - began >= args.timeout:
            output.error(f"no turn ended within {args.timeout:g} seconds")
            return 1
        time.sleep(POLL)


def _state(text: str) -> str:
    if text not in STATES:
        raise ArgumentTypeError(f"unknown state {text!r}: {suggest(text, STATES)}")
    return text
