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
from ...journal.reader import Journal, moment_of
from ...journal.views.sessions import RECENT, Sessions
from ...journal.writer import timestamp
from ..ui import output, views


def configure(parser: ArgumentParser) -> None:
    views.add_since(parser, "24h")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    now = time.time()
    sessions = Sessions(
        views.read(Journal(state_folder(os.environ)), args.since or timestamp(now - RECENT))
    ).by_urgency()
    if args.json:
        rows = [
            {"id": s.id, "agent": s.agent, "project": s.project, "state": s.state, "since": s.since}
            | {"tool": s.tool or None, "last_turn": s.turn or None, "last_heard": s.last_heard}
            | {"silent": bool(views.silence(s, now))}
            for s in sessions
        ]
        output.json({"sessions": rows})
    elif sessions:
        home = home_folder(os.environ)
        output.table(
            ("SESSION", "AGENT", "PROJECT", "STATE", "AGE", "TOOL"),
            (
                (
                    s.id[:13],
                    s.agent,
                    shorten(s.project, home),
                    views.state_of(s, now),
                    output.age(now - moment_of(s.since)),
                    s.tool,
                )
                for s in sessions
            ),
        )
    else:
        output.say("No recent agent sessions. They appear once the guard is installed and an agent runs.")
    return 0
