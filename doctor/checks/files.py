"""Checks of whole settings files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ... import agents
from ...agents.format import Flaw
from ...agents.locations import Source
from ...common.errors import InvalidFile
from ...common.redact import redact
from ...common.text import count, nearest
from ...common.values import as_array, as_object, dig, is_array
from ...installer.inventory.files import consequence
from ...installer.plan.change import unwritable
from ..findings import Finding
from ..repairs import Repair
from ..survey import Loaded, Survey, packs_of


def unreadable_files(survey: Survey) -> Iterator[Finding]:
    for agent, source, error in survey.unreadable:
        packs = tuple(
            r.place.name for r in survey.receipts if any(s.path == source.path for s in r.sources(agent.name))
        )
        effect = agent.format.broken_file if source.syntax == "json" else "start"
        message, fix = f"{error.problem}, so none of its hooks fires", error.hint or "mend it"
        if effect == "start" and os.path.exists(source.path):
            message += f" and {consequence(agent, effect)}"
        yield Finding("unreadable-file", "error", agent.name, source.path, error.line or 1, message, fix, packs=packs)


def flaws(survey: Survey) -> Iterator[Finding]:
    for file in survey.files:
        hooks = {hook.entry.key_path: hook for hook in file.hooks}
        for flaw in file.flaws:
            fatal, hook = flaw.effect != "entry", hooks.get(flaw.key_path)
            repair = _strict_repair(file, flaw)
            if flaw.code == "missing-group" and hook:
                repair = Repair("wrap it in a group", file.is_own, lambda planner, hook=hook: planner.wrap(hook))
            code = "ignored-file" if fatal and flaw.code in ("bad-entry", "not-plain-json") else flaw.code
            message = f"{flaw.problem}, so {consequence(file.agent, flaw.effect)}"
            found = file.finding(code, "error", flaw.line or flaw.key_path, message, flaw.hint, repair)
            found = found._replace(subject=hook.identity) if hook else found
            yield found._replace(packs=file.packs if fatal else packs_of([hook] if hook else []))


def _strict_repair(file: Loaded, flaw: Flaw) -> Repair | None:
    if flaw.code != "not-plain-json":
        return None
    label = "save it as plain JSON"
    if "comment" in file.document.quirks:
        label += ", dropping its comments"
    return Repair(label, False, lambda planner: planner.make_strict(file))


def duplicate_keys(survey: Survey) -> Iterator[Finding]:
    for file in survey.files:
        if file.source.lender:
            continue
        root = file.source.root
        reported = {flaw.key_path for flaw in file.flaws if flaw.code == "duplicate-key"}
        for key_path in file.document.duplicates:
            if key_path in reported or key_path[: len(root)] != root:
                continue
            level, message = "warning", f"`{key_path[-1]}` is given twice and only the last counts"
            if len(key_path) <= len(root) + 1 or key_path[-1] == "hooks":
                level, message = "error", f"{message}, so the hooks in the first never fire"
            yield file.finding("duplicate-key", level, key_path, message, "join the two")


def unknown_events(survey: Survey) -> Iterator[Finding]:
    for file in (file for file in survey.files if not file.source.lender):
        agent = file.agent
        for written, items in as_object(dig(file.document.value, *file.source.root)).items():
            if not agent.protocol.event_named(written) and written not in agent.format.extra_keys and is_array(items):
                packs = packs_of([hook for hook in file.hooks if hook.entry.event == written])
                yield _unknown_event(file, written, "error" if as_array(items) else "warning")._replace(
                    packs=packs, event=written
                )


def _unknown_event(file: Loaded, written: str, level: str) -> Finding:
    agent, key_path = file.agent, (*file.source.root, written)
    elsewhere = next(filter(None, (other.protocol.event_named(written) for other in agents.every())), None)
    recased = agent.protocol.recased(written)
    meant = recased or (
        agent.protocol.events.get(elsewhere) if elsewhere else nearest(written, agent.protocol.events.values())
    )
    message = f"{agent.title} has no event `{written}`, so its hooks never fire"
    if not meant:
        return file.finding("unknown-event", level, key_path, message, "remove it, or move its hooks to another event")
    repair = Repair(
        f"rename it to {meant}", bool(recased) and file.is_own, lambda planner: planner.rename(file, written, meant)
    )
    taken = (
        not is_array(dig(file.document.value, *file.source.root).get(meant, [])) or key_path in file.document.duplicates
    )
    code = "miscased-event" if recased else "unknown-event"
    return file.finding(code, level, key_path, message, f"rename it to `{meant}`", None if taken else repair)


def switches(survey: Survey) -> Iterator[Finding]:
    for agent, switch, hooks in survey.switches:
        if not hooks and switch.scopes:
            continue
        message = switch.problem
        if hooks:
            message += f", so {count(len(hooks), 'hook')} cannot fire in {agent.title}"
        line = switch.path and _line_in(survey, switch.path, switch.key_path)
        found = Finding("switched-off", switch.level, agent.name, switch.path, line, redact(message), switch.hint)
        yield found._replace(packs=packs_of(hooks))


def _line_in(survey: Survey, path: Path, key_path: tuple[str | int, ...]) -> int | None:
    try:
        return survey.draft.document(Source(path, "user", "toml" if path.suffix == ".toml" else "json")).line(key_path)
    except InvalidFile:
        return None


def open_to_others(survey: Survey) -> Iterator[Finding]:
    paths = {file.source.path: file for file in survey.files if file.hooks and not file.source.lender}
    paths |= {target.path: hook.file for hook in survey.hooks for target in hook.targets if target.path}
    for path, file in paths.items():
        if not os.path.isfile(path):
            continue
        for part in (path, path.parent):
            status = part.stat()
            # Many systems give each user a group of their own, and in a sticky folder only owners replace files.
            bits = status.st_mode & (0o002 if status.st_gid in (os.getegid(), 0) else 0o022)
            if bits and not (part != path and status.st_mode & 0o1000):
                shown = survey.machine.show(part)
                repair = Repair("take their write permission away", False, lambda m, p=path: m.chmod(p, remove=0o022))
                mendable = part == path and file.source.editable and not unwritable(path)
                message = f"other users can write to {shown}, and so run commands as you"
                yield Finding(
                    "writable-by-others",
                    "warning",
                    file.agent.name,
                    path,
                    1,
                    message,
                    f"chmod go-w {shown}",
                    repair if mendable else None,
                )
