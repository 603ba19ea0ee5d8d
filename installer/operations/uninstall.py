"""Plans an uninstall. It goes by the marks in the files, so it works without receipts too."""

import re
from collections.abc import Iterable, Iterator

from ... import agents as registry
from ...common.errors import Refusal
from ...common.machine import Machine
from ...common.state import backups_folder, journal_folder, policy_file
from ...common.text import listing, nearest
from ..inventory import Inventory
from ..items import KINDS
from ..items import primers as primer_kind
from ..items.kind import Removal
from ..items.staging import Staging
from ..packs.marks import NAME
from ..plan.draft import Draft
from ..plan.model import Plan
from ..state.origins import all_origins
from ..state.receipts import InstallKey, all_receipts, check_scope, remove_receipt, save_receipt
from .moves import follow_move
from .removal import find_removal


def plan_uninstall(
    names: str | Iterable[str] | None = None,
    *,
    agents: str | Iterable[str] | None = None,
    scope: str = "user",
    primers: bool = False,
    machine: Machine | None = None,
) -> Plan:
    """Removes the named packs from the named agents. Left out, either means all; an empty list means none."""
    machine = machine or Machine.detect()
    names, agents = _as_list(names), _as_list(agents)
    named_packs = names or []
    named_agents = list(map(registry.get, agents or []))
    for name in named_packs:
        if not re.fullmatch(NAME, name):
            raise Refusal(f"`{name}` is not the name of a pack", "`hookwright list` shows the installed ones")

    def plan() -> Plan:
        draft = Draft(machine)
        if names == [] or agents == []:
            draft.summary = "Nothing was named."
            return draft.plan("uninstall", plan)
        _follow_moves(named_packs, scope, draft)
        inventory = Inventory(draft)
        removal = find_removal(named_packs, named_agents, check_scope(scope, machine), inventory)
        packs = _uninstall(removal._replace(with_primers=primers), inventory)
        return draft.plan(" ".join(["uninstall", *packs]), plan)

    return plan()


def _as_list(names: str | Iterable[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else list(names)


def _follow_moves(names: list[str], scope: str, draft: Draft) -> None:
    if not names:
        names = sorted({receipt.key.name for receipt in all_receipts(draft)})
    for name in names:
        follow_move(draft, InstallKey.of(name, scope, draft.machine))


def _uninstall(removal: Removal, inventory: Inventory) -> list[str]:
    """Returns the packs that lose anything."""
    draft = inventory.draft
    staging = Staging(inventory, removal.staying)
    taken = {kind: kind.unstage(removal, inventory, staging) for kind in reversed(KINDS)}
    staging.finish_files(unchanged_too=True)  # the user may have taken the last entry out by hand
    shrunk = [receipt for receipt in staging.receipts.values() if receipt != removal.receipts[receipt.key.name]]
    for receipt in shrunk:
        save_receipt(draft, receipt, late=True)
    for key in removal.leaving:
        remove_receipt(draft, key)
    primed = sorted(taken.pop(primer_kind))  # named apart, since a primer may outlast its pack
    removed = sorted({receipt.key.name for receipt in shrunk}.union(*taken.values()))
    draft.summary = _summary(removal, removed, primed)
    _suggest_names([name for name in removal.names if name not in removed], draft)
    draft.next_steps += [f"Left in place: {what}" for what in _what_stays(draft, makes_backup=bool(removed or primed))]
    return list(dict.fromkeys(removed + primed))


def _summary(removal: Removal, removed: list[str], primed: list[str]) -> str:
    agents = listing(agent.title for agent in removal.agents) if removal.agents else ""
    done: list[str] = []
    if removed:
        done.append(f"{listing(removed)} from {agents}" if agents else listing(removed))
    if primed:
        done.append(f"the primer of {listing(primed)}")
    if done:
        return f"Removed {', and '.join(done)}."
    where = f" in {agents}" if agents else ""
    which = f" under the name {listing(removal.names)}" if removal.names else ""
    return f"Nothing is installed{where}{which}."


def _suggest_names(not_found: list[str], draft: Draft) -> None:
    for name in not_found:
        match = nearest(name, [receipt.key.name for receipt in all_receipts(draft)])
        if match and match != name:
            draft.notes.append(f"{name} is not installed: did you mean {match}?")


def _what_stays(draft: Draft, makes_backup: bool) -> Iterator[str]:
    state, show = draft.machine.state, draft.machine.show
    if journal_folder(state).exists():
        yield f"the journal ({show(journal_folder(state))})"
    if policy_file(state).exists():
        yield f"your policy ({show(policy_file(state))})"
    if makes_backup or backups_folder(state).exists():
        yield f"the backups ({show(backups_folder(state))})"
    for origin in all_origins(draft):
        if origin.primers:
            yield f"the primer of {listing(origin.primers)} in {show(origin.path)} (--primers removes it)"
    for receipt in all_receipts(draft):
        paths = [show(file.path) for files in receipt.agents.values() for file in files]
        where = f" in {listing(paths)}" if paths else ""
        how = f" (--scope {receipt.key.scope} there removes it)" if receipt.key.project else ""
        yield f"the pack {receipt.key.name}{where}{how}"
