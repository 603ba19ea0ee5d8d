"""Checks of our stubs, and of our entries that no receipt accounts for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ... import agents
from ...agents.locations import SCOPES
from ...agents.terms import Level, Scope
from ...common.errors import HookwrightError
from ...common.files import head_of, names_in
from ...common.machine import Machine
from ...common.state import packs_folder
from ...installer import Pack
from ...installer.inventory import Inventory
from ...installer.inventory.hooks import FoundHook
from ...installer.inventory.installs import former_installs, moved_install
from ...installer.inventory.stubs import missing_stub, programs_of_stub, stub_of
from ...installer.packs.find import install_source, installed_pack, is_ready, read_pack
from ...installer.packs.marks import marks_in
from ...installer.state.receipts import InstallKey, Receipt, project_key
from ..findings import Code, Finding, about_hook, about_pack
from ..repairs import Repair, removal
from .commands import fragility


def entries_without_stub(inventory: Inventory) -> Iterator[Finding]:
    """With a receipt, `drift` reports these. Without one, the settings have come from somewhere else."""
    known = {receipt.key for receipt in inventory.receipts}
    stranded: dict[InstallKey, list[FoundHook]] = {}
    for hook in inventory.hooks:
        if hook.key and hook.key not in known and stub_of(hook, inventory):
            stranded.setdefault(hook.key, []).append(hook)
    for key, hooks in stranded.items():
        yield from _stranded(key, hooks, inventory)


def _stranded(key: InstallKey, hooks: list[FoundHook], inventory: Inventory) -> Iterator[Finding]:
    problem = _why_stranded(key, inventory, runs=not missing_stub(hooks[0], inventory))
    if problem is None:
        return
    code, level, message = problem
    pack = _installable(key, inventory)
    fix = key.install_command(key.name if pack else install_source(key.name))
    for hook in hooks:
        if pack:
            repair = Repair(f"install {key.name}", lambda planner: planner.install(key, pack))
        else:
            repair = removal(hook) if key.scope == "user" else None
        yield about_hook(hook, code, level, message, fix, repair)


def _why_stranded(key: InstallKey, inventory: Inventory, runs: bool) -> tuple[Code, Level, str] | None:
    """Nothing if only the receipt is lost."""
    if formers := former_installs(key, inventory):
        former = inventory.machine.show((moved_install(key, inventory) or formers[0]).key.project)
        if runs:
            return "not-wired", "note", f"{key.name} runs from its install for {former}, which is not checked here"
        problem = f"{key.name} was installed for {former} and not for this folder, so this entry does nothing"
        return "not-wired", "error", problem
    if runs:
        return None
    if key.scope == "user":
        problem = f"{key.name} is not installed on this machine, so this entry does nothing here"
        return "orphaned-entry", "error", problem
    return "not-wired", "note", f"the project uses {key.name}, which is not installed for it on this machine"


def _installable(key: InstallKey, inventory: Inventory) -> Pack | None:
    """The pack, if we have it and the programs that it needs."""
    with suppress(HookwrightError):
        if is_ready(key.name):
            pack = read_pack(key.name, inventory.machine)
            return pack if all(map(inventory.machine.which, pack.requires)) else None
        if receipt := moved_install(key, inventory):
            return installed_pack(receipt, inventory.machine)
    return None


def stubs(inventory: Inventory) -> Iterator[Finding]:
    machine = inventory.machine
    receipts = {receipt.key: receipt for receipt in inventory.receipts}
    scopes: tuple[Scope, ...] = SCOPES if machine.in_project else ("user",)
    for scope in scopes:
        project = project_key(scope, machine)
        for name in names_in(packs_folder(machine.state, scope, project)):
            key = InstallKey(name, scope, project)
            if not key.stub(machine).is_file():
                continue
            yield from _dead_programs(key, machine)
            if not _has_entry(key, receipts.get(key), inventory):
                yield _uncalled(key, receipts.get(key), machine)


def stubs_of_lost_projects(inventory: Inventory) -> Iterator[Finding]:
    machine = inventory.machine
    for receipt in inventory.receipts:
        key = receipt.key
        is_lost = key.project and not os.path.isdir(key.project)
        if is_lost and key.stub(machine).is_file() and not _has_moved_here(receipt, inventory):
            message = f"this stub of {key.name} is for {machine.show(key.project)}, which is gone"
            fix = f"if it has moved, run {key.install_command()} there; else tick this in `hookwright doctor --fix`"
            repair = _forgetting(key, receipt)
            yield about_pack(key.name, key.stub(machine), "leftover-stub", "warning", message, fix, repair)


def _has_moved_here(receipt: Receipt, inventory: Inventory) -> bool:
    if not inventory.machine.in_project:
        return False
    here = InstallKey.of(receipt.key.name, receipt.key.scope, inventory.machine)
    return receipt in former_installs(here, inventory)


def _has_entry(key: InstallKey, receipt: Receipt | None, inventory: Inventory) -> bool:
    if any(hook.pack == key.name and hook.source.scope == key.scope for hook in inventory.hooks):
        return True
    sources = [file.source for file in inventory.unreadable]
    if receipt:
        sources += [source for agent in receipt.agents for source in receipt.sources(agent)]
    return any(key.name in marks_in(head_of(source.path)) for source in sources)


def _uncalled(key: InstallKey, receipt: Receipt | None, machine: Machine) -> Finding:
    message = f"no entry calls this stub of {key.name}, so it never runs"
    install = key.install_command(key.name if receipt else install_source(key.name))
    fix = f"{install} to wire it again, or {key.uninstall_command()}"
    repair = None if receipt and receipt.agents else _forgetting(key, receipt)
    return about_pack(key.name, key.stub(machine), "leftover-stub", "warning", message, fix, repair)


def _forgetting(key: InstallKey, receipt: Receipt | None) -> Repair:
    return Repair("remove it", lambda planner: planner.forget(key, receipt))


def _dead_programs(key: InstallKey, machine: Machine) -> Iterator[Finding]:
    stub = key.stub(machine)
    text = head_of(stub).decode(errors="replace")
    for program, is_there in programs_of_stub(text, machine).items():
        line = text.count("\n", 0, max(0, text.rfind(Path(program).name))) + 1
        if not is_there:
            message = f"the program {machine.show(program)} is gone, so the hooks of {key.name} cannot work"
            fix = f"install it and run {key.install_command()}, or hookwright uninstall {key.name}"
            yield about_pack(key.name, stub, "orphaned-script", "error", message, fix, line=line)
        elif fragile := fragility(program, machine):
            code, message = fragile
            level = "warning" if code == "pinned-path" else "note"
            fix = f"install it for good, and run {key.install_command()}"
            yield about_pack(key.name, stub, code, level, message, fix, line=line)


def unwired_agents(inventory: Inventory) -> Iterator[Finding]:
    for receipt in inventory.receipts:
        if receipt.key.scope == "user":
            with suppress(HookwrightError):  # `drift` says why the pack cannot be read
                yield from _unwired_agents(receipt, inventory.machine)


def _unwired_agents(receipt: Receipt, machine: Machine) -> Iterator[Finding]:
    pack = installed_pack(receipt, machine)
    for agent in map(agents.get, pack.default_agents):
        could_run = any(hook.event in agent.protocol.events and hook.is_for(agent.name) for hook in pack.hooks)
        if could_run and agent.name not in receipt.agents and agent.locations.is_present(machine):
            message = f"{agent.title} is present, but {pack.name} is not wired into it"
            fix = f"{receipt.key.install_command()} --agent {agent.name}"
            yield Finding("not-wired", "note", message, fix, agent=agent.name, packs=(pack.name,))
