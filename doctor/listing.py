"""Every hook that would load here."""

from pathlib import Path
from typing import NamedTuple

from ..agents import matchers
from ..common.files import MAX_SIZE
from ..common.machine import Machine
from ..common.redact import redact
from ..common.values import as_array, as_text
from ..installer.inventory.programs import head_of, programs_of_stub
from .survey import Hook, Survey


class Listed(NamedTuple):
    agent: str
    scope: str
    event: str
    matcher: str | None
    command: str  # for other types of handler, the URL, prompt or tool; secrets are masked
    pack: str | None
    file: Path
    line: int
    state: str  # on, off, ignored, untrusted, modified or disabled
    why: str


class Unreadable(NamedTuple):
    """A file whose hooks are missing from the list."""

    agent: str
    scope: str
    file: Path
    line: int
    why: str


def list_hooks(*, machine: Machine | None = None) -> list[Listed]:
    return hooks_in(Survey(machine or Machine.detect()))


def list_unreadable(*, machine: Machine | None = None) -> list[Unreadable]:
    return unreadable_in(Survey(machine or Machine.detect()))


def hooks_in(survey: Survey) -> list[Listed]:
    hooks = survey.all_hooks
    gone = {stub: _missing_program(stub, survey.machine) for stub in {hook.stub for hook in hooks} if stub}
    return [_listed(hook, gone[hook.stub] if hook.stub else "") for hook in hooks]


def _missing_program(stub: Path, machine: Machine) -> str:
    text = head_of(stub, MAX_SIZE).decode(errors="replace")
    return next((machine.show(name) for name, is_there in programs_of_stub(text, machine).items() if not is_there), "")


def unreadable_in(survey: Survey) -> list[Unreadable]:
    return [
        Unreadable(agent.name, source.scope, source.path, error.line or 1, redact(error.problem))
        for agent, source, error in survey.unreadable
    ]


def _listed(hook: Hook, missing_program: str) -> Listed:
    entry, handler = hook.entry, hook.entry.handler
    what = entry.command or next(
        filter(None, (as_text(handler.get(key)) for key in ("exec", "powershell", "url", "prompt", "tool"))), ""
    )
    command = redact(" ".join([what, *map(str, as_array(handler.get("args")))]))
    matcher = None if entry.matcher is None else str(entry.matcher)
    place = hook.source.path, hook.line
    state = _state(hook)
    if missing_program and state[0] == "on":
        state = "off", f"the program {missing_program} is gone"
    return Listed(hook.agent.name, hook.source.scope, entry.event, matcher, command, hook.pack, *place, *state)


def _state(hook: Hook) -> tuple[str, str]:
    if hook.flaw:
        return "ignored", redact(hook.flaw.problem)
    if not hook.file.format.protocol.event_named(hook.entry.event) or hook.event not in hook.agent.protocol.events:
        return "ignored", f"{hook.agent.title} has no such event"
    if hook.event in hook.agent.format.matcher_events and matchers.regex_error(
        as_text(hook.entry.matcher) or "x", hook.agent
    ):
        return "ignored", "its matcher is not a valid regular expression"
    if hook.missing_stub:
        return "off", hook.missing_stub
    if hook.switches:
        return "off", redact(hook.switches[0].problem)
    return (hook.approval, f"{hook.agent.title} wants it approved") if hook.approval else ("on", "")
