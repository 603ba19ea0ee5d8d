"""Plans an uninstall. It goes by the tags in the files, so it works without receipts too."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from ... import agents as registry
from ...agents.agent import Agent
from ...agents.locations import Source
from ...common.errors import InvalidFile, Refusal
from ...common.files import names_in
from ...common.machine import Machine
from ...common.state import receipts_folder
from ...common.text import listing, nearest
from ...common.values import Object
from ..inventory.files import own_sources
from ..inventory.moves import follow_move
from ..items.files import remove_folder
from ..items.hooks.table import HookTable
from ..packs.marks import NAME, owner, marks_in
from ..plan.draft import Draft
from ..plan.model import Plan
from ..state.receipts import InstallKey, Receipt, all_ledgers, all_receipts, save_receipt

_KEPT = {"journal": "the journal", "policy.yaml": "your policy", "backups": "the backups"}


def plan_uninstall(
    names: str | Iterable[str] | None = None,
    *,
    agents: str | Iterable[str] | None = None,
    scope: str = "user",
    primers: bool = False,
    machine: Machine | None = None,
) -> Plan:
    """Removes the named packs from the named agents. Left out, either means all; an empty list means none."""
    machine, names, agents = machine or Machine.detect(), _as_list(names), _as_list(agents)
    names_nothing = [] in (names, agents)
    names, named = names or [], [registry.get(name) for name in agents or ()]
    for name in names:
        if not re.fullmatch(NAME, name):
            raise Refusal(f"`{name}` is not the name of a pack", "`hookwright list` shows the installed ones")

    def plan() -> Plan:
        draft = Draft(machine)
        if names_nothing:
            draft.summary = "Nothing was named."
            return draft.plan("uninstall", plan)
        _follow_moves(draft, scope, names)
        removed = _Uninstall(draft, scope, names, named).stage()
        primed: list[str] = []
        if primers:
            from ..items.primers import stage_removal

            # A pack that stays in other agents keeps its primer.
            kept = {receipt.place.name for receipt in all_receipts(draft)} if named else set[str]()
            meant = removed if named and not names else names
            gone = [name for name in meant if name not in kept]
            primed = stage_removal(draft, gone) if gone or not named else []
        _conclude(draft, names, named, removed, primed)
        return draft.plan(" ".join(["uninstall", *dict.fromkeys(removed + primed)]), plan)

    return plan()


def _as_list(names: str | Iterable[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else list(names)


def _follow_moves(draft: Draft, scope: str, names: list[str]) -> None:
    for name in names or {receipt.place.name for receipt in all_receipts(draft)}:
        follow_move(draft, InstallKey.of(name, scope, draft.machine))


class _Uninstall:
    def __init__(self, draft: Draft, scope: str, names: list[str], agents: list[Agent]) -> None:
        self.draft, self.machine, self.names, self.agents = draft, draft.machine, names, agents
        self.place = InstallKey.of("_", scope, draft.machine)
        self.receipts = all_receipts(draft)
        self.here = {r.place.name: r for r in self.receipts if r.place[1:] == self.place[1:]}

    def is_meant(self, name: str | None) -> bool:
        return name is not None and (not self.names or name in self.names)

    def stage(self) -> list[str]:
        removed: set[str] = set()
        staying: set[tuple[str, str]] = set()  # a pack, and a file that keeps its entries
        for table, reached in self._tables():
            owners = [(entry, owner(entry, table.source, self.receipts)) for entry in table.entries()]
            doomed = [(entry, name) for entry, name in owners if name and reached and self.is_meant(name)]
            left = {name for _, name in owners if name and not (reached and self.is_meant(name))}
            table.remove(entry for entry, _ in doomed)
            if doomed or (reached and not left):
                table.finish(in_use=bool(left))
            self._mention_unmarked(table, [name for _, name in doomed])
            removed |= {name for _, name in doomed}
            staying |= {(name, str(table.source.path)) for name in left}
        for name in filter(self.is_meant, {*self.here, *removed, *self._traces()}):
            receipt = self.here.get(name)
            kept = self._wiring_left(receipt, staying) if receipt else {}
            if receipt and kept:
                save_receipt(self.draft, receipt._replace(agents=kept), late=True)
                removed |= {name} if kept != receipt.agents else set()
            elif not any(pack == name for pack, _ in staying):
                remove_folder(self.draft, self.place._replace(name=name), receipt)
                removed.add(name)
        return sorted(removed)

    def _mention_unmarked(self, table: HookTable, names: list[str]) -> None:
        lost = sorted(set(names) - self.here.keys())
        if lost and any(not entry.command or "args" in entry.handler for entry in table.entries()):
            where = self.machine.show(table.source.path)
            self.draft.next_steps.append(
                f"Left in place: the handlers without a shell command in {where}. "
                f"Only a receipt could tell whether they belong to {listing(lost)}."
            )

    def _wiring_left(self, receipt: Receipt, staying: set[tuple[str, str]]) -> dict[str, list[Object]]:
        spared = {name for name in receipt.agents if self.agents and all(name != agent.name for agent in self.agents)}
        return {
            agent: kept
            for agent, files in receipt.agents.items()
            if (kept := [f for f in files if agent in spared or (receipt.place.name, f["path"]) in staying])
            or agent in spared
        }

    def _tables(self) -> Iterator[tuple[HookTable, bool]]:
        """The scope's files as they are found today, then those that were wired elsewhere; and whether to edit each."""
        seen: set[str] = set()
        for agent in sorted(registry.every(), key=lambda agent: agent not in self.agents):
            remembered = [s for name, r in self.here.items() if self.is_meant(name) for s in r.sources(agent.name)]
            # Another worktree is not ours to change, nor another profile while a variable names this one.
            everywhere = self.place.scope == "user" and agent.locations.folder(self.machine) == agent.locations.folder(
                self.machine._replace(env={})
            )
            sources = [(source, True) for source in own_sources(self.draft, agent, self.place.scope)]
            for source, near in (*sources, *((source, everywhere) for source in remembered)):
                if (real := os.path.realpath(source.path)) in seen:
                    continue
                seen.add(real)
                reached = near and (not self.agents or agent in self.agents)
                try:
                    yield HookTable(self.draft, agent, source), reached
                except InvalidFile as error:
                    if reached and self._may_hold_ours(source, remembered):
                        error.hint = f"{error.hint or 'mend it'}; `hookwright restore` may help, and --agent skips it"
                        raise

    def _may_hold_ours(self, source: Source, remembered: list[Source]) -> bool:
        if any(source.path == other.path for other in remembered):
            return True
        try:
            return any(map(self.is_meant, marks_in(self.draft.read(source.path) or b"")))
        except InvalidFile:
            return False

    def _traces(self) -> Iterator[str]:
        """Packs of which only a stub or a damaged receipt is left."""
        names = self.draft.names_in(self.place.folder(self.machine).parent)
        prefix, _, suffix = self.place._replace(name="\n").receipt(self.machine).name.partition("\n")
        for file in names_in(receipts_folder(self.machine.state)):
            if (match := re.fullmatch(f"{prefix}({NAME}){re.escape(suffix)}", file)) and not any(
                receipt.place.receipt(self.machine).name == file for receipt in self.receipts
            ):
                yield match[1]
        yield from (name for name in names if self.place._replace(name=name).stub(self.machine).exists())


