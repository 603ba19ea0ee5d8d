"""Says what will keep a pack's entries from running, once they are written."""

from ....agents.format import RawEntry
from ...editor import open_document
from ...inventory.files import consequence, flaws_of
from ...packs.marks import mark_of
from ..settings import SettingsEditor


def mention_obstacles(editor: SettingsEditor, pack: str) -> None:
    agent, draft = editor.agent, editor.draft
    entries = [entry for entry in editor.entries() if mark_of(entry.command) == pack]
    _mention_flaws(editor, entries)
    _mention_blockers(editor, entries)
    unapproved = any(agent.trust.unapproved(editor.source, entry, draft.machine, draft.peek) for entry in entries)
    if step := agent.trust.next_step(changed=editor.changed, unapproved=unapproved):
        draft.next_steps.append(f"{agent.title}: {step}")


def _mention_flaws(editor: SettingsEditor, entries: list[RawEntry]) -> None:
    agent, source = editor.agent, editor.source
    document = editor.document
    flaws = list(flaws_of(agent, source, document))
    if flaws and editor.changed:  # then lines are those of the new text
        document = open_document(source.path, document.render(), source.syntax)
        flaws = list(flaws_of(agent, source, document))
    for flaw in flaws:
        if flaw.effect != "entry" or any(entry.key_path == flaw.key_path[: len(entry.key_path)] for entry in entries):
            where = f"{editor.draft.machine.show(source.path)}:{flaw.line or document.line(flaw.key_path)}"
            editor.draft.obstacles.append(
                f"{where}: {flaw.problem}, so {consequence(agent, flaw.effect)}: {flaw.hint}."
            )


def _mention_blockers(editor: SettingsEditor, entries: list[RawEntry]) -> None:
    agent, draft = editor.agent, editor.draft
    machine = draft.machine
    if editor.source.scope == "user":  # which the project that we happen to stand in cannot spoil
        machine = machine._replace(cwd=machine.home, project=machine.home.resolve())
    for blocker in agent.trust.blockers(machine, agent.locations.sources(machine, draft.peek), draft.peek):
        if not any(blocker.silences(editor.source, entry) for entry in entries):
            continue
        if blocker.level == "error":
            where = f"{machine.show(blocker.path)}: " if blocker.path else ""
            draft.obstacles.append(f"{where}{blocker.problem}, so {agent.title} skips the hook: {blocker.hint}.")
        else:
            draft.next_steps.append(f"{blocker.problem[0].upper()}{blocker.problem[1:]}: {blocker.hint}.")
