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
from functools import cache

from ..common.folders import state_folder
from ..common.text import suggest
from ..journal.reader import Journal
from ..journal.sessions import RECENT, STATES, Session, Sessions
from ..journal.writer import timestamp
from . import output, views

POLL = 0.05  # seconds


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("states", nargs="*", type=_state, metavar="STATE", help=f"any of: {', '.join(STATES)}")
    views.add_session_filters(parser)
    parser.add_argument("--timeout", type=views.seconds, metavar="TIME", help="seconds, or a time such as 30m")


def run(args: Namespace) -> int:
    began = time.time()
    journal, sessions = Journal(state_folder(os.environ)), Sessions()
    launched, is_project = timestamp(began - time.process_time()), cache(views.is_project)
    turns: dict[Session, int] = {}
    first = True
    while True:
        for record in journal.read(timestamp(time.time() - RECENT)):
            session = sessions.update(record)
            if session and session.id.startswith(args.session) and is_project(session.project, args.project):
                ended, turns[session] = session.turns_ended > turns.get(session, 0), session.turns_ended
                if (not first or record.time >= launched) and (ended or session.state in args.states):
                    return _finish(session.turn if ended else session.state, args.states)
        # A session that was named may be past its turn already. Of any other, the next turn is meant.
        for session in turns if first and args.session else ():
            if session.turn or session.state in args.states:
                return _finish(session.state if session.state in args.states else session.turn, args.states)
        if args.timeout is not None and time.time() - began >= args.timeout:
            output.error(f"no turn ended within {args.timeout:g} seconds")
            return 1
        first = False
        time.sleep(POLL)


def _finish(state: str, wanted: list[str]) -> int:
    output.say(state)
    return int(bool(wanted) and state not in wanted)


def _state(text: str) -> str:
    if text not in STATES:
        raise ArgumentTypeError(f"unknown state {text!r}: {suggest(text, STATES)}")
    return text
