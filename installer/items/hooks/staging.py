"""Brings a pack's entries into line with what it wants, and takes them out again."""

import json
import os
from typing import Any

from ....agents.agent import Agent
from ....common.errors import Refusal
from ....common.redact import redact
from ....common.text import listing
from ....common.values import Object
from ...inventory import Inventory
from ...inventory.files import SettingsFile
from ...inventory.hooks import packs_of
from ...packs.marks import mark_of
from ...packs.render import RenderedHook
from ...plan.change import unwritable
from ...plan.draft import Draft
from ...state.receipts import Receipt, UnmarkedEntry, WiredFile
from ..kind import Removal, Wanted
from .comparing import Drift, FileDrift, can_stay
from .edits import edits_to_be_lost, keeps_edits
from .obstacles import mention_obstacles
from .table import HookTable


def stage(drift: list[Drift], wanted: Wanted, receipt: Receipt, draft: Draft) -> Receipt:
    wired = [profile for profile in drift if profile.agent not in wanted.skipped]
    lost_edits = [] if wanted.is_repair else edits_to_be_lost(wired, wanted, draft.machine)
    claimed: dict[str, Agent] = {}
    for profile in drift:
        _stage_profile(profile, wanted, claimed, draft)
    for path, event in lost_edits:
        where = draft.machine.show(path)
        draft.notes.append(f"In {where}, the {event} entry may have been edited. This run's backup keeps it for good.")
        draft.keep_backup = True
    return _recorded(wired, wanted, receipt)


def unstage(removal: Removal, inventory: Inventory, draft: Draft) -> set[str]:
    going = set(removal.hooks)
    for file in removal.files:
        ours = [hook for hook in inventory.hooks_in(file) if hook.pack]
        removed = [hook for hook in ours if hook in going]
        in_use = len(removed) < len(ours)
        table = HookTable(draft, file.agent, file.source)
        table.remove(hook.entry for hook in removed)
        if removed or not in_use:
            table.finish(in_use)
        _mention_unmarked(table, sorted(set(packs_of(removed)) - removal.receipts.keys()))
    return set(packs_of(removal.hooks))


def _stage_profile(profile: Drift, wanted: Wanted, claimed: dict[str, Agent], draft: Draft) -> None:
    if not profile.is_other_profile:
        draft.notes += wanted.renderings[profile.agent].notes
    if profile.agent in wanted.skipped:
        draft.notes.append(f"Skipped {profile.agent.title}: {draft.machine.show(profile.errors[0].message)}.")
        return
    if profile.errors:
        raise profile.errors[0]
    _mention_others_hooks(profile, draft)
    for found in profile.files:
        _claim(found.file, claimed)
        _stage_file(found, wanted, draft, keeps_edits(profile, wanted))


def _mention_others_hooks(profile: Drift, draft: Draft) -> None:
    for hook in profile.replaced:
        command, where = redact(hook.entry.command), draft.machine.show(hook.source.path)
        draft.notes.append(f"Replaces `{command}` in {where}. Only `hookwright restore` brings it back.")
        draft.keep_backup = True
    for hook in profile.already_there:
        draft.notes.append(f"{profile.agent.title} already has the same {hook.event} hook, which is left alone.")


def _claim(file: SettingsFile, claimed: dict[str, Agent]) -> None:
    real = os.path.realpath(file.source.path)
    other = claimed.setdefault(real, file.agent)
    if other is not file.agent:
        raise Refusal(f"{other.title} and {file.agent.title} share one file, {real}", "name one of them with --agent")


def _stage_file(found: FileDrift, wanted: Wanted, draft: Draft, keep_edits: bool) -> None:
    source = found.file.source
    table = HookTable(draft, found.file.agent, source)
    for hook, entry in found.renewed.items():
        table.set_command(hook.entry, entry.command)
    in_use = bool(found.wanted) or found.has_other_packs
    if keep_edits:
        in_use = in_use or bool(packs_of(found.surplus))
        found = found._replace(edited=[], surplus=[])
    _merge(found, table)
    if table.changed:
        if problem := unwritable(source.path):
            raise Refusal(f"{source.path} {problem}", _paste_hint(table, found.wanted))
        table.finish(in_use)
    if found.wanted:
        mention_obstacles(table, wanted.pack.name)
    if source.scope == "local" and table.document.data is None:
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


def _recorded(drift: list[Drift], wanted: Wanted, receipt: Receipt) -> Receipt:
    agents = {name: list(files) for name, files in receipt.agents.items()}
    unmarked = list(receipt.unmarked)
    for profile in drift:
        if profile.files or wanted.renderings[profile.agent].entries:
            agents.setdefault(profile.agent.name, [])
        for found in profile.files:
            source = found.file.source
            _add_once(agents[profile.agent.name], WiredFile.of(source))
            for hook in found.wanted:
                if not mark_of(hook.handler.get("command", "")):
                    _add_once(unmarked, UnmarkedEntry.of(source, hook.event, hook.matcher, hook.handler))
    return receipt._replace(agents=agents, unmarked=unmarked)


def _add_once(items: list[Any], item: object) -> None:
    if item not in items:
        items.append(item)


def _paste_hint(table: HookTable, hooks: list[RenderedHook]) -> str:
    snippet: Object = {}
    for hook in hooks:
        snippet.setdefault(hook.event, []).append(table.item(hook.matcher, hook.handler))
    for key in reversed(table.source.root):
        snippet = {key: snippet}
    text = json.dumps(snippet, indent=2, ensure_ascii=False)
    return f"mend that, or add this wherever the file is generated; then run this again\n{text}"


def _mention_unmarked(table: HookTable, without_receipt: list[str]) -> None:
    if without_receipt and any(not entry.command or "args" in entry.handler for entry in table.entries()):
        where = table.draft.machine.show(table.source.path)
        table.draft.next_steps.append(
            f"Left in place: the handlers without a shell command in {where}. "
            f"Only a receipt could tell whether they belong to {listing(without_receipt)}."
        )