def _conclude(draft: Draft, names: list[str], agents: list[Agent], removed: list[str], primed: list[str]) -> None:
    machine, receipts = draft.machine, all_receipts(draft)
    where = f" from {listing(agent.title for agent in agents)}" if agents else ""
    done = [f"{listing(removed)}{where}"] if removed else []
    done += [f"the primer of {listing(primed)}"] if primed else []
    draft.summary = f"Removed {', and '.join(done)}." if done else "Nothing is installed."
    if names and not done:
        draft.summary = f"Nothing is installed under the name {listing(names)}."
    for name in (name for name in names if name not in removed):
        if (match := nearest(name, (receipt.place.name for receipt in receipts))) and match != name:
            draft.notes.append(f"{name} is not installed: did you mean {match}?")
    left = [
        f"{what} ({machine.show(machine.state / name)})" for name, what in _KEPT.items() if _stays(draft, name, done)
    ]
    for ledger in (ledger for ledger in all_ledgers(draft) if ledger.primers):
        left.append(f"the primer of {listing(ledger.primers)} in {machine.show(ledger.path)} (--primers removes it)")
    for receipt in receipts:
        paths = [machine.show(file["path"]) for files in receipt.agents.values() for file in files]
        how = f" (--scope {receipt.place.scope} there removes it)" if receipt.place.project else ""
        left.append(f"the pack {receipt.place.name}{f' in {listing(paths)}' if paths else ''}{how}")
    draft.next_steps += [f"Left in place: {what}" for what in left]


def _stays(draft: Draft, name: str, done: list[str]) -> bool:
    return (draft.machine.state / name).exists() or (name == "backups" and bool(done))
