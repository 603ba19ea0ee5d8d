"""Show what the guard would say to a shell command, and which rule says it. The command is never run.

Examples:
  hookwright check 'git reset --hard'
  hookwright check 'cp .env /tmp' --json
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ...agents.tools import COMMAND, SHELL
from ...common.folders import shorten
from ...common.redact import redact
from ...common.values import Object
from ...guard.intents.calls import ParsedCall
from ...guard.policy.judge import Verdict, judge
from ...guard.policy.load import load_policy
from ...guard.recording import intents_of_command
from ...guard.workspace import Workspace
from ..ui import output

NO_RULE = "No rule applies, so the agent's own permissions decide."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("command", metavar="COMMAND", help="the command, in quotes")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    workspace = Workspace(os.environ, os.getcwd())
    policy = load_policy(workspace.state, workspace.project, cache=os.path.isdir(workspace.state))
    if policy.broken:
        raise policy.broken
    call = ParsedCall(SHELL, SHELL, {COMMAND: args.command}, workspace)
    verdict = judge(call, policy)
    intents = intents_of_command(call.intents, args.command)
    if args.json:
        output.json(_as_json(verdict, intents))
    else:
        _show(verdict, intents, workspace.home)
    return 0


def _as_json(verdict: Verdict, intents: list[Object]) -> Object:
    return {
        "verdict": verdict.verdict,
        "rule": verdict.rule or None,
        "reason": verdict.reason or NO_RULE,
        "subject": redact(verdict.subject),
        "intents": intents,
    }


def _show(verdict: Verdict, intents: list[Object], home: str) -> None:
    by_rule = f" by the rule {verdict.rule}" if verdict.rule else ""
    output.say((verdict.verdict, f"bold {output.VERDICT_STYLES[verdict.verdict]}"), by_rule)
    output.say(verdict.reason or NO_RULE)
    rows = [(f"  {intent['access']}", shorten(intent["path"], home)) for intent in intents]
    if verdict.subject:
        rows.insert(0, ("  matched", shorten(redact(verdict.subject), home)))
    output.table((), rows)
