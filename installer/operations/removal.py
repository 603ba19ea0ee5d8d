"""Works out what an uninstall takes out, and which installs are left after it."""

import os
import re
from collections.abc import Iterator

from ... import agents as registry
from ...agents.agent import Agent
from ...agents.locations import Source
from ...agents.terms import Scope
from ...common.errors import InvalidFile
from ...common.machine import Machine
from ...common.state import packs_folder, receipt_subject
from ..inventory import Inventory
from ..inventory.files import SettingsFile
from ..items.kind import Removal, is_meant
from ..packs.marks import NAME, marks_in
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt, WiredFile, project_key, receipt_files, receipt_suffix


def find_removal(names: list[str], agents: list[Agent], scope: Scope, inventory: Inventory) -> Removal:
    """Without names or agents, all are meant."""
    project = project_key(scope, inventory.machine)
    here = [receipt for receipt in inventory.receipts if (receipt.key.scope, receipt.key.project) == (scope, project)]
    receipts = {receipt.key.name: receipt for receipt in here}
    meant = [receipt for name, receipt in receipts.items() if is_meant(name, names)]
    files = _settings_files(names, agents, scope, meant, inventory)
    unwired: set[str] = set()
    kept: set[tuple[str, str]] = set()  # a pack, and a file that keeps its entries
    for hook in inventory.hooks_in(*files):
        if hook.pack and files[hook.file] and is_meant(hook.pack, names):
            unwired.add(hook.pack)
        elif hook.pack:
            kept.add((hook.pack, str(hook.source.path)))
    staying = [rest for receipt in meant if (rest := _what_is_left(receipt, agents, kept)).agents]
    known = {*receipts, *unwired, *_traces(scope, project, inventory)}
    known -= {receipt.key.name for receipt in staying} | {name for name, _ in kept}
    return Removal(
        names=names,
        agents=agents,
        receipts=receipts,
        settings_files=[file for file, is_reached in files.items() if is_reached],
        leaving=[InstallKey(name, scope, project) for name in sorted(known) if is_meant(name, names)],
        staying=staying,
    )


def _settings_files(
    names: list[str], agents: list[Agent], scope: Scope, receipts: list[Receipt], inventory: Inventory
) -> dict[SettingsFile, bool]:
    """The scope's files as they are found today, then those that were wired elsewhere; and whether to edit each."""
    files: dict[SettingsFile, bool] = {}
    seen: set[str] = set()
    for agent in sorted(registry.every(), key=lambda agent: agent not in agents):
        in_view = inventory.setup(agent).own_sources(scope)
        recorded = [source for receipt in receipts for source in receipt.sources(agent.name)]
        for source in in_view + recorded:
            if (real := os.path.realpath(source.path)) in seen:
                continue
            seen.add(real)
            is_near = source in in_view or _reaches_everywhere(agent, scope, inventory.machine)
            is_reached = is_near and (not agents or agent in agents)
            try:
                files[inventory.file(agent, source)] = is_reached
            except InvalidFile as error:
                if is_reached and _may_hold(names, source, recorded, inventory.draft):
                    error.hint = f"{error.hint or 'mend it'}; `hookwright restore` may help, and --agent skips it"
                    raise
    return files


def _reaches_everywhere(agent: Agent, scope: Scope, machine: Machine) -> bool:
    """Another worktree is not ours to change, nor another profile while a variable names this one."""
    return scope == "user" and agent.locations.folder(machine) == agent.locations.folder(machine._replace(env={}))


def _may_hold(names: list[str], broken: Source, recorded: list[Source], draft: Draft) -> bool:
    if any(broken.path == source.path for source in recorded):
        return True
    try:
        return any(is_meant(name, names) for name in marks_in(draft.read(broken.path) or b""))
    except InvalidFile:
        return False


def _what_is_left(receipt: Receipt, agents: list[Agent], kept: set[tuple[str, str]]) -> Receipt:
    named = [agent.name for agent in agents]
    wired: dict[str, list[WiredFile]] = {}
    for name, files in receipt.agents.items():
        if named and name not in named:
            wired[name] = files
        elif rest := [file for file in files if (receipt.key.name, file.path) in kept]:
            wired[name] = rest
    return receipt._replace(agents=wired)


def _traces(scope: Scope, project: str, inventory: Inventory) -> Iterator[str]:
    """Packs of which only a damaged receipt or a stub is left."""
    draft, machine = inventory.draft, inventory.machine
    intact = {receipt.key.receipt(machine) for receipt in inventory.receipts}
    suffix = re.escape(receipt_suffix(scope, project))
    for path in receipt_files(draft, "pack"):
        match = re.fullmatch(f"({NAME}){suffix}", receipt_subject(path.name, "pack") or "")
        if match and path not in intact:
            yield match[1]
    for name in draft.names_in(packs_folder(machine.state, scope, project)):
        if InstallKey(name, scope, project).stub(machine).exists():
            yield name
