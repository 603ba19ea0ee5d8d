"""Show the state of each agent session of the last day, those that need you first.

Examples:
  hookwright status
  hookwright status --json
"""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, Namespace

from ...common.folders import home_folder, shorten
from ...common.state import state_folder
from ...common.values import Object
from ...journal.reader import Journal
from ...journal.record import moment_of, timestamp
from ...journal.views.sessions import RECENT, Session, Sessions
from ..ui import options, output, views

_HEADER = ("SESSION", "AGENT", "PROJECT", "STATE", "AGE", "TOOL")


def configure(parser: ArgumentParser) -> None:
    options.add_since(parser, "24h")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    now = time.time()
    records = views.read(Journal(state_folder(os.environ)), args.since or timestamp(now - RECENT))
    sessions = Sessions(records).by_urgency()
    if args.json:
        output.json({"sessions": [_as_json(session, now) for session in sessions]})
    elif sessions:
        home = home_folder(os.environ)
        output.table(_HEADER, [_row(session, now, home) for session in sessions])
    else:
        output.say("No recent agent sessions. They appear once the guard is installed and an agent runs.")
    return 0


def _as_json(session: Session, now: float) -> Object:
    return {
        "id": session.id,
        "agent": session.agent,
        "project": session.project,
        "state": session.state,
        "since": session.since,
        "tool": session.tool or None,
        "last_turn": session.turn,
        "last_heard": session.last_heard,
        "silent": session.silence(now) > 0,
    }


def _row(session: Session, now: float, home: str) -> list[output.Part]:
    return [
        session.id[: views.SHORT_ID],
        session.agent,
        shorten(session.project, home),
        views.state_of(session, now),
        output.age(now - moment_of(session.since)),
        session.tool,
    ]
