"""Put a pack's hooks into your agents' settings, or upgrade them in place.

Examples:
  hookwright install                        the guard, in shadow mode
  hookwright install --mode enforce         let it stop dangerous tool calls
  hookwright install ./acme --set level=lax
  hookwright install snippet.json --name notify --agent claude
  hookwright install ./acme --scope project --check
"""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ...installer import Plan, Result, load_pack, plan_install
from ..ui import output, plans


def configure(parser: ArgumentParser) -> None:
    help = "a YAML file, a folder with hookwright.yaml, a JSON snippet, or a ready or installed pack (default: guard)"
    parser.add_argument("pack", nargs="?", default="guard", metavar="PACK", help=help)
    parser.add_argument("--name", metavar="N", help="install it under this name")
    plans.add_place_options(parser, "those that are present")
    help = "set one of the pack's variables; remembered for later installs"
    parser.add_argument("--set", action="append", default=[], type=_assignment, metavar="KEY=VALUE", help=help)
    parser.add_argument("--mode", metavar="shadow|enforce", help="short for --set mode=...")
    parser.add_argument("--primers", action="store_true", help="also add its section to this project's instructions")
    parser.add_argument("--check", action="store_true", help="change nothing, and exit 1 if an install would")
    plans.add_change_options(parser)


def run(args: Namespace) -> int:
    pack = load_pack(args.pack, name=args.name, scope=args.scope)
    values = dict(args.set) | ({} if args.mode is None else {"mode": args.mode})
    plan = plan_install(
        pack, agents=args.agent, scope=args.scope, values=values, primers=args.primers, check=args.check
    )
    return _report_drift(plan, pack.name, args.json) if args.check else plans.carry_out(plan, args, unattended=True)


def _report_drift(plan: Plan, name: str, as_json: bool) -> int:
    if as_json:
        output.json(plans.as_json(Result(plan, None)))
    else:
        plans.show(plan)
        for obstacle in plan.obstacles:
            output.say(obstacle)
        output.say(
            f"{name} has drifted: an install would make these changes." if plan.changes else f"{name} is up to date."
        )
    return 1 if plan.changes or plan.obstacles else 0


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, value
