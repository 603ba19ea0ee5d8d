"""Run the cases that `hookwright fixtures` wrote against today's policy. Exits 1 if a verdict has changed.

Examples:
  hookwright replay guard-cases
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...common.text import count, one_line
from ...guard import fixtures
from ..ui import output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    replayer = fixtures.Replayer(os.environ)
    results = [(path, case, replayer.verdict(case)) for path, case in fixtures.load(args.folder)]
    changed = [(path, case, now) for path, case, now in results if now.verdict != case.verdict]
    if args.json:
        rows = [
            {"file": str(p), "was": case.verdict, "now": now.verdict, "rule": now.rule or case.rule}
            for p, case, now in changed
        ]
        output.json({"cases": len(results), "changed": rows})
    else:
        for path, case, now in changed:
            output.say((f"{case.verdict} -> {now.verdict}", "bold"), f" ({now.rule or case.rule})  {path}")
            output.say("  ", one_line(str(case.input.get("command", case.input)), 200))
        output.say(f"{count(len(results), 'case')}, {len(changed):,} changed.")
    return int(bool(changed))
