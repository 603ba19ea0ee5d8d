"""Brings a pack's entries into line with what it wants, and takes them out again."""

import json

from ....common.errors import Refusal
from ....common.text import listing
from ....common.values import Object
from ...inventory import Inventory
from ...inventory.hooks import FoundHook, packs_of
from ...packs.marks import mark_of
from ...packs.render import RenderedHook
from ...plan.change import unwritable
from ...plan.draft import Draft
from ...state.receipts import Receipt, UnmarkedEntry
from ..kind import Removal, Wanted
from ..settings import SettingsEditor
from ..staging import Staging
from .comparing import Drift, FileDrift, can_stay
from .edits import edits_to_be_lost, keeps_edits
from .obstacles import mention_obstacles
from .table import HookTable


def stage(drift: list[Drift], wanted: Wanted, staging: Staging) -> None:
    draft = staging.draft
    wired = [profile for profile in drift if profile.agent not in wanted.skipped]
    lost_edits = [] if wanted.is_repair else edits_to_be_lost(wired, wanted, draft.machine)
    for profile in drift:
        _stage_profile(profile, wanted, staging)
    for path, event in lost_edits:
        where = draft.machine.show(path)
        draft.notes.append(f"In {where}, the {event} entry may have been edited. This run's backup keeps it for good.")
        draft.keep_backup = True


def unstage(removal: Removal, inventory: Inventory, staging: Staging) -> set[str]:
    packs: set[str] = set()
    for file in removal.settings_files:
        hooks = [hook for hook in inventory.hooks_in(file) if removal.means(hook.pack)]
        editor = staging.editor(file)
        HookTable(editor).remove(hook.entry for hook in hooks)
        _mention_unmarked(editor, sorted(set(packs_of(hooks)) - removal.receipts.keys()))
        packs.update(packs_of(hooks))
    return packs


def _stage_profile(profile: Drift, wanted: Wanted, staging: Staging) -> None:
    agent, draft = profile.agent, staging.draft
    rendering = wanted.renderings[agent]
    if not profile.is_other_profile:
        draft.notes += rendering.notes
    if agent in wanted.skipped:
        draft.notes.append(f"Skipped {agent.title}: {draft.machine.show(profile.errors[0].message)}.")
        return
    if profile.errors:
        raise profile.errors[0]
    for hook in profile.replaced:
        _mention_replaced(hook, draft)
    for hook in profile.already_there:
        draft.notes.append(f"{agent.title} already has the same {hook.event} hook, which is left alone.")
    for found in profile.files:
        _stage_file(found, wanted, staging.editor(found.file), keeps_edits(profile, wanted))
        staging.record(wanted.key, agent, found.file.source)
        staging.receipts[wanted.key] = _with_unmarked(staging.receipts[wanted.key], found)
    if rendering.entries:  # even if someone else has put them all there
        staging.record(wanted.key, agent)
        staging.served.add(agent)


def _mention_replaced(hook: FoundHook, draft: Draft) -> None:
    from ....common.redact import redact

    command, where = redact(hook.entry.command), draft.machine.show(hook.source.path)
    draft.notes.append(f"Replaces `{command}` in {where}. Only `hookwright restore` brings it back.")
    draft.keep_backup = True


def _stage_file(found: FileDrift, wanted: Wanted, editor: SettingsEditor, keep_edits: bool) -> None:
    source, draft = editor.source, editor.draft
    table = HookTable(editor)
    for hook, entry in found.renewed.items():
        table.set_command(hook.entry, entry.command)
    _merge(found._replace(edited=[], surplus=[]) if keep_edits else found, table)
    if editor.changed and (problem := unwritable(source.path)):
        raise Refusal(f"{source.path} {problem}", _paste_hint(table, found.wanted))
    if found.wanted:
        mention_obstacles(editor, wanted.pack.name)
    if source.scope == "local" and editor.document.data is None:
        draft.next_steps.append(f"Keep {draft.machine.show(source.path)} out of version control.")


def _merge(found: FileDrift, table: HookTable) -> None:
    missing, surplus = list(found.missing), list(found.surplus)
    for old, new in found.edited:
        if can_stay(old, new):
            table.update(old.entry, new.matcher, dict(new.handler))
        else:
            missing.append(new)
            surplus.append(old)
    for new in missing:
        table.append(new.event, new.matcher, dict(new.handler))
    table.remove(hook.entry for hook in surplus)


def _with_unmarked(receipt: Receipt, found: FileDrift) -> Receipt:
    unmarked = list(receipt.unmarked)
    for hook in found.wanted:
        if not mark_of(hook.handler.get("command", "")):
            entry = UnmarkedEntry.of(found.file.source, hook.event, hook.matcher, hook.handler)
            if entry not in unmarked:
                unmarked.append(entry)
    return receipt._replace(unmarked=unmarked)


def _paste_hint(table: HookTable, hooks: list[RenderedHook]) -> str:
    snippet: Object = {}
    for hook in hooks:
        snippet.setdefault(hook.event, []).append(table.item(hook.matcher, hook.handler))
    for key in reversed(table.source.root):
        snippet = {key: snippet}
    text = json.dumps(snippet, indent=2, ensure_ascii=False)
    return f"mend that, or add this wherever the file is generated; then run this again\n{text}"


def _mention_unmarked(editor: SettingsEditor, without_receipt: list[str]) -> None:
    if without_receipt and any(not entry.command or "args" in entry.handler for entry in editor.entries()):
        where = editor.draft.machine.show(editor.source.path)
        editor.draft.next_steps.append(
            f"Left in place: the handlers without a shell command in {where}. "
            f"Only a receipt could tell whether they belong to {listing(without_receipt)}."
        )
