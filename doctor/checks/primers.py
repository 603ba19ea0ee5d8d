"""Checks of the sections that packs have put into projects' instructions."""

from __future__ import annotations

from collections.abc import Iterator

from ...installer.inventory import Inventory
from ...installer.items.primers import StalePrimer, instructions_with_primers, stale_primers
from ...installer.packs.instructions import Instructions
from ...installer.plan.change import unwritable
from ..findings import Finding, about_pack
from ..repairs import Repair


def orphaned_primers(inventory: Inventory) -> Iterator[Finding]:
    if inventory.state_error:
        return
    installed = {receipt.key.name for receipt in inventory.receipts} | {hook.pack for hook in inventory.hooks}
    for file in instructions_with_primers(inventory.draft):
        for name in sorted(file.markers.keys() - installed):
            yield _orphaned(file, name)


def _orphaned(file: Instructions, name: str) -> Finding:
    message = f"this primer tells agents about {name}, which is not installed"
    fix = f"hookwright uninstall {name} --primers"
    repair = None
    if file.is_paired(name) and not unwritable(file.path):
        repair = Repair("remove the section", lambda planner: planner.set_primer(file.path, name, body=""))
    return about_pack(name, file.path, "orphaned-primer", "warning", message, fix, repair, file.line(name))


def outdated_primers(inventory: Inventory) -> Iterator[Finding]:
    if not inventory.state_error:
        yield from map(_outdated, stale_primers(inventory.receipts, inventory.draft))


def _outdated(stale: StalePrimer) -> Finding:
    name = stale.key.name
    message = f"this primer is not what the installed version of {name} tells agents"
    fix = f"run `{stale.key.install_command()} --primers` in that project"
    repair = None
    if not (unwritable(stale.path) or stale.has_secret):
        repair = Repair("write it anew", lambda planner: planner.set_primer(stale.path, name, stale.body))
    return about_pack(name, stale.path, "outdated-primer", "warning", message, fix, repair, stale.line)
