"""Turn recorded decisions into test cases for `hookwright replay`, the riskiest first.

The cases hold redacted tool input and your paths: read them before you share them.

Examples:
  hookwright fixtures --out guard-cases --max 50
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from ...common.text import count
from ...guard import fixtures
from ...journal.reader import Journal
from ..ui import options, output, views


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write them to")
    parser.add_argument("--max", type=_positive, default=100, metavar="N", help="at most this many (default: 100)")
    options.add_since(parser, "everything")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    replayer = fixtures.Replayer(os.environ)
    records = views.read(Journal(replayer.here.state), args.since or "", only_verdicts=True)
    chosen = fixtures.choose(records, args.max, replayer)
    paths = fixtures.save(chosen, args.out) if chosen else []
    if args.json:
        output.json({"cases": [str(path) for path in paths]})
    elif paths:
        output.say(f"Wrote {count(len(paths), 'case')} to {args.out}.")
    else:
        output.say("No decisions are recorded yet.")
    return 0


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a number of 1 or more")
    return int(text)
