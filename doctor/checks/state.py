"""Checks of the state folder and the guard's policy."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path

from ...common.errors import InvalidFile
from ...common.files import MEGABYTE
from ...common.state import policy_file, receipts_folder
from ...guard.policy.load import load_policy, project_file
from ...installer.inventory import Inventory
from ...installer.inventory.stubs import missing_stub
from ...installer.plan.change import unwritable
from ...installer.state.origins import FILE_ORIGIN
from ...installer.state.receipts import RECEIPT, read_record, receipt_files
from ...journal.reader import Journal
from ...journal.writer import SUFFIX, timestamp
from ..findings import Finding, about_pack
from ..repairs import Repair

LARGE_JOURNAL = 200 * MEGABYTE


def receipts(inventory: Inventory) -> Iterator[Finding]:
    draft = inventory.draft
    if error := inventory.state_error:
        yield Finding("damaged-state", "error", error.message, error.hint, file=receipts_folder(draft.machine.state))
        return
    damaged = [path for path in receipt_files(draft, "pack") if not read_record(draft, path, RECEIPT)]
    damaged += [path for path in receipt_files(draft, "file") if not read_record(draft, path, FILE_ORIGIN)]
    yield from map(_damaged_receipt, damaged)


def _damaged_receipt(path: Path) -> Finding:
    message, fix = "this receipt cannot be read, so it is ignored", "delete it, and install its pack again"
    repair = Repair("remove it", lambda planner: planner.drop_receipt(path))
    return Finding(
        "damaged-state", "warning", message, fix, file=path, line=1, repair=repair if path.is_file() else None
    )


def policies(inventory: Inventory) -> Iterator[Finding]:
    state, project = str(inventory.machine.state), str(inventory.machine.project)
    if not any(map(os.path.lexists, (policy_file(state), project_file(project)))):
        return
    try:
        policy = load_policy(state, project)
    except InvalidFile as error:
        yield _broken_policy(error)
        return
    if policy.broken:
        yield _broken_policy(policy.broken)
    for line, what in policy.ignored:
        message = f"a project's policy can only tighten, so {what} is ignored"
        fix = f"move it to {inventory.machine.show(policy_file(state))}"
        yield about_pack("guard", Path(project_file(project)), "ignored-policy", "warning", message, fix, line=line)


def _broken_policy(error: InvalidFile) -> Finding:
    message = f"{error.problem}, so the guard cannot check calls: in enforce mode, it asks about each"
    fix = error.hint or "correct it"
    return about_pack("guard", Path(error.path), "broken-policy", "error", message, fix, line=error.line or 1)


def journal_size(inventory: Inventory) -> Iterator[Finding]:
    journal = Journal(inventory.machine.state)
    if (size := journal.size()) > LARGE_JOURNAL:
        fix = f"set `keep_days` in {inventory.machine.show(policy_file(inventory.machine.state))}, or delete old days"
        message = f"the journal has grown to {size // MEGABYTE:,} MB"
        yield Finding("large-journal", "note", message, fix, file=Path(journal.folder), packs=("guard",))


def journal_access(inventory: Inventory) -> Iterator[Finding]:
    """The guard keeps quiet when it cannot record, so that it is never in the agent's way."""
    if not any(hook.pack == "guard" and not missing_stub(hook, inventory) for hook in inventory.hooks):
        return
    folder = Path(Journal(inventory.machine.state).folder)
    today = folder / f"{timestamp(time.time())[:10]}{SUFFIX}"
    if problem := _why_unwritable(today):
        message = f"today's journal {problem}, so the guard records nothing"
        message = message.replace(str(inventory.machine.state), inventory.machine.show(inventory.machine.state))
        yield Finding("unwritable-journal", "error", message, "make it writable", file=folder, packs=("guard",))


def _why_unwritable(path: Path) -> str:
    if os.path.exists(path) and not path.is_file():
        return "is not a regular file"
    existing = next(part for part in (path, *path.parents) if os.path.exists(part))
    disk = os.statvfs(existing)
    return "lies on a full disk" if disk.f_blocks and not disk.f_bavail else unwritable(path)
