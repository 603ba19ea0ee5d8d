"""What exists of one install. It is kept under its project's path, so after a move it has to be looked for."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ... import agents
from ...common.files import read_if_present
from ...common.folders import birth_of_repository, repository_of
from ...common.machine import Machine
from ..packs.stub import chosen_values, repository_mark
from ..state.receipts import InstallKey, Receipt, load_receipt
from ..state.twins import in_this_home
from . import Inventory


class FoundInstall(NamedTuple):
    receipt: Receipt  # a blank one, if it has none
    stub: bytes | None
    agents: list[str]  # empty: it is not installed


def find_install(key: InstallKey, inventory: Inventory) -> FoundInstall:
    draft, machine = inventory.draft, inventory.machine
    stub = draft.read(key.stub(machine))
    receipt = load_receipt(draft, key.receipt(machine)) or Receipt.blank(key, chosen_values(stub))
    recorded = [name for name in receipt.agents if name in agents.NAMES]
    # The files have a say too: receipts get lost, and a teammate or another machine may have added an agent.
    marked = [hook.agent.name for hook in inventory.marked_hooks(key)]
    return FoundInstall(receipt, stub, list(dict.fromkeys(recorded + marked)))


def identity_of(project: str) -> str:
    """What a project keeps when it is moved, even to another disk."""
    if status := birth_of_repository(project):
        return f"git:{status.st_mtime_ns}"
    return f"folder:{os.stat(project).st_ino}" if os.path.isdir(project) else ""


def moved_install(key: InstallKey, inventory: Inventory) -> Receipt | None:
    """The receipt of this very project, from before it moved or its HOME was copied."""
    for receipt in former_installs(key, inventory):
        if receipt.identity == identity_of(key.project) or _twin_of(receipt, inventory.machine) == key.project:
            return receipt
    return None


def stub_in_use(key: InstallKey, inventory: Inventory) -> Path:
    """The stub that a project's entries run. After a move on one disk, that is the one under its former path."""
    mark = repository_mark(key.project).encode()
    for receipt in former_installs(key, inventory):
        stub = receipt.key.stub(inventory.machine)
        if mark and mark in (inventory.draft.read(stub) or b""):
            return stub
    return key.stub(inventory.machine)


def former_installs(key: InstallKey, inventory: Inventory) -> list[Receipt]:
    """Where a project has a pack's entries and no receipt: the installs that they may stem from."""
    if key.scope == "user" or not inventory.receipts:
        return []
    if inventory.draft.read(key.receipt(inventory.machine)) is not None:
        return []
    receipts = [receipt for receipt in inventory.receipts if _may_be_the_same(receipt, key, inventory.machine)]
    return receipts if receipts and inventory.marked_hooks(key) else []


def _may_be_the_same(receipt: Receipt, key: InstallKey, machine: Machine) -> bool:
    former = receipt.key
    if (former.name, former.scope) != (key.name, key.scope):
        return False
    identity = identity_of(key.project)
    if identity == receipt.identity and identity != identity_of(former.project):
        return True  # even if something else lies at its former path by now
    both_have_git = identity.startswith("git:") and receipt.identity.startswith("git:")
    if both_have_git and identity != receipt.identity and not _may_be_a_clone(key.project, former.project):
        return False
    twin = _twin_of(receipt, machine)
    return not os.path.isdir(former.project) or key.project in (twin, repository_of(former.project))


def _twin_of(receipt: Receipt, machine: Machine) -> str:
    """Where its project lies in this HOME."""
    return os.path.realpath(in_this_home(receipt.key.project, receipt.home, machine))


def _may_be_a_clone(project: str, former: str) -> bool:
    config = read_if_present(f"{project}/.git/config") or b""
    names_it = re.search(rb"url = %s(/\.)?\n" % re.escape(os.fsencode(former)), config)
    return os.path.basename(project) == os.path.basename(former) or names_it is not None
