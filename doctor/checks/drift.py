"""Checks of each install against its receipt."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...common.errors import HookwrightError, InvalidFile
from ...common.state import STUB, dispatcher_file
from ...common.text import listing
from ...installer import Pack
from ...installer.items.files import is_edited
from ...installer.items.hooks.comparing import Drift
from ...installer.operations.install import Install
from ...installer.packs.find import install_source, installed_pack, pack_as_installed
from ...installer.packs.marks import mark_of
from ...installer.plan.change import unwritable
from ...installer.plan.draft import Draft
from ...installer.state.receipts import Receipt
from ..findings import Finding
from ..repairs import Mending, Repair
from ..sharing import is_shared
from ..survey import Survey


def drift(survey: Survey) -> Iterator[Finding]:
    """Plans each install again on a scratch draft, and reports what that would change."""
    for receipt in survey.receipts_here:
        place = receipt.place
        try:
            pack = installed_pack(receipt, survey.machine)
            if pack.data != receipt.pack:
                yield _newer_version(survey, receipt, pack)
                pack = pack_as_installed(receipt, survey.machine)
        except HookwrightError as error:
            message = f"{place.name} is incomplete, so its hooks do nothing: {getattr(error, 'problem', error.message)}"
            path, fix = place.stub(survey.machine), place.install_command(install_source(place.name))
            yield Finding("orphaned-script", "error", None, path, 1, message, fix, packs=(place.name,))
            continue
        scratch = Draft(survey.machine)
        for agent in receipt.agents:
            install = Install(scratch, pack, place.scope, find_programs=False)
            with suppress(HookwrightError):  # another check says why a file cannot be read
                install.mend([agent], overwrite=receipt.files)
            wired = {source.path for source in receipt.sources(agent)}
            for found in install.wiring.drift:
                if found.table.source.path in wired:
                    yield from _entry_drift(survey, receipt, pack, found)
        if receipt.agents:
            yield from _script_drift(survey, receipt, pack, scratch)


def _newer_version(survey: Survey, receipt: Receipt, pack: Pack) -> Finding:
    place = receipt.place
    message = f"this hookwright has another version of {pack.name} than the one that is installed"
    path = place.stub(survey.machine)
    return Finding("outdated-stub", "warning", None, path, 1, message, place.install_command(), packs=(pack.name,))


def _repair(label: str, receipt: Receipt, mending: Mending, certain: bool) -> Repair:
    certain = certain and receipt.place.scope == "user"
    return Repair(label, certain, lambda planner: planner.mend(receipt.place, mending))


def _entry_drift(survey: Survey, receipt: Receipt, pack: Pack, found: Drift) -> Iterator[Finding]:
    table, name = found.table, pack.name
    agent, path, fix = table.agent.name, table.source.path, receipt.place.install_command()
    if receipt.place.scope == "project" and not pack.ready:
        fix += f"; if the project has a newer version, install path/to/{name} instead"
    writable = not unwritable(path)
    # One under a miscased event is not missing: mending the event brings it back.
    miscased = {table.agent.protocol.recased(entry.event) for entry in found.surplus}
    if missing := [hook.event for hook in found.missing if hook.event not in miscased]:
        message = f"the entries of {name} for {listing(dict.fromkeys(missing))} are gone, so it never fires there"
        # From settings that travel, another machine may have removed them on purpose.
        certain = not is_shared(path, survey.machine)
        repair = _repair("put them back", receipt, Mending(pack, {agent}), certain) if writable else None
        yield Finding("missing-entry", "error", agent, path, 1, message, fix, repair, packs=(name,))
    # A second copy of an entry is reported as a duplicate, and one under an unknown event as that.
    events = {entry.event for entry in table.entries() if mark_of(entry.command) == name}
    moved = [
        entry for entry in found.surplus if table.agent.protocol.event_named(entry.event) and entry.event not in events
    ]
    for entry in (*(entry for entry, _ in found.edited), *moved):
        message = f"this entry is not as an install of {name} writes it"
        repair = _repair("undo the edit", receipt, Mending(pack, {agent}, undo_edits=True), False) if writable else None
        line = table.document.line(entry.key_path)
        yield Finding("edited-entry", "warning", agent, path, line, message, fix, repair, entry.event, (name,))


def _script_drift(survey: Survey, receipt: Receipt, pack: Pack, scratch: Draft) -> Iterator[Finding]:
    place, machine = receipt.place, survey.machine
    scripts = {name: place.folder(machine) / name for name in (STUB, *pack.files)}
    if place.scope != "user":
        scripts[""] = dispatcher_file(machine.state)
    for name, path in scripts.items():
        try:
            wanted, present = scratch.read(path), survey.draft.read(path)
        except InvalidFile:
            continue
        if wanted is None:
            continue
        edited = is_edited(survey.draft, receipt, name)
        mending = Mending(pack, set(), overwrite={name} if edited else set())
        repair = _repair("write it anew", receipt, mending, certain=not edited)
        if present is None or (name == STUB and not os.access(path, os.X_OK)):
            yield from _dead_entries(survey, receipt, path, repair)
        elif edited or wanted != present:
            # Where the two agree, the edited copy is all that we have of it.
            yield _outdated_script(receipt, path, edited, repair if wanted != present else None)


def _dead_entries(survey: Survey, receipt: Receipt, path: Path, repair: Repair) -> Iterator[Finding]:
    place = receipt.place
    message = f"{survey.machine.show(path)} is {'not executable' if path.exists() else 'gone'}, so the hook never runs"
    for hook in survey.hooks:
        if (hook.pack, hook.source.scope) == (place.name, place.scope):
            yield hook.finding("orphaned-entry", "error", message, place.install_command())._replace(repair=repair)


def _outdated_script(receipt: Receipt, path: Path, edited: bool, repair: Repair | None) -> Finding:
    place = receipt.place
    how = "has been edited" if edited else "was written by another version of hookwright, or in another HOME"
    fix = place.install_command()
    if edited and path.name != STUB:
        fix = f"to undo the edit, move it away and run {place.install_command(install_source(place.name))}"
    message = f"this script of {place.name} {how}"
    return Finding("outdated-stub", "warning", None, path, 1, message, fix, repair, packs=(place.name,))
