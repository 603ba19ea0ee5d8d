"""Plans an install: a pack becomes wanted items, those are compared with the inventory, and the drift is staged."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...agents.agent import Agent
from ...common.errors import Refusal
from ...common.machine import Machine
from ...common.state import STUB
from ...common.text import listing
from ..inventory import Inventory
from ..inventory.installs import FoundInstall, find_install
from ..items import KINDS
from ..items.hooks.comparing import compare_agent
from ..items.kind import Wanted
from ..items.staging import Staging
from ..packs.model import Pack
from ..packs.placeholders import fill, runs_from_a_cache
from ..plan.draft import Draft
from ..plan.model import Plan
from ..state.receipts import InstallKey, save_receipt
from .agent_choice import choose_agents
from .moves import follow_move
from .values import refuse_unknown_variables, settle_values, values_from_former_path, values_in_entries
from .wanted import work_out


class InstallRequest(NamedTuple):
    """What was asked for, besides the pack."""

    agents: Sequence[str] = ()
    values: Mapping[str, str] = {}
    with_primer: bool = False
    keep_edits: bool = False  # only what is missing or outdated is put back
    is_check: bool = False  # it may run in CI, which has none of the pack's programs


def plan_install(
    pack: Pack,
    *,
    agents: Iterable[str] = (),
    scope: str = "user",
    values: Mapping[str, str] | None = None,
    primers: bool = False,
    check: bool = False,
    machine: Machine | None = None,
) -> Plan:
    """Installs a pack, or upgrades it in place.

    With `check`, the plan only shows drift and is not for applying. In a project, only the project's own files
    count then, since CI has no others.
    """
    machine = machine or Machine.detect()
    if primers and not machine.in_project:
        raise Refusal("your home folder is not a project", "change to the project's folder, or leave --primers out")
    named = [agents] if isinstance(agents, str) else list(agents)
    request = InstallRequest(agents=named, values=values or {}, with_primer=primers, is_check=check)

    def plan() -> Plan:
        draft = Draft(machine)
        stage_install(draft, pack, InstallKey.of(pack.name, scope, machine), request)
        return draft.plan(f"install {pack.name}", plan)

    if not check:
        return plan()
    drift = plan()
    counted = ("file",) if scope == "project" else ("file", "stub", "copy")
    return drift._replace(changes=tuple(change for change in drift.changes if change.role in counted), again=None)


def plan_refresh(pack: Pack, *, scope: str = "user", machine: Machine | None = None) -> Plan:
    """Upgrades and mends a pack where it is installed.

    Where the user has uninstalled it, it stays out, and their edits last until the pack itself changes.
    """
    machine = machine or Machine.detect()

    def plan() -> Plan:
        draft, key = Draft(machine), InstallKey.of(pack.name, scope, machine)
        follow_move(draft, key)
        inventory = Inventory(draft)
        found = find_install(key, inventory)
        if found.agents:
            _install(pack, found, InstallRequest(keep_edits=found.receipt.pack == pack.data), inventory)
        else:
            draft.summary = f"{pack.name} is not installed."
        return draft.plan(f"refresh {pack.name}", plan)

    return plan()


def stage_install(draft: Draft, pack: Pack, key: InstallKey, request: InstallRequest) -> None:
    follow_move(draft, key)
    inventory = Inventory(draft)
    _install(pack, find_install(key, inventory), request, inventory)


def stage_wanted(wanted: Wanted, inventory: Inventory) -> list[Agent]:
    """Returns the agents that have anything of the pack now."""
    # Every kind is compared before any is staged, so each sees what exists and not what another has staged.
    drifts = [kind.compare(wanted, inventory) for kind in KINDS]
    staging = Staging(inventory, [wanted.receipt()])
    for kind, drift in zip(KINDS, drifts, strict=True):
        kind.stage(drift, wanted, staging)
    staging.finish_files()
    save_receipt(inventory.draft, staging.receipts[wanted.key])
    return [agent for agent in wanted.agents if agent in staging.served]


def _install(pack: Pack, found: FoundInstall, request: InstallRequest, inventory: Inventory) -> None:
    draft, machine = inventory.draft, inventory.machine
    if pack.named_by_file and found.agents and pack.data != found.receipt.pack:
        from .name_clashes import refuse_name_clash

        refuse_name_clash(pack, found, inventory)
    wanted = _wanted(pack, found, request, inventory)
    wanted = wanted._replace(skipped=_agents_to_skip(wanted, request, inventory))
    titles = [agent.title for agent in stage_wanted(wanted, inventory)] or ["no agent"]
    where = "" if wanted.key.scope == "user" else f" for {machine.show(machine.project)}"
    draft.summary = f"{pack.name} is installed in {listing(titles)}{where}."
    shown = {name: machine.show(value) for name, value in wanted.renderer.values.items()}
    draft.notes += fill(pack.note, shown).splitlines()


def _wanted(pack: Pack, found: FoundInstall, request: InstallRequest, inventory: Inventory) -> Wanted:
    refuse_unknown_variables(pack, request.values)
    values = settle_values(pack, _earlier_values(pack, found, request, inventory), request.values)
    wanted = work_out(
        pack,
        found,
        values,
        choose_agents(pack, list(request.agents), found, inventory),
        inventory.machine,
        keep_python=request.keep_edits or runs_from_a_cache(),
        find_programs=not request.is_check,
    )
    overwrite = () if request.keep_edits else (STUB,)
    return wanted._replace(with_primer=request.with_primer, keep_edits=request.keep_edits, overwrite=overwrite)


def _earlier_values(
    pack: Pack, found: FoundInstall, request: InstallRequest, inventory: Inventory
) -> Mapping[str, str]:
    """Where neither a receipt nor a stub has them, they are searched for."""
    if found.receipt.pack or found.stub is not None or not found.agents:
        return found.receipt.values
    key = found.receipt.key
    values = values_from_former_path(pack, key, pack.vars.keys() - request.values.keys(), inventory)
    if not request.is_check:  # which is there to find out whether the entries have the right values
        values |= values_in_entries(pack, key, inventory)
    return values


def _agents_to_skip(wanted: Wanted, request: InstallRequest, inventory: Inventory) -> list[Agent]:
    """A change of mode must not depend on another agent's file. A new version does: it renumbers the stub."""
    if not request.agents or wanted.pack.data != wanted.before.pack:
        return []
    unnamed = [agent for agent in wanted.renderings if agent.name not in request.agents]
    return [agent for agent in unnamed if compare_agent(agent, wanted, inventory).errors]
