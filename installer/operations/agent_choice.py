"""Settles which agents an install wires."""

import os

from ... import agents
from ...agents.agent import Agent
from ...common.errors import Refusal
from ...common.machine import Machine
from ...common.text import listing, suggest
from ..inventory import Inventory
from ..inventory.installs import FoundInstall
from ..packs.model import Pack
from ..state.receipts import Receipt


def choose_agents(pack: Pack, named: list[str], found: FoundInstall, inventory: Inventory) -> list[Agent]:
    """The named ones, and all that the pack is in: they share its stub and its values. Else those that are present."""
    scope, notes = found.receipt.key.scope, inventory.draft.notes
    installed = [name for name in found.agents if not _only_shares_a_file(name, named, found.receipt, inventory)]
    chosen = [agents.get(name) for name in dict.fromkeys(installed + named)] or _present_agents(pack, inventory.machine)
    for agent in map(agents.get, named):
        if pack.agents and agent.name not in (*pack.agents, *found.agents):
            raise Refusal(f"{pack.name} is not made for {agent.title}", suggest("", pack.agents))
        if agent.name not in pack.default_agents:
            notes.append(f"{pack.name} does not say that it supports {agent.title}, whose payloads differ.")
    able = [agent for agent in chosen if inventory.setup(agent).own_sources(scope)]
    if not able:
        problem = f"there are no {scope} settings in {listing(agent.title for agent in chosen)}"
        raise Refusal(problem, "choose another --scope or --agent")
    notes += [f"Skipped {agent.title}, which has no {scope} settings." for agent in chosen if agent not in able]
    return able


def _only_shares_a_file(name: str, named: list[str], receipt: Receipt, inventory: Inventory) -> bool:
    """Whether an agent has the pack's entries merely because a link leads from its file to another agent's."""

    def files_of(name: str) -> set[str]:
        sources = inventory.setup(agents.get(name)).own_sources(receipt.key.scope)
        return {os.path.realpath(source.path) for source in sources}

    if name in receipt.agents:
        return False
    return any(other != name and files_of(name) & files_of(other) for other in (*receipt.agents, *named))


def _present_agents(pack: Pack, machine: Machine) -> list[Agent]:
    possible = [agents.get(name) for name in pack.default_agents]
    present = [agent for agent in possible if agent.locations.is_present(machine)]
    usual = [agent for agent in possible if agent.name in agents.DEFAULT_NAMES]
    return present or usual or possible
