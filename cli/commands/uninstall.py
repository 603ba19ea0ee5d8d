"""Take packs out again. Your journal, policy and backups stay.

Examples:
  hookwright uninstall                      every pack in your own settings
  hookwright uninstall acme --agent codex
  hookwright uninstall --primers -y         their sections in every project's instructions too
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ...installer import plan_uninstall
from ..ui import plans


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="the packs to remove (default: all in the scope)")
    plans.add_place_options(parser, "all")
    parser.add_argument("--primers", action="store_true", help="also remove their primers, from every project")
    plans.add_change_options(parser)


def run(args: Namespace) -> int:
    plan = plan_uninstall(args.names or None, agents=args.agent or None, scope=args.scope, primers=args.primers)
    return plans.carry_out(plan, args)
