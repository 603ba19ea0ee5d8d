"""Checks of each install against its receipt: the drift that `install` would find, put into words."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ... import agents
from ...common.errors import HookwrightError, InvalidFile, Refusal
from ...common.state import STUB
from ...common.text import listing
from ...installer.inventory import Inventory
from ...installer.inventory.files import SettingsFile
from ...installer.items import files, hooks
from ...installer.items.hooks.comparing import FileDrift
from ...installer.items.kind import Wanted
from ...installer.operations.wanted import as_installed
from ...installer.packs.find import install_source, installed_pack, pack_as_installed
from ...installer.packs.marks import mark_of
from ...installer.packs.model import Pack
from ...installer.state.receipts import InstallKey, Receipt, project_key
from ..findings import Finding, about_hook, about_pack
from ..repairs import Repair


def drift(inventory: Inventory) -> Iterator[Finding]:
    in_view = ("", project_key("project", inventory.machine))
    for receipt in inventory.receipts:
        if receipt.key.project in in_view:
            yield from _drift_of(receipt, inventory)


def _drift_of(receipt: Receipt, inventory: Inventory) -> Iterator[Finding]:
    key, stub = receipt.key, receipt.key.stub(inventory.machine)
    reinstall = key.install_command(install_source(key.name))
    try:
        pack = installed_pack(receipt, inventory.machine)
        if pack.data != receipt.pack:
            message = f"this hookwright has another version of {key.name} than the one that is installed"
            yield about_pack(key.name, stub, "outdated-stub", "warning", message, key.install_command())
            pack = pack_as_installed(receipt, inventory.machine)
    except HookwrightError as error:
        yield _incomplete(key, stub, getattr(error, "problem", error.message), reinstall)
        return
    try:
        if receipt.agents:
            yield from _compare(pack, receipt, inventory)
    except InvalidFile as error:  # one of its scripts
        fix = f"{error.hint or 'make it readable'}, and run {reinstall}"
        yield _incomplete(key, Path(error.path), error.problem, fix)
    except Refusal:  # today's rules refuse what it holds, so there is nothing to compare it with
        if stub.exists() and not os.access(stub, os.X_OK):
            yield from _dead_entries(key, stub, inventory, repair=None)


def _incomplete(key: InstallKey, path: Path, problem: str, fix: str) -> Finding:
    message = f"{key.name} is incomplete, so its hooks do nothing: {problem}"
    return about_pack(key.name, path, "orphaned-script", "error", message, fix)


def _compare(pack: Pack, receipt: Receipt, inventory: Inventory) -> Iterator[Finding]:
    wanted = as_installed(pack, receipt.key, [name for name in receipt.agents if name in agents.NAMES], inventory)
    scripts = files.compare(wanted, inventory)  # first, since no entry can be put back while one is unreadable
    for profile in hooks.compare(wanted, inventory):
        wired = {source.path for source in receipt.sources(profile.agent.name)}
        for found in profile.files:
            if found.file.source.path in wired:
                yield from _missing_entries(found, wanted)
                yield from _edited_entries(found, wanted)
    yield from _script_drift(scripts, wanted, inventory)


def _repair(
    label: str,
    wanted: Wanted,
    *,
    certain: bool,
    agents: Sequence[str] = (),
    undo_edits: bool = False,
    overwrite: Sequence[str] = (),
) -> Repair:
    return Repair(
        label,
        lambda planner: planner.mend(
            wanted.key, wanted.pack, agents=agents, undo_edits=undo_edits, overwrite=overwrite
        ),
        certain=certain and wanted.key.scope == "user",
    )


def _missing_entries(found: FileDrift, wanted: Wanted) -> Iterator[Finding]:
    file, name = found.file, wanted.pack.name
    # One under a miscased event is not missing: mending the event brings it back.
    miscased = {file.agent.protocol.recased(hook.entry.event) for hook in found.surplus}
    events = dict.fromkeys(hook.event for hook in found.missing if hook.event not in miscased)
    if not events:
        return
    # From settings that travel, another machine may have removed them on purpose.
    repair = _repair("put them back", wanted, certain=not file.is_shared, agents=[file.agent.name])
    message = f"the entries of {name} for {listing(events)} are gone, so it never fires there"
    finding = Finding("missing-entry", "error", message, _how_to_install(wanted), line=1)
    yield _about_entries(finding, file, name, repair)


def _edited_entries(found: FileDrift, wanted: Wanted) -> Iterator[Finding]:
    file, name = found.file, wanted.pack.name
    # A second copy of an entry is reported as a duplicate, and one under an unknown event as that.
    events = {hook.event for hook in found.wanted if mark_of(hook.handler.get("command", ""))}
    strays = [hook for hook in found.surplus if hook.entry.event not in events]
    moved = [hook for hook in strays if file.agent.protocol.event_named(hook.entry.event)]
    repair = _repair("undo the edit", wanted, certain=False, agents=[file.agent.name], undo_edits=True)
    message = f"this entry is not as an install of {name} writes it"
    for hook in [old for old, _ in found.edited] + moved:
        line = file.document.line(hook.entry.key_path)
        finding = Finding(
            "edited-entry", "warning", message, _how_to_install(wanted), line=line, event=hook.entry.event
        )
        yield _about_entries(finding, file, name, repair)


def _about_entries(finding: Finding, file: SettingsFile, pack: str, repair: Repair) -> Finding:
    offered = repair if file.is_editable else None
    return finding._replace(agent=file.agent.name, file=file.source.path, packs=(pack,), repair=offered)


def _how_to_install(wanted: Wanted) -> str:
    fix = wanted.key.install_command()
    if wanted.key.scope == "project" and not wanted.pack.ready:
        fix += f"; if the project has a newer version, install path/to/{wanted.pack.name} instead"
    return fix


def _script_drift(found: files.Drift, wanted: Wanted, inventory: Inventory) -> Iterator[Finding]:
    copies = sorted(found.copies, key=lambda copy: copy.name != STUB)
    if found.dispatcher:
        copies.append(found.dispatcher)
    for copy in copies:
        overwrite = [copy.name] if copy.edited else []
        repair = _repair("write it anew", wanted, certain=not copy.edited, overwrite=overwrite)
        if copy.present is None or (copy.name == STUB and not os.access(copy.path, os.X_OK)):
            yield from _dead_entries(wanted.key, copy.path, inventory, repair)
        elif copy.differs:
            yield _outdated_script(wanted.key, copy, repair)
        elif copy.edited:  # and the edited copy is all that we have of it
            yield _outdated_script(wanted.key, copy, repair=None)


def _dead_entries(key: InstallKey, path: Path, inventory: Inventory, repair: Repair | None) -> Iterator[Finding]:
    state = "not executable" if path.exists() else "gone"
    message = f"{inventory.machine.show(path)} is {state}, so the hook never runs"
    for hook in inventory.hooks:
        if (hook.pack, hook.source.scope) == (key.name, key.scope):
            # The repair writes our own file, so it holds even where the hook's cannot be edited.
            yield about_hook(hook, "orphaned-entry", "error", message, key.install_command())._replace(repair=repair)


def _outdated_script(key: InstallKey, copy: files.Copy, repair: Repair | None) -> Finding:
    how = "has been edited" if copy.edited else "was written by another version of hookwright, or in another HOME"
    fix = key.install_command()
    if copy.edited and copy.path.name != STUB:
        fix = f"to undo the edit, move it away and run {key.install_command(install_source(key.name))}"
    return about_pack(key.name, copy.path, "outdated-stub", "warning", f"this script of {key.name} {how}", fix, repair)
