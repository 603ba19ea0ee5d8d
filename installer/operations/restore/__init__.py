"""Plans a restore, from each file as it was before the run, as the run left it, and as it is now."""

from ....common.machine import Machine
from ...plan.draft import Draft
from ...plan.model import Plan
from ...state.backups import backup_ids, find_backup, list_backups


def plan_restore(number: int | None = None, *, force: bool = False, machine: Machine | None = None) -> Plan:
    """Undoes a run, by default the latest, and keeps what came after it. Where the two collide, it refuses.

    With `force`, the run's files go back whole instead, and the backup of what they replace is never pruned.
    """
    # Only now, since every command imports this module and few restore.
    from .planner import Restore
    from .steps import Run

    machine = machine or Machine.detect()
    if number is None:
        number = max(backup_ids(machine), default=None)
    draft = Draft(machine)
    draft.summary = "There is no backup to restore."
    if number is not None:
        backups = list_backups(machine)
        Restore(draft, Run(find_backup(machine, backups, number), backups, machine), force).stage()
    return draft.plan(f"restore {number}", lambda: plan_restore(number, force=force, machine=machine))
