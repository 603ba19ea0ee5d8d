"""What the commands that change files share: their options, and showing, confirming and applying a plan."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ... import agents
from ...agents.locations import SCOPES
from ...common.values import Object
from ...installer import Change, Declined, Plan, Result, apply
from . import output

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": ""}


def add_place_options(parser: ArgumentParser, default_agents: str) -> None:
    help = f"{', '.join(agents.NAMES)}; may be repeated (default: {default_agents})"
    parser.add_argument("--agent", action="append", default=[], choices=agents.NAMES, metavar="A", help=help)
    help = "your own settings (the default), the project's shared ones, or its local ones"
    parser.add_argument("--scope", choices=SCOPES, default="user", help=help)


def add_change_options(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the plan, and change nothing")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    output.add_json_option(parser)


def carry_out(plan: Plan, args: Namespace, unattended: bool = False) -> int:
    """`unattended`: whether to go ahead when there is nobody to ask."""
    result, code = attempt(plan, args, unattended)
    if args.json:
        output.json(as_json(result))
    return code


def attempt(plan: Plan, args: Namespace, unattended: bool = False) -> tuple[Result, int]:
    asking = output.on_terminal() and not (args.yes or args.json)
    held_back = args.dry_run or not (args.yes or asking or unattended)
    if held_back and plan.changes:
        if not args.json:
            show(plan)
            _warn(plan)
        if not args.dry_run:
            output.error("there is no terminal to ask on", "add -y to go ahead", "Nothing was changed.")
        elif not args.json:
            output.say("Dry run: nothing was changed.")
        return Result(plan, None), 0 if args.dry_run else 1
    try:
        result = Result(plan, None) if held_back else apply(plan, _confirm if asking else None)
    except Declined:
        output.say("Nothing was changed.")
        return Result(plan, None), 1
    if not args.json:
        if not asking or not plan.changes:
            show(result.plan)
        _conclude(result)
    return result, 3 if result.plan.obstacles and not args.dry_run else 0


def show(plan: Plan) -> None:
    lines = plan.diff().split("\n")[:-1]
    for line in lines:
        header = line.startswith(("--- ", "+++ "))
        output.say((line, "bold" if header else _DIFF_STYLES.get(line[0], "bold")))
    if lines:
        output.say()
    for note in plan.notes:
        output.say(note)


def _confirm(plan: Plan) -> bool:
    import questionary

    show(plan)
    _warn(plan)
    sys.stdout.flush()
    return bool(questionary.confirm("Make these changes?", default=False, auto_enter=False).unsafe_ask())


def _warn(plan: Plan) -> None:
    for obstacle in plan.obstacles:
        output.say(("The hook will not run. ", "bold yellow"), obstacle)


def _conclude(result: Result) -> None:
    plan = result.plan
    if result.backup is None:
        output.say(plan.summary, " Nothing to change." if plan.action.startswith(("install", "restore ")) else "")
    else:
        output.say((plan.summary, "bold green"), f" To undo: hookwright restore {result.backup}")
    _warn(plan)
    for step in plan.next_steps:
        output.say("  ", step)


def _action(change: Change) -> str:
    if change.before is None:
        return "create"
    return "delete" if change.after is None else "modify"


def as_json(result: Result) -> Object:
    plan = result.plan
    changes = [
        {
            "file": str(change.path),
            "action": _action(change),
            "role": change.role,
            "diff": plan._replace(changes=(change,)).diff(),
        }
        for change in plan.changes
    ]
    return {
        "changed": result.backup is not None,
        "backup": result.backup,
        "summary": plan.summary,
        "changes": changes,
        "notes": plan.notes,
        "obstacles": plan.obstacles,
        "next_steps": plan.next_steps,
    }
