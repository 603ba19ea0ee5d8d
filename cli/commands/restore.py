"""Undo a run, and keep what came after it. A restore is a run too, so it can be undone.

Examples:
  hookwright restore          undo the latest run
  hookwright restore --list
  hookwright restore 7
  hookwright restore 7 --force
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...installer import Backup, Machine, list_backups, plan_restore
from ...installer.state.twins import FormerHome
from ..ui import output, plans


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", type=int, metavar="ID", help="the run to undo (default: the latest)")
    parser.add_argument("--list", action="store_true", help="show the backups")
    help = "put the run's files back whole; the backup of what that replaces is kept for good"
    parser.add_argument("--force", action="store_true", help=help)
    plans.add_change_options(parser)


def run(args: Namespace) -> int:
    if not args.list:
        return plans.carry_out(plan_restore(args.id, force=args.force), args)
    machine = Machine.detect()
    backups = list_backups(machine)
    if args.json:
        listed = [{"id": b.id, "time": b.time, "action": b.action, "files": _files(b, machine)} for b in backups]
        output.json({"backups": listed})
    elif backups:
        rows = ((str(b.id), b.time, b.action, ", ".join(map(machine.show, _files(b, machine)))) for b in backups)
        output.table(("ID", "TIME", "BEFORE", "FILES"), rows)
    else:
        output.say("There are no backups.")
    return 0


def _files(backup: Backup, machine: Machine) -> list[str]:
    """Those that restoring it here would change."""
    former = FormerHome(backup.home, backup.state)
    return [str(former.twin(Path(path), machine)) for path in backup.paths]
