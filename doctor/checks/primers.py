"""Checks of the sections that packs have put into projects' instructions."""

from __future__ import annotations

from collections.abc import Iterator

from ...installer.items.primers import StalePrimer, stale_primers, with_primers
from ...installer.plan.change import unwritable
from ..findings import Finding
from ..repairs import Repair
from ..survey import Survey


def orphaned_primers(survey: Survey) -> Iterator[Finding]:
    if survey.state_error:
        return
    installed = {receipt.place.name for receipt in survey.receipts} | {hook.pack for hook in survey.hooks}
    for file in with_primers(survey.draft):
        for name in sorted(file.markers.keys() - installed):
            repair = Repair("remove the section", False, lambda m, p=file.path, n=name: m.set_primer(p, n, ""))
            yield Finding(
                code="orphaned-primer",
                level="warning",
                agent=None,
                file=file.path,
                line=file.markers[name][0][1],
                message=f"this primer tells agents about {name}, which is not installed",
                fix=f"hookwright uninstall {name} --primers",
                repair=repair if file.is_paired(name) and not unwritable(file.path) else None,
                packs=(name,),
            )


def outdated_primers(survey: Survey) -> Iterator[Finding]:
    if not survey.state_error:
        yield from map(_outdated, stale_primers(survey.draft))


def _outdated(stale: StalePrimer) -> Finding:
    name = stale.place.name
    repair = Repair("write it anew", False, lambda planner: planner.set_primer(stale.path, name, stale.body))
    return Finding(
        code="outdated-primer",
        level="warning",
        agent=None,
        file=stale.path,
        line=stale.line,
        message=f"this primer is not what the installed version of {name} tells agents",
        fix=f"run `{stale.place.install_command()} --primers` in that project",
        repair=None if unwritable(stale.path) or stale.has_secret else repair,
        packs=(name,),
    )
