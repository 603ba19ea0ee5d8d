"""Undoes a run in a JSON settings file that has changed since, and keeps the file's origin right."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .... import agents as registry
from ....agents.agent import Agent
from ....agents.format import RawEntry
from ....agents.locations import Source
from ....common.errors import InvalidFile
from ....common.machine import Machine
from ....common.values import KeyPath, Object, as_array, as_object, dig, is_array
from ...editor import JsonDocument
from ...editor.scan import same
from ...inventory.hooks import owner
from ...items.hooks.table import EMPTY_GROUP, IDLE_HANDLER, HookTable
from ...items.settings import SettingsEditor
from ...plan.draft import Draft
from ...state.origins import origin_file
from ...state.receipts import Receipt
from .collision import Collision
from .lines import undo_lines
from .values import Undo


def find_source(machine: Machine, path: Path, receipts: list[Receipt]) -> tuple[Agent, Source] | None:
    """Whose settings these are. The run may have been made in another project, or for another profile."""
    real = os.path.realpath(path)
    for agent, source in _known_sources(machine, path, receipts):
        if source.editable and not source.lender and os.path.realpath(source.path) == real:
            return agent, source
    return None


def _known_sources(machine: Machine, path: Path, receipts: list[Receipt]) -> Iterator[tuple[Agent, Source]]:
    for receipt in receipts:
        for name in receipt.agents.keys() & registry.NAMES:
            yield from ((registry.get(name), source) for source in receipt.sources(name))
    peek = Draft(machine).peek  # not the plan's own, which would then know the file by another of its names
    for folder in path.parents[:3]:
        there = Machine.detect(machine.env, folder)
        for agent in registry.every():
            yield from ((agent, source) for source in agent.locations.sources(there, peek))


def undo_settings(
    editor: SettingsEditor, before: bytes | None, after: bytes | None, receipts: list[Receipt]
) -> bytes | None:
    draft, source = editor.draft, editor.source
    table = HookTable(editor)
    document = editor.edit()
    old, middle = JsonDocument(source.path, before), JsonDocument(source.path, after)
    # What a new file needs besides its hooks stays for as long as the file does.
    old_value, middle_value = (dict(source.skeleton) if version.blank else version.value for version in (old, middle))
    events = _changed_events(dig(old_value, *source.root), dig(middle_value, *source.root))
    empty_groups = {event: _open_event(table, event) for event in events}
    undo = Undo(partial(_filler, source.root)) if table.agent.trust.by_position else Undo()
    undo.value(old_value, middle_value, document.value)
    for event in events:
        _close_event(table, event, empty_groups[event])
    in_use = any(owner(entry, source, receipts) for entry in editor.entries())
    if before is None and not in_use and draft.read(origin_file(draft, source.path)) is None:
        editor.origin = editor.origin._replace(created=True)  # the record is lost, and the backup knows as much
    editor.finish(in_use)
    emptied = draft.read(document.path)
    if emptied != document.data:
        return emptied
    if document.blank and document.value in ({}, source.skeleton):
        return document.data
    return _best_text(old, middle, document.data, document.render())


def undo_json(path: Path, before: bytes | None, after: bytes | None, now: bytes | None) -> bytes | None:
    """For a file that no agent claims today. Its hooks may be trusted by position, so none is moved."""
    old, middle, document = (JsonDocument(path, data) for data in (before, after, now))
    document.begin_edit()
    Undo(partial(_filler, ("hooks",))).value(old.value, middle.value, document.value)
    return _best_text(old, middle, now, document.render())


def _filler(root: tuple[str, ...], key_path: KeyPath) -> Object | None:
    if key_path[:-1] == root:
        return {"hooks": []}
    if key_path[:-3] == root and key_path[-1:] == ("hooks",):
        return dict(IDLE_HANDLER)
    return None


def _changed_events(before: Any, after: Any) -> list[str]:
    before, after = as_object(before), as_object(after)
    changed = [event for event in before | after if not same(before.get(event), after.get(event))]
    return [event for event in changed if is_array(before.get(event, [])) and is_array(after.get(event, []))]


def _open_event(table: HookTable, event: str) -> int:
    """Has the table make the event's containers as for an install, so that the origin notes which were there.

    Returns the number of empty groups in the event.
    """
    table.append(event, matcher="", handler={})
    items = dig(table.editor.document.value, *table.source.root, event)
    items.pop()
    return items.count(EMPTY_GROUP)


def _close_event(table: HookTable, event: str, empty_groups: int) -> None:
    """Has the table remove a last entry as for an uninstall, so that whatever was only there for ours goes too."""
    container = table.editor.document.value
    for key in table.source.root:
        container = container.setdefault(key, {})
    items = container.setdefault(event, [])
    gained = items.count(EMPTY_GROUP) - empty_groups
    if table.agent.trust.by_position and gained:
        table.count_empty_groups(event, gained)
    handler: Object = {}
    items.append({"hooks": [handler]})
    table.remove([RawEntry(event, key_path=(), handler=handler, group=items[-1])])
    if as_array(dig(table.editor.document.value, *table.source.root, event)).count(EMPTY_GROUP) > empty_groups:
        table.mention_empty_group()


def _best_text(old: JsonDocument, middle: JsonDocument, now: bytes | None, spliced: bytes | None) -> bytes | None:
    """Values cannot bring back comments and spellings. Lines can, where they come to the same values."""
    result, current = JsonDocument(old.path, spliced), JsonDocument(old.path, now)
    removed_comments = Counter(old.comments()) - Counter(middle.comments())
    for key_path in set(current.duplicates) - set(result.duplicates):
        if key_path[-1] not in as_object(dig(result.value, *key_path[:-1])) and key_path not in middle.duplicates:
            raise Collision(f"`{key_path[-1]}`, which is now given twice,", key_path=key_path)
    by_lines = _by_lines(old, middle, current)
    if by_lines and same(by_lines.value, result.value) and by_lines.duplicates == result.duplicates:
        return by_lines.data
    only_made_plain = old.quirks.keys() - middle.quirks.keys() and same(old.value, middle.value)
    if only_made_plain or removed_comments - Counter(result.comments()):
        raise Collision("the text around the comments or commas that it removed")
    return spliced


def _by_lines(old: JsonDocument, middle: JsonDocument, current: JsonDocument) -> JsonDocument | None:
    if old.blank or middle.blank or current.blank:
        return None
    codec = current.codec if old.codec == middle.codec else old.codec
    try:
        return JsonDocument(old.path, undo_lines(old.text, middle.text, current.text).encode(codec))
    except (Collision, InvalidFile):
        return None
