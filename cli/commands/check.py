"""Show what the guard would say to a shell command, and which rule says it. The command is never run.

Examples:
  hookwright check 'git reset --hard'
  hookwright check 'cp .env /tmp' --json
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ...common.folders import shorten
from ...common.redact import redact
from ...guard.intents.calls import ParsedCall
from ...guard.policy.judge import judge
from ...guard.policy.load import load_policy
from ...guard.recording import listed
from ...guard.workspace import Workspace
from ..ui import output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("command", metavar="COMMAND", help="the command, in quotes")
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    workspace = Workspace(os.environ, os.getcwd())
    policy = load_policy(workspace.state, workspace.project, cache=os.path.isdir(workspace.state))
    if policy.broken:
        raise policy.broken
    action = ParsedCall("Bash", "Bash", {"command": args.command}, workspace)
    verdict = judge(action, policy)
    reason = verdict.reason or "No rule applies, so the agent's own permissions decide."
    intents = listed(action.intents, args.command)
    if args.json:
        fields = {"verdict": verdict.verdict, "rule": verdict.rule or None, "reason": reason}
        output.json(fields | {"subject": redact(verdict.subject), "intents": intents})
        return 0
    output.say(
        (verdict.verdict, f"bold {output.VERDICT_STYLES[verdict.verdict]}"),
        verdict.rule and f" by the rule {verdict.rule}",
    )
    output.say(reason)
    rows = [("  matched", shorten(redact(verdict.subject), workspace.home))] if verdict.subject else []
    output.table((), rows + [(f"  {found['access']}", shorten(found["path"], workspace.home)) for found in intents])
    return 0
