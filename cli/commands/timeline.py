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
from ...journal.reader import Journal, Record
from ...journal.scrub import rescrubbed, scrub_text
from ...journal.views.timeline import RecordedCall, Timeline, Turn
from ...journal.writer import DAY, timestamp
from ..ui import output, views


def configure(parser: ArgumentParser) -> None:
    views.add_session_filters(parser)
    parser.add_argument(
        "--path", type=os.path.realpath, metavar="PATH", help="only calls that touched this file or folder"
    )
    views.add_since(parser, "7d; everything with --session")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    journal = Journal(state_folder(os.environ))
    since, until = journal.span_of(args.session) if args.session else (timestamp(time.time() - 7 * DAY), "~")
    since = args.since or since
    is_project = cache(views.is_project)
    # Other sessions are read too: a change belongs to whichever call explains it best.
    records = takewhile(lambda record: record.time[:10] <= until, views.read(journal, since))
    timeline = Timeline(record for record in records if is_project(record.project, args.project))
    turns = [turn for turn in timeline.turns if turn.session.startswith(args.session)]
    changes = [] if args.session else timeline.other_changes
    if args.path:
        for turn in turns:
            turn.calls = [call for call in turn.calls if call.touches(args.path)]
        turns, changes = [turn for turn in turns if turn.calls], [c for c in changes if is_within(c.path, args.path)]
    for turn in turns:
        _rescrub(turn)
    if args.json:
        output.json({"turns": [*map(_turn_json, turns)], "other_changes": [*map(_change_json, changes)]})
        return 0
    home = home_folder(os.environ)
    for turn in turns:
        _show(turn, home)
    if changes:
        output.say(("Changed while no tool call was running", "bold"))
        for change in changes:
            output.say(
                f"  {views.clock(change.time, '%Y-%m-%d %H:%M:%S')} {change.detail} {shorten(change.path, home)}"
            )
    if not turns and not changes:
        output.say("Nothing was recorded that fits.", " --since reaches further back." if not args.session else "")
    return 0


def _rescrub(turn: Turn) -> None:
    if not turn.is_masked:
        turn.prompt, turn.answer = scrub_text(turn.prompt), scrub_text(turn.answer)
    for call in turn.calls:
        call.record = rescrubbed(call.record)


def _show(turn: Turn, home: str) -> None:
    def brief(path: str) -> str:
        return shorten(path.removeprefix(turn.project + "/"), home)

    title = f"{views.clock(turn.time, '%Y-%m-%d %H:%M')}  {turn.agent}  {shorten(turn.project, home)}"
    output.say((title, "bold"), (f"  {turn.session[:13]}", "dim"))
    if turn.prompt:
        output.say(("  > ", "cyan"), one_line(turn.prompt, 300))
    for call in turn.calls:
        record = call.record
        verdict = f"  [{record.verdict}: {record.rule}{'' if record.stopped else ', in shadow'}]" if record.rule else ""
        outcome = f"  ({call.outcome})" if call.outcome not in ("", "ok", "stopped") else ""
        when, what = f"  {views.clock(record.time)} ", one_line(call.summary, 200)
        output.say(
            (when, "dim"),
            (record.tool, "bold"),
            " ",
            what,
            (verdict, output.VERDICT_STYLES.get(record.verdict, "")),
            outcome,
        )
        for access, path in call.intents:
            output.say((f"{'':11}{access} {brief(path)}", "dim"))
        for change in call.changes:
            output.say(f"{'':11}{change.detail} while it ran: {brief(change.path)}")
    if turn.answer or turn.ending:
        output.say(("  < ", "green"), one_line(turn.answer, 300), (f"  [{turn.ending}]", "dim"))
    output.say()


def _turn_json(turn: Turn) -> Object:
    fields = {key: getattr(turn, key) for key in ("agent", "session", "project", "time", "prompt", "answer", "ending")}
    return fields | {"calls": [*map(_call_json, turn.calls)]}


def _call_json(call: RecordedCall) -> Object:
    fields = {
        key: getattr(call.record, key) for key in ("time", "tool", "input", "intents", "verdict", "rule", "mode", "ms")
    }
    return fields | {"outcome": call.outcome or None, "changed_meanwhile": [*map(_change_json, call.changes)]}


def _change_json(change: Record) -> Object:
    return {"time": change.time, "change": change.detail, "path": change.path}
