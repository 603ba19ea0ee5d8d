"""Checks of our stubs, and of our entries that no receipt accounts for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ... import agents
from ...agents.locations import SCOPES
from ...common.errors import HookwrightError
from ...common.files import MAX_SIZE, names_in
from ...installer import Pack, load_pack
from ...installer.inventory.moves import former_installs, moved_install
from ...installer.inventory.programs import head_of, programs_of_stub
from ...installer.items.files import remove_folder
from ...installer.packs.find import install_source, installed_pack
from ...installer.packs.marks import marks_in
from ...installer.state.receipts import InstallKey, Receipt
from ..findings import Finding
from ..repairs import Repair
from ..survey import Hook, Survey
from .commands import fragility


def entries_without_stub(survey: Survey) -> Iterator[Finding]:
    """With a receipt, `drift` reports these. Without one, the settings have come from somewhere else."""
    known = {receipt.place for receipt in survey.receipts}
    stranded: dict[InstallKey, list[Hook]] = {}
    for hook in survey.hooks:
        if hook.place and hook.place not in known and hook.stub:
            stranded.setdefault(hook.place, []).append(hook)
    for place, hooks in stranded.items():
        yield from _stranded(survey, place, hooks)


def _stranded(survey: Survey, place: InstallKey, hooks: list[Hook]) -> Iterator[Finding]:
    problem = _why_stranded(survey, place, runs=not hooks[0].missing_stub)
    if problem is None:
        return
    code, level, message = problem
    pack = _installable(survey, place)
    fix = place.install_command(place.name if pack else install_source(place.name))
    for hook in hooks:
        if pack:
            repair = Repair(f"install {place.name}", False, lambda planner: planner.install(place, pack))
        else:
            repair = hook.removal(False) if place.scope == "user" else None
        yield hook.finding(code, level, message, fix, repair)


def _why_stranded(survey: Survey, place: InstallKey, runs: bool) -> tuple[str, str, str] | None:
    """A code, a level and a message. Nothing if only the receipt is lost."""
    formers = [] if survey.state_error else former_installs(survey.draft, place)
    if formers:
        former = survey.machine.show((moved_install(survey.draft, place) or formers[0]).place.project)
        if runs:
            return "not-wired", "note", f"{place.name} runs from its install for {former}, which is not checked here"
        problem = f"{place.name} was installed for {former} and not for this folder, so this entry does nothing"
        return "not-wired", "error", problem
    if runs:
        return None
    if place.scope == "user":
        problem = f"{place.name} is not installed on this machine, so this entry does nothing here"
        return "orphaned-entry", "error", problem
    return "not-wired", "note", f"the project uses {place.name}, which is not installed for it on this machine"


def _installable(survey: Survey, place: InstallKey) -> Pack | None:
    """The pack, if we have it and the programs that it needs."""
    with suppress(HookwrightError):
        if install_source(place.name) == place.name:
            pack = load_pack(place.name, machine=survey.machine)
            return pack if all(map(survey.machine.which, pack.requires)) else None
        if receipt := moved_install(survey.draft, place):
            return installed_pack(receipt, survey.machine)
    return None


def stubs(survey: Survey) -> Iterator[Finding]:
    machine = survey.machine
    receipts = {receipt.place: receipt for receipt in survey.receipts}
    scopes = SCOPES if machine.in_project else ("user",)
    for scope in scopes:
        for name in names_in(InstallKey.of("_", scope, machine).folder(machine).parent):
            place = InstallKey.of(name, scope, machine)
            if place.stub(machine).is_file():
                yield from _dead_programs(survey, place)
                if not _has_entry(survey, place, receipts.get(place)):
                    yield _uncalled(survey, place, receipts.get(place))


def stubs_of_lost_projects(survey: Survey) -> Iterator[Finding]:
    lost = [r for r in survey.receipts if r.place.project and not os.path.isdir(r.place.project)]
    for receipt in lost:
        place = receipt.place
        here = survey.machine.in_project and InstallKey.of(place.name, place.scope, survey.machine)
        has_moved_here = here and receipt in former_installs(survey.draft, here)
        if place.stub(survey.machine).is_file() and not has_moved_here:
            message = f"this stub of {place.name} is for {survey.machine.show(place.project)}, which is gone"
            fix = f"if it has moved, run {place.install_command()} there; else tick this in `hookwright doctor --fix`"
            yield _leftover(survey, place, message, fix, _removal(place, receipt))


def _has_entry(survey: Survey, place: InstallKey, receipt: Receipt | None) -> bool:
    if any(hook.pack == place.name and hook.source.scope == place.scope for hook in survey.hooks):
        return True
    sources = [source for _, source, _ in survey.unreadable]
    sources += [source for agent in receipt.agents for source in receipt.sources(agent)] if receipt else []
    return any(place.name in marks_in(head_of(source.path, MAX_SIZE)) for source in sources)


def _uncalled(survey: Survey, place: InstallKey, receipt: Receipt | None) -> Finding:
    message = f"no entry calls this stub of {place.name}, so it never runs"
    install = place.install_command(place.name if receipt else install_source(place.name))
    uninstall = place.install_command().replace(" install ", " uninstall ", 1)
    repair = None if receipt and receipt.agents else _removal(place, receipt)
    return _leftover(survey, place, message, f"{install} to wire it again, or {uninstall}", repair)


def _removal(place: InstallKey, receipt: Receipt | None) -> Repair:
    return Repair("remove it", False, lambda planner: remove_folder(planner.draft, place, receipt))


def _leftover(survey: Survey, place: InstallKey, message: str, fix: str, repair: Repair | None) -> Finding:
    stub = place.stub(survey.machine)
    return Finding("leftover-stub", "warning", None, stub, 1, message, fix, repair, packs=(place.name,))


def _dead_programs(survey: Survey, place: InstallKey) -> Iterator[Finding]:
    machine, stub = survey.machine, place.stub(survey.machine)
    text = head_of(stub, MAX_SIZE).decode(errors="replace")
    for program, is_there in programs_of_stub(text, machine).items():
        line = text.count("\n", 0, max(0, text.rfind(Path(program).name))) + 1
        if not is_there:
            message = f"the program {machine.show(program)} is gone, so the hooks of {place.name} cannot work"
            fix = f"install it and run {place.install_command()}, or hookwright uninstall {place.name}"
            yield Finding("orphaned-script", "error", None, stub, line, message, fix, packs=(place.name,))
        elif fragile := fragility(program, machine):
            level = "warning" if fragile[0] == "pinned-path" else "note"
            fix = f"install it for good, and run {place.install_command()}"
            yield Finding(fragile[0], level, None, stub, line, fragile[1], fix, packs=(place.name,))


def unwired_agents(survey: Survey) -> Iterator[Finding]:
    for receipt in (receipt for receipt in survey.receipts if receipt.place.scope == "user"):
        with suppress(HookwrightError):
            pack = installed_pack(receipt, survey.machine)
            for agent in map(agents.get, pack.default_agents):
                could = any(
                    hook.event in agent.protocol.events and agent.name in (hook.agents or [agent.name])
                    for hook in pack.hooks
                )
                if could and agent.name not in receipt.agents and agent.locations.is_present(survey.machine):
                    message = f"{agent.title} is present, but {pack.name} is not wired into it"
                    fix = f"{receipt.place.install_command()} --agent {agent.name}"
                    yield Finding("not-wired", "note", agent.name, None, None, message, fix, packs=(pack.name,))
