"""Puts a pack's entries into each agent's files, and says what will keep them from running."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ....agents.agent import Agent
from ....agents.format import RawEntry, effect_of
from ....agents.locations import Source
from ....common.errors import Refusal
from ....common.redact import redact
from ....common.values import Object
from ...editor import open_document
from ...inventory.files import consequence, flaws_of, own_sources, readable_tables
from ...packs.entry_commands import case_in, with_case, without_comment_mark
from ...packs.marks import is_marked_by_comment, owner, record_of, mark_of
from ...packs.model import Pack
from ...packs.render import RenderedHook, Rendering
from ...plan.change import unwritable
from ...plan.draft import Draft
from ...state.receipts import Receipt, all_receipts, remember
from .comparing import Drift, Overwritten, compare, is_replaced, merge
from .table import HookTable


class Wiring:
    def __init__(self, draft: Draft, pack: Pack, before: Receipt, keep_edits: bool) -> None:
        self.draft, self.pack, self.scope = draft, pack, before.place.scope
        self.before, self.keep_edits = before, keep_edits
        self.drift: list[Drift] = []
        self.overwritten: list[Overwritten] = []
        self.receipts = all_receipts(draft)
        self.agents = dict(before.agents)
        self.untagged = list(before.untagged)
        self._claimed: dict[str, Agent] = {}

    def wire(self, agent: Agent, rendering: Rendering) -> None:
        self.draft.notes += rendering.notes
        self._wire(agent, rendering, own_sources(self.draft, agent, self.scope), self.keep_edits)

    def wire_other_profiles(self, agent: Agent, rendering: Rendering, keep_edits: bool) -> None:
        """All of an agent's profiles call one stub, so none may keep the entries of a former version."""
        here = {os.path.realpath(source.path) for source in own_sources(self.draft, agent, self.scope)}
        profiles: dict[Path, list[Source]] = {}
        for source in self.before.sources(agent.name):
            if os.path.realpath(source.path) not in here:
                profiles.setdefault(source.path.parent, []).append(source)
        for sources in profiles.values():
            tables = readable_tables(self.draft, agent, sources)
            if any(owner(e, t.source, self.receipts) == self.pack.name for t in tables for e in t.entries()):
                self._wire(agent, rendering, sources, keep_edits)

    def _wire(self, agent: Agent, rendering: Rendering, sources: list[Source], keep_edits: bool) -> None:
        tables = {table.source: table for table in readable_tables(self.draft, agent, sources)}
        ours: dict[Source, list[RawEntry]] = {source: [] for source in sources}
        others: list[tuple[Source, RawEntry]] = []
        for source, table in tables.items():
            for entry in table.entries():
                if self._is_ours(entry, source):
                    ours[source].append(entry)
                    renew_mark(table, entry)
                    if case := rendering.numbered.get(case_in(entry.command)):
                        table.set_command(entry, with_case(entry.command, case))
                else:
                    others.append((source, entry))
        wanted = self._distribute(agent, rendering.entries, sources, ours, others)
        files = self.agents.get(agent.name, [])
        for source in (source for source in sources if ours[source] or wanted[source]):
            table = tables.get(source) or HookTable(self.draft, agent, source)  # which says why it is unreadable
            self._claim(agent, source)
            self.drift.append(drift := compare(table, ours[source], wanted[source]))
            self._merge(drift._replace(edited=[], surplus=[]) if keep_edits else drift)
            self._finish(table, wanted[source])
            files = files if remember(source) in files else [*files, remember(source)]
        if rendering.entries or files:
            self.agents[agent.name] = files

    def _merge(self, drift: Drift) -> None:
        entries = [*(entry for entry, _ in drift.edited), *drift.surplus]
        self.overwritten += [Overwritten.of(drift.table, entry) for entry in entries if mark_of(entry.command)]
        merge(drift)

    def _is_ours(self, entry: RawEntry, source: Source) -> bool:
        whose = owner(entry, source, self.receipts)
        return whose == self.pack.name or (whose is None and self._replaces(entry, source))

    def _replaces(self, entry: RawEntry, source: Source) -> bool:
        if replaced := is_replaced(entry, self.pack.replaces):
            where = self.draft.machine.show(source.path)
            self.draft.notes.append(
                f"Replaces `{redact(entry.command)}` in {where}. Only `hookwright restore` brings it back."
            )
            self.draft.keep_backup = True
        return replaced

    def _distribute(
        self,
        agent: Agent,
        hooks: list[RenderedHook],
        sources: list[Source],
        ours: dict[Source, list[RawEntry]],
        others: list[tuple[Source, RawEntry]],
    ) -> dict[Source, list[RenderedHook]]:
        """Which file each hook goes into, unless someone else has already put the same there."""
        wanted: dict[Source, list[RenderedHook]] = {source: [] for source in sources}
        working = [entry for _, entry in others if entry.group is not None or agent.format.shape != "grouped"]
        theirs = {effect_of(entry.event, entry.matcher, entry.handler, entry.command) for entry in working}
        busy = {(source, entry.event) for source, entry in others}
        wired = {effect_of(e.event, e.matcher, e.handler, e.command) for entries in ours.values() for e in entries}
        for hook in hooks:
            command = hook.handler.get("command", "")
            is_wired = effect_of(hook.event, hook.matcher, hook.handler, command) in wired
            if not is_wired and effect_of(hook.event, hook.matcher, hook.handler, hook.plain or command) in theirs:
                self.draft.notes.append(f"{agent.title} already has the same {hook.event} hook, which is left alone.")
            else:
                wanted[agent.locations.target(sources, [s for s in sources if (s, hook.event) in busy])].append(hook)
        return wanted

    def _claim(self, agent: Agent, source: Source) -> None:
        other = self._claimed.setdefault(os.path.realpath(source.path), agent)
        if other is not agent:
            problem = f"{other.title} and {agent.title} share one file, {os.path.realpath(source.path)}"
            raise Refusal(problem, "name one of them with --agent")

    def _finish(self, table: HookTable, wanted: list[RenderedHook]) -> None:
        agent, source, draft = table.agent, table.source, self.draft
        for hook in wanted:
            record = record_of(RawEntry(hook.event, (), hook.handler, {"matcher": hook.matcher}), source)
            if not mark_of(hook.handler.get("command", "")) and record not in self.untagged:
                self.untagged.append(record)
        if table.changed:
            if problem := unwritable(source.path):
                raise Refusal(f"{source.path} {problem}", _paste_hint(table, wanted))
            table.finish(in_use=bool(wanted) or any(owner(e, source, self.receipts) for e in table.entries()))
        entries = [entry for entry in table.entries() if mark_of(entry.command) == self.pack.name]
        if wanted:
            self._find_obstacles(table, entries)
        pending = any(agent.trust.unapproved(source, entry, draft.machine, draft.peek) for entry in entries)
        if wanted and (step := agent.trust.next_step(changed=table.changed, unapproved=pending)):
            draft.next_steps.append(f"{agent.title}: {step}")
        if self.scope == "local" and table.document.data is None:
            draft.next_steps.append(f"Keep {draft.machine.show(source.path)} out of version control.")

    def _find_obstacles(self, table: HookTable, entries: list[RawEntry]) -> None:
        agent, source, document, draft = table.agent, table.source, table.document, self.draft
        if table.changed and any(flaws_of(agent, source, document)):  # then lines are those of the new text
            document = open_document(source.path, document.render(), source.syntax)
        for flaw in flaws_of(agent, source, document):
            if flaw.effect != "entry" or any(
                entry.key_path == flaw.key_path[: len(entry.key_path)] for entry in entries
            ):
                where = f"{draft.machine.show(source.path)}:{flaw.line or document.line(flaw.key_path)}"
                draft.obstacles.append(f"{where}: {flaw.problem}, so {consequence(agent, flaw.effect)}: {flaw.hint}.")
        # A switch in the project that we happen to stand in does not spoil an install for the user.
        machine = draft.machine._replace(cwd=draft.machine.home, project=draft.machine.home.resolve())
        machine = machine if self.scope == "user" else draft.machine
        for switch in agent.trust.blockers(machine, agent.locations.sources(machine, draft.peek), draft.peek):
            if any(switch.silences(source, entry) for entry in entries):
                where = f"{machine.show(switch.path)}: " if switch.path else ""
                if switch.level == "error":
                    draft.obstacles.append(f"{where}{switch.problem}, so {agent.title} skips the hook: {switch.hint}.")
                else:
                    draft.next_steps.append(f"{switch.problem[0].upper()}{switch.problem[1:]}: {switch.hint}.")


def renew_mark(table: HookTable, entry: RawEntry) -> None:
    """Rewrites an entry of release 0.1 where it stands."""
    if is_marked_by_comment(entry.command):
        command = without_comment_mark(entry.command, table.agent, table.source.scope, table.draft.machine)
        table.set_command(entry, command)


def _paste_hint(table: HookTable, wanted: list[RenderedHook]) -> str:
    snippet: Object = {}
    for hook in wanted:
        snippet.setdefault(hook.event, []).append(table.item(hook.matcher, hook.handler))
    for key in reversed(table.source.root):
        snippet = {key: snippet}
    text = json.dumps(snippet, indent=2, ensure_ascii=False)
    return f"mend that, or add this wherever the file is generated; then run this again\n{text}"
