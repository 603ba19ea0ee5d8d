"""Summarise the guard's verdicts and latency as Markdown. Without --with-inputs, it is safe to publish.

Examples:
  hookwright report --since 7d
  hookwright report --with-inputs --out report.md
"""

from __future__ import annotations

import json
import os
import stat
from argparse import ArgumentParser, Namespace

from ...common.state import state_folder
from ...journal.reader import Journal
from ...journal.views.report import Tally, markdown
from ..ui import options, output, views


def configure(parser: ArgumentParser) -> None:
    options.add_since(parser, "everything")
    parser.add_argument("--out", metavar="FILE", help="write it there")
    parser.add_argument("--with-inputs", action="store_true", help="add examples of what each rule met")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    journal = Journal(state_folder(os.environ))
    tally = Tally()
    for record in views.read(journal, args.since or "", only_verdicts=True):
        tally.add(record)
    if args.json:
        text = json.dumps(tally.as_json(args.with_inputs) | {"bad_lines": journal.bad_lines}, indent=2)
    else:
        text = "\n".join(markdown(tally, args.with_inputs))
    if args.out:
        _write(args.out, text, private=args.with_inputs)
    if args.out and not args.json:
        output.say(f"Wrote {args.out}.")
    else:
        print(text)
    return 0


def _write(path: str, text: str, private: bool) -> None:
    mode = 0o600 if private else 0o666
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, mode), "w", encoding="utf-8") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):  # not /dev/stdout or a pipe
            if private:  # first, so that a file which cannot be made private is left as it was
                os.fchmod(file.fileno(), 0o600)
            file.truncate()
        print(text, file=file)
