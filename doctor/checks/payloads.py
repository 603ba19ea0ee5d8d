"""Checks of how an entry gets its payload from an agent that pastes it into the command line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...common.files import MAX_SIZE
from ...installer.inventory.programs import head_of
from ...installer.packs.marks import is_marked_by_comment
from ...installer.packs.render import is_interpreter
from ...installer.state.receipts import InstallKey
from ..findings import Finding
from ..repairs import Repair
from ..survey import Hook, Survey

_DANGER = "ends in a comment, so where an agent appends the payload, the shell runs the payload's text"


def old_entries(survey: Survey) -> Iterator[Finding]:
    for hook in survey.hooks:
        if is_marked_by_comment(hook.entry.command):
            repair = Repair("rewrite it in place", True, lambda planner, hook=hook: planner.renew(hook))
            message = f"this entry of {hook.pack} {_DANGER}"
            yield hook.finding("old-entry", "error", message, "hookwright doctor --fix -y", repair)


def old_entries_elsewhere(survey: Survey) -> Iterator[Finding]:
    """In the projects and profiles that the receipts name, which no other check looks at from here."""
    in_view = {source.path for _, source in survey.sources}
    for receipt in survey.receipts:
        for agent in receipt.agents:
            for source in receipt.sources(agent):
                if source.path not in in_view and _has_old_entry(head_of(source.path, MAX_SIZE), receipt.place):
                    name = receipt.place.name
                    message, fix = f"an entry of {name} in this file {_DANGER}", _how_to_reach(receipt.place)
                    yield Finding("old-entry", "warning", agent, source.path, 1, message, fix, packs=(name,))


def _has_old_entry(data: bytes, place: InstallKey) -> bool:
    return re.search(rf" # hookwright:{re.escape(place.name)}['\"]".encode(), data.replace(b"\0", b"")) is not None


def _how_to_reach(place: InstallKey) -> str:
    return f"run `{place.install_command()}` in that project" if place.project else place.install_command()


def lost_payloads(survey: Survey) -> Iterator[Finding]:
    for hook in survey.all_hooks:
        if hook.agent.launch.pastes_input and hook.entry.command and not is_marked_by_comment(hook.entry.command):
            yield from _lost_payload(hook)


def _lost_payload(hook: Hook) -> Iterator[Finding]:
    from ...shell.grammar import parse

    title, command = hook.agent.title, hook.entry.command
    if hook.entry.handler.get("args") and is_interpreter(command):
        message = f"{title} may start `{command}` without its `args`, which then runs the payload's text"
        yield hook.finding("runs-payload", "warning", message, "write the arguments into `command`")
        return
    root = parse(command)
    if root.has_error or not root.children:
        return
    last = root.children[-1]
    if last.type == "comment" and not command.endswith("\n"):
        message = f"{title} may append the payload to this command, and after its comment the shell runs that text"
        yield hook.finding("runs-payload", "warning", message, "remove the comment at its end")
        return
    body = last.child_by_field_name("body") or last  # without its redirects
    if hook.targets and (len(root.children) > 1 or body.type in ("list", "pipeline")):
        message = f"{title} may pass the payload to only the first or the last part of this command"
        yield hook.finding("lost-payload", "note", message, "if the hook reads its input, wrap it in sh -c '...'")
