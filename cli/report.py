"""Summarise the guard's verdicts and latency as Markdown. Without --with-inputs, it is safe to publish.

Examples:
  hookwright report --since 7d
  hookwright report --with-inputs --out report.md
"""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace

from ..common.folders import state_folder
from ..journal.reader import Journal
from ..journal.report import Tally, markdown
from . import output, views


def configure(parser: ArgumentParser) -> None:
    views.add_since(parser, "everything")
    parser.add_argument("--out", metavar="FILE", help="write it there")
    parser.add_argument("--with-inputs", action="store_true", help="add examples of what each rule met")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    journal, tally = Journal(state_folder(os.environ)), Tally()
    for record in views.read(journal, args.since or ""):
        tally.add(record)
    if args.json:
        text = json.dumps(tally.as_json(args.with_inputs) | {"bad_lines": journal.bad_lines}, indent=2)
    else:
        text = "\n".join(markdown(tally, args.with_inputs))
    if args.out:
        mode = 0o600 if args.with_inputs else 0o666
        with open(os.open(args.out, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "w", encoding="utf-8") as file:
            print(text, file=file)
    if args.out and not args.json:
        output.say(f"Wrote {args.out}.")
    else:
        print(text)
    return 0
