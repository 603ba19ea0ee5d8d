"""Checks of how an entry gets its payload from an agent that pastes it into the command line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ...common.files import head_of, searchable
from ...installer.inventory import Inventory
from ...installer.inventory.hooks import FoundHook
from ...installer.packs.marks import is_marked_by_comment
from ...installer.packs.render import is_interpreter
from ..findings import Finding, about_hook
from ..repairs import Repair

_DANGER = "ends in a comment, so where an agent appends the payload, the shell runs the payload's text"


def old_entries(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        if is_marked_by_comment(hook.entry.command):
            repair = Repair("rewrite it in place", lambda planner, hook=hook: planner.renew(hook), certain=True)
            message = f"this entry of {hook.pack} {_DANGER}"
            yield about_hook(hook, "old-entry", "error", message, "hookwright doctor --fix -y", repair)


def old_entries_elsewhere(inventory: Inventory) -> Iterator[Finding]:
    """In the projects and profiles that the receipts name, which no other check looks at from here."""
    in_view = {source.path for _, source in inventory.sources}
    for receipt in inventory.receipts:
        key = receipt.key
        message = f"an entry of {key.name} in this file {_DANGER}"
        fix = f"run `{key.install_command()}` in that project" if key.project else key.install_command()
        for agent, files in receipt.agents.items():
            for file in files:
                path = Path(file.path)
                if path not in in_view and _has_old_entry(path, key.name):
                    yield Finding(
                        "old-entry", "warning", message, fix, agent=agent, file=path, line=1, packs=(key.name,)
                    )


def _has_old_entry(path: Path, pack: str) -> bool:
    return re.search(rf" # hookwright:{re.escape(pack)}['\"]", searchable(head_of(path))) is not None


def lost_payloads(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.all_hooks:
        if hook.agent.launch.pastes_input and hook.entry.command and not is_marked_by_comment(hook.entry.command):
            yield from _lost_payload(hook)


def _lost_payload(hook: FoundHook) -> Iterator[Finding]:
    from ...shell.grammar import parse

    title, command = hook.agent.title, hook.entry.command
    if hook.entry.handler.get("args") and is_interpreter(command):
        message = f"{title} may start `{command}` without its `args`, which then runs the payload's text"
        yield about_hook(hook, "runs-payload", "warning", message, "write the arguments into `command`")
        return
    root = parse(command)
    if root.has_error or not root.children:
        return
    last = root.children[-1]
    if last.type == "comment" and not command.endswith("\n"):
        message = f"{title} may append the payload to this command, and after its comment the shell runs that text"
        yield about_hook(hook, "runs-payload", "warning", message, "remove the comment at its end")
        return
    body = last.child_by_field_name("body") or last  # without its redirects
    if hook.invocation.targets and (len(root.children) > 1 or body.type in ("list", "pipeline")):
        message = f"{title} may pass the payload to only the first or the last part of this command"
        yield about_hook(hook, "lost-payload", "note", message, "if the hook reads its input, wrap it in sh -c '...'")
