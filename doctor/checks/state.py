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
from ...installer.plan.change import unwritable
from ...installer.state.receipts import damaged_receipts
from ...journal.reader import Journal
from ...journal.writer import SUFFIX, timestamp
from ..findings import Finding
from ..repairs import Repair
from ..survey import Survey

LARGE_JOURNAL = 200 * MEGABYTE


def receipts(survey: Survey) -> Iterator[Finding]:
    if error := survey.state_error:
        yield Finding(
            "damaged-state", "error", None, receipts_folder(survey.machine.state), None, error.message, error.hint
        )
        return
    for path in damaged_receipts(survey.draft):
        message, fix = "this receipt cannot be read, so it is ignored", "delete it, and install its pack again"
        repair = Repair("remove it", False, lambda planner, path=path: planner.draft.write(path, None, "receipt"))
        yield Finding("damaged-state", "warning", None, path, 1, message, fix, repair if path.is_file() else None)


def policies(survey: Survey) -> Iterator[Finding]:
    state, project = str(survey.machine.state), str(survey.machine.project)
    if not any(map(os.path.lexists, (policy_file(state), project_file(project)))):
        return
    try:
        policy = load_policy(state, project)
        error, ignored = policy.broken, policy.ignored
    except InvalidFile as caught:
        error, ignored = caught, []
    if error:
        message = f"{error.problem}, so the guard cannot check calls: in enforce mode, it asks about each"
        fix = error.hint or "correct it"
        yield Finding("broken-policy", "error", None, Path(error.path), error.line or 1, message, fix, packs=("guard",))
    for line, what in ignored:
        message = f"a project's policy can only tighten, so {what} is ignored"
        fix = f"move it to {survey.machine.show(policy_file(state))}"
        yield Finding(
            "ignored-policy", "warning", None, Path(project_file(project)), line, message, fix, packs=("guard",)
        )


def journal_size(survey: Survey) -> Iterator[Finding]:
    journal = Journal(survey.machine.state)
    if (size := journal.size()) > LARGE_JOURNAL:
        fix = f"set `keep_days` in {survey.machine.show(policy_file(survey.machine.state))}, or delete old days"
        message = f"the journal has grown to {size // MEGABYTE:,} MB"
        yield Finding("large-journal", "note", None, Path(journal.folder), None, message, fix, packs=("guard",))


def journal_access(survey: Survey) -> Iterator[Finding]:
    """The guard keeps quiet when it cannot record, so that it is never in the agent's way."""
    if not any(hook.pack == "guard" and not hook.missing_stub for hook in survey.hooks):
        return
    folder = Path(Journal(survey.machine.state).folder)
    today = folder / f"{timestamp(time.time())[:10]}{SUFFIX}"
    if problem := _why_unwritable(today):
        message = f"today's journal {problem}, so the guard records nothing"
        message = message.replace(str(survey.machine.state), survey.machine.show(survey.machine.state))
        yield Finding("unwritable-journal", "error", None, folder, None, message, "make it writable", packs=("guard",))


def _why_unwritable(path: Path) -> str:
    if os.path.exists(path) and not path.is_file():
        return "is not a regular file"
    existing = next(part for part in (path, *path.parents) if os.path.exists(part))
    disk = os.statvfs(existing)
    return "lies on a full disk" if disk.f_blocks and not disk.f_bavail else unwritable(path)
