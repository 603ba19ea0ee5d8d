"""Says what will keep a pack's entries from running, once they are written."""

from ....agents.format import RawEntry
from ...editor import open_document
from ...inventory.files import consequence, flaws_of
from ...packs.marks import mark_of
from .table import HookTable


def mention_obstacles(table: HookTable, pack: str) -> None:
    agent, draft = table.agent, table.draft
    entries = [entry for entry in table.entries() if mark_of(entry.command) == pack]
    _mention_flaws(table, entries)
    _mention_blockers(table, entries)
    unapproved = any(agent.trust.unapproved(table.source, entry, draft.machine, draft.peek) for entry in entries)
    if step := agent.trust.next_step(changed=table.changed, unapproved=unapproved):
        draft.next_steps.append(f"{agent.title}: {step}")


def _mention_flaws(table: HookTable, entries: list[RawEntry]) -> None:
    agent, source = table.agent, table.source
    document = table.document
    flaws = list(flaws_of(agent, source, document))
    if flaws and table.changed:  # then lines are those of the new text
        document = open_document(source.path, document.render(), source.syntax)
        flaws = list(flaws_of(agent, source, document))
    for flaw in flaws:
        if flaw.effect != "entry" or any(entry.key_path == flaw.key_path[: len(entry.key_path)] for entry in entries):
            where = f"{table.draft.machine.show(source.path)}:{flaw.line or document.line(flaw.key_path)}"
            table.draft.obstacles.append(f"{where}: {flaw.problem}, so {consequence(agent, flaw.effect)}: {flaw.hint}.")


def _mention_blockers(table: HookTable, entries: list[RawEntry]) -> None:
    agent, draft = table.agent, table.draft
    machine = draft.machine
    if table.source.scope == "user":  # which the project that we happen to stand in cannot spoil
        machine = machine._replace(cwd=machine.home, project=machine.home.resolve())
    for blocker in agent.trust.blockers(machine, agent.locations.sources(machine, draft.peek), draft.peek):
        if not any(blocker.silences(table.source, entry) for entry in entries):
            continue
        if blocker.level == "error":
            where = f"{machine.show(blocker.path)}: " if blocker.path else ""
            draft.obstacles.append(f"{where}{blocker.problem}, so {agent.title} skips the hook: {blocker.hint}.")
        else:
            draft.next_steps.append(f"{blocker.problem[0].upper()}{blocker.problem[1:]}: {blocker.hint}.")
