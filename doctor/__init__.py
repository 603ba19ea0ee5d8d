"""What is wired, what is wrong with it, and the plan that mends it. See docs/library.md and docs/doctor.md.

Nothing that is found in a file is ever run.
"""

from __future__ import annotations

from collections.abc import Iterable

from ..common.machine import Machine
from ..installer import Plan
from ..installer.inventory import Inventory, take_inventory
from .checks import CHECKS
from .findings import LEVELS, Finding
from .listing import Listed, Unreadable, list_hooks, list_unreadable

__all__ = ["Finding", "Listed", "Unreadable", "examine", "list_hooks", "list_unreadable", "plan_fixes"]


def examine(*, pack: str | None = None, machine: Machine | None = None) -> list[Finding]:
    """Errors first. With `pack`, only what concerns that pack or keeps its hooks from running."""
    findings = _findings(take_inventory(machine))
    return [finding for finding in findings if pack is None or pack in finding.packs]


def plan_fixes(findings: Iterable[Finding], *, machine: Machine | None = None) -> Plan:
    """Mends those of the findings that have a repair. Pass only the `certain` ones unless a person chose them."""
    from ..installer.operations.repair import RepairPlanner

    machine = machine or Machine.detect()
    chosen = {finding.identity for finding in findings}

    def plan() -> Plan:
        # Repairs hold the very objects that they change, so they come from an inventory of their own.
        inventory = take_inventory(machine)
        repairs = [found.repair.stage for found in _findings(inventory) if found.repair and found.identity in chosen]
        return RepairPlanner(inventory).plan(repairs, plan)

    return plan()


def _findings(inventory: Inventory) -> list[Finding]:
    findings = [finding for check in CHECKS for finding in check(inventory)]
    # Mending its event or its group would set off a hook that is known to block.
    blocking = [found for found in findings if found.blocks and not found.certain]
    events = {(found.file, found.event) for found in blocking}
    entries = {(found.file, found.subject) for found in blocking}
    for found in findings:
        renames = found.code == "miscased-event" and (found.file, found.event) in events
        wraps = found.code == "missing-group" and (found.file, found.subject) in entries
        if found.repair and (renames or wraps):
            found.repair.certain = False
    return sorted(findings, key=lambda found: (LEVELS.index(found.level), str(found.file), found.line or 0))
