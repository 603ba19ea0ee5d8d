"""Checks of whole settings files."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from ... import agents
from ...agents.agent import Agent
from ...agents.format import Flaw
from ...agents.locations import Source
from ...agents.terms import Level
from ...agents.trust import Blocker
from ...common.errors import InvalidFile
from ...common.redact import redact
from ...common.text import count, nearest
from ...common.values import Object, as_object, dig, is_array
from ...installer.inventory import Inventory
from ...installer.inventory.files import SettingsFile, consequence
from ...installer.inventory.hooks import FoundHook, packs_of
from ...installer.plan.change import unwritable
from ...installer.state.receipts import Receipt
from ..findings import Finding, in_file
from ..repairs import Repair


def unreadable_files(inventory: Inventory) -> Iterator[Finding]:
    for agent, source, error in inventory.unreadable:
        message = f"{error.problem}, so none of its hooks fires"
        effect = agent.format.broken_file if source.syntax == "json" else "start"
        if effect == "start" and os.path.exists(source.path):
            message += f" and {consequence(agent, effect)}"
        yield Finding(
            "unreadable-file",
            "error",
            message,
            error.hint or "mend it",
            agent=agent.name,
            file=source.path,
            line=error.line or 1,
            packs=tuple(receipt.key.name for receipt in inventory.receipts if _wires(receipt, agent.name, source)),
        )


def _wires(receipt: Receipt, agent: str, source: Source) -> bool:
    return any(wired.path == source.path for wired in receipt.sources(agent))


def flaws(inventory: Inventory) -> Iterator[Finding]:
    for file in inventory.files:
        hooks = {hook.entry.key_path: hook for hook in inventory.hooks_in(file)}
        for flaw in file.flaws:
            hook = hooks.get(flaw.key_path)
            own = [hook] if hook else []
            line = flaw.line or file.document.line(flaw.key_path)
            yield in_file(file, line, _flaw(file, flaw, hook), own if flaw.effect == "entry" else hooks.values())


def _flaw(file: SettingsFile, flaw: Flaw, hook: FoundHook | None) -> Finding:
    code = flaw.code
    if flaw.effect != "entry" and code in ("bad-entry", "not-plain-json"):
        code = "ignored-file"
    repair = _strict_repair(file, flaw)
    if flaw.code == "missing-group" and hook:
        repair = Repair("wrap it in a group", lambda planner: planner.wrap(hook), certain=file.is_users)
    message = f"{flaw.problem}, so {consequence(file.agent, flaw.effect)}"
    return Finding(code, "error", message, flaw.hint, repair=repair, subject=hook.id if hook else str(flaw.key_path))


def _strict_repair(file: SettingsFile, flaw: Flaw) -> Repair | None:
    if flaw.code != "not-plain-json":
        return None
    label = "save it as plain JSON"
    if "comment" in file.document.quirks:
        label += ", dropping its comments"
    return Repair(label, lambda planner: planner.make_strict(file))


def duplicate_keys(inventory: Inventory) -> Iterator[Finding]:
    for file in inventory.files:
        if file.source.lender:
            continue
        root = file.source.root
        reported = {flaw.key_path for flaw in file.flaws if flaw.code == "duplicate-key"}
        for key_path in file.document.duplicates:
            if key_path in reported or key_path[: len(root)] != root:
                continue
            level: Level = "warning"
            message = f"`{key_path[-1]}` is given twice and only the last counts"
            if len(key_path) <= len(root) + 1 or key_path[-1] == "hooks":
                level = "error"
                message += ", so the hooks in the first never fire"
            finding = Finding("duplicate-key", level, message, "join the two", subject=str(key_path))
            yield in_file(file, file.document.line(key_path), finding)


def unknown_events(inventory: Inventory) -> Iterator[Finding]:
    for file in inventory.files:
        if file.source.lender:
            continue
        agent = file.agent
        for written, items in _events_in(file).items():
            if is_array(items) and not agent.protocol.event_named(written) and written not in agent.format.extra_keys:
                hooks = [hook for hook in inventory.hooks_in(file) if hook.entry.event == written]
                line = file.document.line((*file.source.root, written))
                yield in_file(file, line, _unknown_event(file, written, "error" if items else "warning"), hooks)


def _events_in(file: SettingsFile) -> Object:
    return as_object(dig(file.document.value, *file.source.root))


def _unknown_event(file: SettingsFile, written: str, level: Level) -> Finding:
    message = f"{file.agent.title} has no event `{written}`, so its hooks never fire"
    recased = file.agent.protocol.recased(written)
    meant = recased or _likely_event(file.agent, written)
    if not meant:
        return Finding("unknown-event", level, message, "remove it, or move its hooks to another event", event=written)
    repair = None
    is_given_twice = (*file.source.root, written) in file.document.duplicates
    if is_array(_events_in(file).get(meant, [])) and not is_given_twice:
        certain = bool(recased) and file.is_users
        repair = Repair(f"rename it to {meant}", lambda planner: planner.rename(file, written, meant), certain=certain)
    code = "miscased-event" if recased else "unknown-event"
    return Finding(code, level, message, f"rename it to `{meant}`", repair=repair, event=written)


def _likely_event(agent: Agent, written: str) -> str | None:
    """This agent's name for another agent's event, or else the nearest in spelling."""
    for other in agents.every():
        if event := other.protocol.event_named(written):
            return agent.protocol.events.get(event)
    return nearest(written, agent.protocol.events.values())


def blockers(inventory: Inventory) -> Iterator[Finding]:
    for agent in dict.fromkeys(hook.agent for hook in inventory.all_hooks):
        hooks = [hook for hook in inventory.all_hooks if hook.agent is agent]
        for blocker in inventory.setup(agent).blockers:
            silenced = [hook for hook in hooks if blocker.silences(hook.source, hook.entry)]
            if silenced or not blocker.scopes:
                yield _switched_off(agent, blocker, silenced, inventory)


def _switched_off(agent: Agent, blocker: Blocker, silenced: list[FoundHook], inventory: Inventory) -> Finding:
    message = blocker.problem
    if silenced:
        message += f", so {count(len(silenced), 'hook')} cannot fire in {agent.title}"
    return Finding(
        "switched-off",
        blocker.level,
        redact(message),
        blocker.hint,
        agent=agent.name,
        file=blocker.path,
        line=_line_of(blocker, inventory),
        packs=packs_of(silenced),
    )


def _line_of(blocker: Blocker, inventory: Inventory) -> int | None:
    if blocker.path is None:
        return None
    try:
        return inventory.draft.document_at(blocker.path).line(blocker.key_path)
    except InvalidFile:
        return None


def open_to_others(inventory: Inventory) -> Iterator[Finding]:
    paths = {hook.source.path: hook.file for hook in inventory.hooks}
    paths |= {target.path: hook.file for hook in inventory.hooks for target in hook.invocation.targets if target.path}
    for path, file in paths.items():
        if not os.path.isfile(path):
            continue
        if _others_can_write(path):
            repair = _closing(path) if file.source.editable and not unwritable(path) else None
            yield _open_to_others(file, path, path, repair)
        is_sticky = path.parent.stat().st_mode & stat.S_ISVTX  # then only owners can replace files in it
        if _others_can_write(path.parent) and not is_sticky:
            yield _open_to_others(file, path, path.parent, repair=None)


def _others_can_write(path: Path) -> bool:
    status = path.stat()
    has_own_group = status.st_gid in (os.getegid(), 0)  # many systems give each user one
    return bool(status.st_mode & (0o002 if has_own_group else 0o022))


def _closing(path: Path) -> Repair:
    return Repair("take their write permission away", lambda planner: planner.chmod(path, remove=0o022))


def _open_to_others(file: SettingsFile, path: Path, writable: Path, repair: Repair | None) -> Finding:
    shown = file.machine.show(writable)
    message, fix = f"other users can write to {shown}, and so run commands as you", f"chmod go-w {shown}"
    return Finding(
        "writable-by-others", "warning", message, fix, agent=file.agent.name, file=path, line=1, repair=repair
    )
