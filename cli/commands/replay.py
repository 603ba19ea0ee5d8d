"""Run the cases that `hookwright fixtures` wrote against today's policy. Exits 1 if a verdict has changed.

Examples:
  hookwright replay guard-cases
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NamedTuple

from ...common.text import count, one_line
from ...common.values import Object
from ...guard import fixtures
from ...guard.policy.judge import Verdict
from ..ui import output


class _Result(NamedTuple):
    path: Path
    fixture: fixtures.Fixture
    now: Verdict

    @property
    def rule(self) -> str:
        """The one that applies now, or else the one that no longer does."""
        return self.now.rule or self.fixture.rule


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    replayer = fixtures.Replayer(os.environ)
    results = [_Result(path, fixture, replayer.verdict(fixture)) for path, fixture in fixtures.load(args.folder)]
    changed = [result for result in results if result.now.verdict != result.fixture.verdict]
    if args.json:
        output.json({"cases": len(results), "changed": [_as_json(result) for result in changed]})
    else:
        for result in changed:
            _show(result)
        output.say(f"{count(len(results), 'case')}, {len(changed):,} changed.")
    return 1 if changed else 0


def _as_json(result: _Result) -> Object:
    return {"file": str(result.path), "was": result.fixture.verdict, "now": result.now.verdict, "rule": result.rule}


def _show(result: _Result) -> None:
    given = result.fixture.input
    output.say((f"{result.fixture.verdict} -> {result.now.verdict}", "bold"), f" ({result.rule})  {result.path}")
    output.say("  ", one_line(str(given.get("command", given)), 200))
