"""Show each turn's prompt, tool calls, files and answer.

Examples:
  hookwright timeline --since 2h
  hookwright timeline --project . --path src/app.py
  hookwright timeline --session 27c016db --json
"""

from __future__ import annotations

import os
import time
from argparse import ArgumentParser, Namespace
from functools import cache
from itertools import takewhile

from ...common.folders import home_folder, is_within, shorten
from ...common.state import state_folder
from ...common.text import one_line
from ...common.values import Object
from ...journal.reader import Journal
from ...journal.record import Record, day_of, timestamp
from ...journal.scrub import rescrubbed, scrub_text
from ...journal.views.timeline import RecordedCall, Timeline, Turn
from ...journal.writer import DAY
from ..ui import options, output, views

_UNDER_CALL = " " * len("  12:00:00 ")


def configure(parser: ArgumentParser) -> None:
    options.add_session_filters(parser)
    parser.add_argument(
        "--path", type=os.path.realpath, metavar="PATH", help="only calls that touched this file or folder"
    )
    options.add_since(parser, "7d; everything with --session")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    timeline = _read(args)
    turns = [turn for turn in timeline.turns if turn.session.startswith(args.session)]
    changes = [] if args.session else timeline.other_changes
    if args.path:
        turns = _narrowed_to(args.path, turns)
        changes = [change for change in changes if is_within(change.path, args.path)]
    for turn in turns:
        _rescrub(turn)
    if args.json:
        output.json({"turns": [*map(_turn_json, turns)], "other_changes": [*map(_change_json, changes)]})
    elif turns or changes:
        _show(turns, changes, home_folder(os.environ))
    elif args.session:
        output.say("Nothing was recorded that fits.")
    else:
        output.say("Nothing was recorded that fits. --since reaches further back.")
    return 0


def _read(args: Namespace) -> Timeline:
    journal = Journal(state_folder(os.environ))
    # Other sessions are read too: a change belongs to whichever call explains it best.
    if args.session:
        first_day, last_day = journal.span_of(args.session)
        records = views.read(journal, args.since or first_day)
        records = takewhile(lambda record: day_of(record.time) <= last_day, records)
    else:
        records = views.read(journal, args.since or timestamp(time.time() - 7 * DAY))
    if args.project:
        is_project = cache(options.is_project)
        records = (record for record in records if is_project(record.project, args.project))
    return Timeline(records)


def _narrowed_to(path: str, turns: list[Turn]) -> list[Turn]:
    for turn in turns:
        turn.calls = [call for call in turn.calls if call.touches(path)]
    return [turn for turn in turns if turn.calls]


def _rescrub(turn: Turn) -> None:
    if not turn.is_masked:
        turn.prompt = scrub_text(turn.prompt)
        turn.answer = scrub_text(turn.answer)
    for call in turn.calls:
        call.record = rescrubbed(call.record)


def _show(turns: list[Turn], changes: list[Record], home: str) -> None:
    for turn in turns:
        _show_turn(turn, home)
    if changes:
        output.say(("Changed while no tool call was running", "bold"))
    for change in changes:
        when = views.clock(change.time, "%Y-%m-%d %H:%M:%S")
        output.say(f"  {when} {change.detail} {shorten(change.path, home)}")


def _show_turn(turn: Turn, home: str) -> None:
    def brief(path: str) -> str:
        return shorten(path.removeprefix(turn.project + "/"), home)

    title = f"{views.clock(turn.time, '%Y-%m-%d %H:%M')}  {turn.agent}  {shorten(turn.project, home)}"
    output.say((title, "bold"), (f"  {turn.session[: views.SHORT_ID]}", "dim"))
    if turn.prompt:
        output.say(("  > ", "cyan"), one_line(turn.prompt, 300))
    for call in turn.calls:
        output.say(*_call_line(call))
        for access, path in call.intents:
            output.say((f"{_UNDER_CALL}{access} {brief(path)}", "dim"))
        for change in call.changes:
            output.say(f"{_UNDER_CALL}{change.detail} while it ran: {brief(change.path)}")
    if turn.answer or turn.ending:
        output.say(("  < ", "green"), one_line(turn.answer, 300), (f"  [{turn.ending}]", "dim"))
    output.say()


def _call_line(call: RecordedCall) -> list[output.Part]:
    record = call.record
    line: list[output.Part] = [
        (f"  {views.clock(record.time)} ", "dim"),
        (record.tool, "bold"),
        f" {one_line(call.summary, 200)}",
    ]
    if record.rule:
        shadow = "" if record.stopped else ", in shadow"
        line.append((f"  [{record.verdict}: {record.rule}{shadow}]", output.VERDICT_STYLES.get(record.verdict, "")))
    if call.outcome in ("failed", "denied"):
        line.append(f"  ({call.outcome})")
    return line


def _turn_json(turn: Turn) -> Object:
    return {
        "agent": turn.agent,
        "session": turn.session,
        "project": turn.project,
        "time": turn.time,
        "prompt": turn.prompt,
        "answer": turn.answer,
        "ending": turn.ending,
        "calls": [_call_json(call) for call in turn.calls],
    }


def _call_json(call: RecordedCall) -> Object:
    record = call.record
    return {
        "time": record.time,
        "tool": record.tool,
        "input": record.input,
        "intents": record.intents,
        "verdict": record.verdict,
        "rule": record.rule,
        "mode": record.mode,
        "ms": record.ms,
        "outcome": call.outcome,
        "changed_meanwhile": [_change_json(change) for change in call.changes],
    }


def _change_json(change: Record) -> Object:
    return {"time": change.time, "change": change.detail, "path": change.path}
