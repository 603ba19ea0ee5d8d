"""Checks of what hookwright itself installed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ... import agents
from ...agents import layout
from ...common import shell
from ...common.errors import HookwrightError, InvalidFile
from ...common.files import MAX_SIZE, names_in
from ...common.text import listing
from ...installer import Pack
from ...installer.install import Install
from ...installer.loading import READY, installed_pack
from ...installer.merge import Drift
from ...installer.ownership import tag_of
from ...installer.pack_folder import is_edited, remove_folder
from ...installer.plan import Draft, unwritable
from ...installer.primers import Instructions, primer_files, remove_sections
from ...installer.receipts import Place, Receipt
from ...installer.rendering import DISPATCHER
from ..findings import Finding
from ..repairs import Repair
from ..survey import Survey
from ..targets import head_of, targets_in
from .commands import fragility


def _receipts_here(survey: Survey) -> list[Receipt]:
    return [receipt for receipt in survey.receipts if receipt.place.project in ("", str(survey.machine.main_checkout))]


def _install_command(place: Place, by_name: bool = True) -> str:
    """Only a ready pack, or one with a receipt, can be installed by its name."""
    pack = place.name if by_name or place.name in names_in(READY) else f"path/to/{place.name}"
    return f"hookwright install {pack}" + f" --scope {place.scope}" * (place.scope != "user")


def drift(survey: Survey) -> Iterator[Finding]:
    """Plans each install again on a scratch draft, and reports what that would change."""
    for receipt in _receipts_here(survey):
        place = receipt.place
        try:
            pack = installed_pack(receipt, survey.machine)
        except HookwrightError as error:
            message = f"{place.name} is incomplete, so its hooks do nothing: {getattr(error, 'problem', error.message)}"
            path = place.stub(survey.machine)
            yield Finding(
                "orphaned-script", "error", None, path, 1, message, _install_command(place, False), packs=(place.name,)
            )
            continue
        scratch = Draft(survey.machine)
        for agent in receipt.agents:
            install = Install(scratch, pack, place.scope, find_programs=False)
            with suppress(HookwrightError):  # another check says why a file cannot be read
                install.stage([agent])
            wired = {source.path for source in receipt.sources(agent)}
            for found in (found for found in install.wiring.drift if found.table.source.path in wired):
                yield from _entry_drift(receipt, pack, found)
        yield from _stub_drift(survey, receipt, pack, scratch)


def _reinstall(receipt: Receipt, pack: Pack, agent: str, label: str, keep_edits: bool) -> Repair:
    certain = keep_edits and receipt.place.scope == "user"
    return Repair(label, certain, lambda mender: mender.reinstall(receipt, pack, agent, keep_edits))


def _entry_drift(receipt: Receipt, pack: Pack, found: Drift) -> Iterator[Finding]:
    table, name = found.table, pack.name
    agent, path, fix = table.agent.name, table.source.path, _install_command(receipt.place)
    writable = not unwritable(path)
    # One under a miscased event is not missing: mending the event brings it back.
    miscased = {layout.recased(table.agent, entry.event) for entry in found.surplus}
    if missing := [hook.event for hook in found.missing if hook.event not in miscased]:
        message = f"the entries of {name} for {listing(dict.fromkeys(missing))} are gone, so it never fires there"
        repair = _reinstall(receipt, pack, agent, "put them back", keep_edits=True) if writable else None
        yield Finding("missing-entry", "error", agent, path, 1, message, fix, repair, packs=(name,))
    # A second copy of an entry is reported as a duplicate, and one under an unknown event as that.
    events = {entry.event for entry in table.entries() if tag_of(entry.command) == name}
    moved = [entry for entry in found.surplus if table.agent.event_named(entry.event) and entry.event not in events]
    for entry in (*(entry for entry, _ in found.edited), *moved):
        message = f"this entry is not as {name} installed it"
        repair = _reinstall(receipt, pack, agent, "undo the edit", keep_edits=False) if writable else None
        line = table.document.line(entry.trail)
        yield Finding("edited-entry", "warning", agent, path, line, message, fix, repair, entry.event, (name,))


def _stub_drift(survey: Survey, receipt: Receipt, pack: Pack, scratch: Draft) -> Iterator[Finding]:
    place, machine = receipt.place, survey.machine
    stub = place.stub(machine)
    scripts = [stub, *(place.folder(machine) / name for name in pack.files)]
    scripts += [machine.state / DISPATCHER] if place.scope != "user" else []
    for path in scripts if receipt.agents else ():
        try:
            wanted, present = scratch.read(path), survey.draft.read(path)
        except InvalidFile:
            continue
        unstartable = path == stub and present is not None and not os.access(path, os.X_OK)
        edited = is_edited(survey.draft, path, receipt.files.get(os.path.relpath(path, stub.parent)))
        if wanted is None or (wanted == present and not (unstartable or edited)):
            continue
        repair = _reinstall(receipt, pack, next(iter(receipt.agents)), "write it anew", keep_edits=not edited)
        if present is None or unstartable:
            message = f"{machine.show(path)} is {'not executable' if unstartable else 'gone'}, so the hook never runs"
            hooks = (hook for hook in survey.hooks if hook.pack == pack.name and hook.source.scope == place.scope)
            found = (hook.finding("orphaned-entry", "error", message, _install_command(place)) for hook in hooks)
            yield from (finding._replace(repair=repair) for finding in found)
        else:
            how = "has been edited" if edited else "was written by another version or copy of hookwright"
            message, fix = f"this script of {pack.name} {how}", _install_command(place)
            if wanted == present:  # the edited copy is all that we have of it
                fix, repair = _install_command(place, by_name=False), None
            yield Finding("outdated-stub", "warning", None, path, 1, message, fix, repair, packs=(pack.name,))


def entries_without_stub(survey: Survey) -> Iterator[Finding]:
    """With a receipt, `drift` reports these. Without one, the settings have come from somewhere else."""
    known = {(receipt.place.name, receipt.place.scope) for receipt in _receipts_here(survey)}
    for hook in survey.hooks:
        if not hook.pack or (hook.pack, hook.source.scope) in known or not hook.source.editable:
            continue
        place, tests = Place.of(hook.pack, hook.source.scope, survey.machine), hook.script.commands[:1]
        if not tests or tests[0].args[:2] != ["!", "-x"] or len(tests[0].args) != 3:
            continue
        if hook.file.is_own and not os.path.exists(tests[0].args[2]):
            message = f"the stub of {hook.pack} is gone, so this entry does nothing"
            fix = f"{_install_command(place, False)}, or remove the entry"
            # Settings that are linked from dotfiles may serve another machine, where the stub is.
            linked = hook.source.path.is_symlink() or hook.source.path.parent.is_symlink()
            yield hook.finding("orphaned-entry", "error", message, fix, hook.removal(not linked))
        elif not hook.file.is_own and not place.stub(survey.machine).exists():
            message = f"the project uses {hook.pack}, which is not installed for it on this machine"
            yield hook.finding("not-wired", "note", message, _install_command(place, False))


def stubs(survey: Survey) -> Iterator[Finding]:
    machine = survey.machine
    receipts = {receipt.place: receipt for receipt in survey.receipts}
    for scope in ("user", "project", "local") if machine.in_project else ("user",):
        for name in names_in(Place.of("_", scope, machine).folder(machine).parent):
            place = Place.of(name, scope, machine)
            if place.stub(machine).is_file():
                yield from _dead_programs(survey, place)
                if not _has_entry(survey, place, receipts.get(place)):
                    yield _leftover(survey, place, receipts.get(place))
    for place, receipt in receipts.items():
        if place.project and not os.path.isdir(place.project) and place.stub(machine).is_file():
            yield _leftover(survey, place, receipt)


def _has_entry(survey: Survey, place: Place, receipt: Receipt | None) -> bool:
    if any(hook.pack == place.name and hook.source.scope == place.scope for hook in survey.hooks):
        return True
    sources = [source for _, source, _ in survey.unreadable]
    sources += [source for agent in receipt.agents for source in receipt.sources(agent)] if receipt else []
    texts = (head_of(source.path, MAX_SIZE).replace(b"\0", b"").decode(errors="replace") for source in sources)
    return any(tag_of(part) == place.name for text in texts for part in text.replace("'", '"').split('"'))


def _leftover(survey: Survey, place: Place, receipt: Receipt | None) -> Finding:
    message = f"no entry calls this stub of {place.name}, so it never runs"
    uninstall = f"hookwright uninstall {place.name}" + f" --scope {place.scope}" * (place.scope != "user")
    fix = f"{_install_command(place, bool(receipt))} to wire it again, or {uninstall}"
    repair = Repair("remove it", False, lambda mender: remove_folder(mender.draft, place, receipt))
    abandoned = place.project and not os.path.isdir(place.project)
    if abandoned:
        message, fix = (
            f"this stub of {place.name} is for a project that is gone",
            "tick it in `hookwright doctor --fix`",
        )
    rewirable = receipt and receipt.agents and not abandoned
    stub = place.stub(survey.machine)
    return Finding(
        "leftover-stub", "warning", None, stub, 1, message, fix, None if rewirable else repair, packs=(place.name,)
    )


def _dead_programs(survey: Survey, place: Place) -> Iterator[Finding]:
    machine, stub = survey.machine, place.stub(survey.machine)
    text = head_of(stub, MAX_SIZE).decode(errors="replace")
    script = shell.read(text, machine.env, str(machine.project))
    as_stub = machine._replace(env={"PATH": script.variables.get("PATH", os.defpath)})
    required = [c.args[1] for c in script.commands if c.args[:1] == ["-v"] and c.name == "command" and c.args[1:]]
    # Only those in plain sight: what a pack's own shell code may or may not run is its author's business.
    started = [t.word.text for t in targets_in(script.commands) if t.word.text.startswith("/") and not t.is_script]
    for program in dict.fromkeys(name for name in required + started if shell.UNKNOWN not in name):
        line = text.count("\n", 0, max(0, text.rfind(Path(program).name))) + 1
        if not as_stub.which(program):
            message = f"the program {machine.show(program)} is gone, so the hooks of {place.name} cannot work"
            fix = f"install it and run {_install_command(place)}, or hookwright uninstall {place.name}"
            yield Finding("orphaned-script", "error", None, stub, line, message, fix, packs=(place.name,))
        elif fragile := fragility(program, machine):
            level = "warning" if fragile[0] == "pinned-path" else "note"
            fix = f"install it for good, and run {_install_command(place)}"
            yield Finding(fragile[0], level, None, stub, line, fragile[1], fix, packs=(place.name,))


def unwired_agents(survey: Survey) -> Iterator[Finding]:
    for receipt in (receipt for receipt in survey.receipts if receipt.place.scope == "user"):
        with suppress(HookwrightError):
            pack = installed_pack(receipt, survey.machine)
            for agent in map(agents.get, pack.default_agents):
                could = any(
                    hook.event in agent.events and agent.name in (hook.agents or [agent.name]) for hook in pack.hooks
                )
                if could and agent.name not in receipt.agents and agent.is_present(survey.machine):
                    message = f"{agent.title} is present, but {pack.name} is not wired into it"
                    fix = f"{_install_command(receipt.place)} --agent {agent.name}"
                    yield Finding("not-wired", "note", agent.name, None, None, message, fix, packs=(pack.name,))


def orphaned_primers(survey: Survey) -> Iterator[Finding]:
    installed = {receipt.place.name for receipt in survey.receipts} | {hook.pack for hook in survey.hooks}
    for path in primer_files(survey.draft) if not survey.state_error else ():
        with suppress(InvalidFile):
            data = survey.draft.read(path) or b""
            markers = Instructions(path, data).markers if b"hookwright:" in data.replace(b"\0", b"") else {}
            for name in sorted(markers.keys() - installed):
                message = f"this primer tells agents about {name}, which is not installed"
                repair = Repair("remove the section", False, lambda m, p=path, n=name: remove_sections(m.draft, p, [n]))
                paired = [marker[0] for marker in markers[name]] == ["begin", "end"] and not unwritable(path)
                fix, line = f"hookwright uninstall {name} --primers", markers[name][0][1]
                yield Finding(
                    "orphaned-primer",
                    "warning",
                    None,
                    path,
                    line,
                    message,
                    fix,
                    repair if paired else None,
                    packs=(name,),
                )
