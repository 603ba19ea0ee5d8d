"""Every hook that would load here."""

from functools import cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from ..agents import matchers
from ..agents.terms import SourceScope, Unapproved
from ..common.files import head_of
from ..common.machine import Machine
from ..common.redact import redact
from ..common.values import as_array, as_text
from ..installer.inventory import Inventory, take_inventory
from ..installer.inventory.hooks import FoundHook
from ..installer.inventory.stubs import missing_stub, programs_of_stub, stub_of

State = Literal["on", "off", "ignored", Unapproved]


class Listed(NamedTuple):
    agent: str
    scope: SourceScope
    event: str
    matcher: str | None
    command: str  # for other types of handler, the URL, prompt or tool; secrets are masked
    pack: str | None
    file: Path
    line: int
    state: State
    why: str


class Unreadable(NamedTuple):
    """A file whose hooks are missing from the list."""

    agent: str
    scope: SourceScope
    file: Path
    line: int
    why: str


def list_hooks(*, machine: Machine | None = None) -> list[Listed]:
    return hooks_in(take_inventory(machine))


def list_unreadable(*, machine: Machine | None = None) -> list[Unreadable]:
    return unreadable_in(take_inventory(machine))


def hooks_in(inventory: Inventory) -> list[Listed]:
    missing_program = cache(partial(_missing_program, inventory.machine))
    listed: list[Listed] = []
    for hook in inventory.all_hooks:
        state, why = _state(hook, inventory)
        if state == "on" and (stub := stub_of(hook, inventory)) and (program := missing_program(stub)):
            state, why = "off", f"the program {program} is gone"
        listed.append(_listed(hook, state, why))
    return listed


def _missing_program(machine: Machine, stub: Path) -> str:
    programs = programs_of_stub(head_of(stub).decode(errors="replace"), machine)
    return next((machine.show(name) for name, is_there in programs.items() if not is_there), "")


def unreadable_in(inventory: Inventory) -> list[Unreadable]:
    return [
        Unreadable(agent.name, source.scope, source.path, error.line or 1, redact(error.problem))
        for agent, source, error in inventory.unreadable
    ]


def _listed(hook: FoundHook, state: State, why: str) -> Listed:
    entry = hook.entry
    return Listed(
        agent=hook.agent.name,
        scope=hook.source.scope,
        event=entry.event,
        matcher=None if entry.matcher is None else str(entry.matcher),
        command=redact(" ".join([entry.action, *map(str, as_array(entry.handler.get("args")))])),
        pack=hook.pack,
        file=hook.source.path,
        line=hook.line,
        state=state,
        why=why,
    )


def _state(hook: FoundHook, inventory: Inventory) -> tuple[State, str]:
    agent, matcher = hook.agent, as_text(hook.entry.matcher)
    if hook.flaw:
        return "ignored", redact(hook.flaw.problem)
    if not hook.file.written_for.protocol.event_named(hook.entry.event) or hook.event not in agent.protocol.events:
        return "ignored", f"{agent.title} has no such event"
    if matcher and hook.event in agent.format.matcher_events and matchers.regex_error(matcher, agent):
        return "ignored", "its matcher is not a valid regular expression"
    if why := missing_stub(hook, inventory):
        return "off", why
    if hook.blockers:
        return "off", redact(hook.blockers[0].problem)
    if hook.unapproved:
        return hook.unapproved, f"{agent.title} wants it approved"
    return "on", ""
