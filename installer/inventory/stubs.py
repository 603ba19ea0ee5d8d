"""The stub behind a hook of ours, and whether it can do its work."""

from __future__ import annotations

import os
from pathlib import Path

from ...common.errors import HookwrightError
from ...common.files import head_of
from ...common.machine import Machine
from ...shell import UNKNOWN, read
from ..packs.entry_commands import case_in
from ..packs.stub import serves
from . import Inventory
from .hooks import FoundHook
from .installs import stub_in_use
from .programs import targets_in


def stub_of(hook: FoundHook, inventory: Inventory) -> Path | None:
    if hook.key is None or not case_in(hook.entry.command):
        return None
    # The entry's own word counts, since it may have been written for another state folder.
    if hook.file.is_users and (tested := _tested_files(hook)):
        return Path(tested[0])
    try:
        return stub_in_use(hook.key, inventory)
    except HookwrightError:  # a check of the state says what is wrong with its receipt
        return hook.key.stub(inventory.machine)


def missing_stub(hook: FoundHook, inventory: Inventory) -> str:
    """Why a hook that calls a stub does nothing, or nothing if it works."""
    stub = stub_of(hook, inventory)
    if stub is None:
        return ""
    if not all(os.access(path, os.X_OK) for path in (stub, *_tested_files(hook))):
        return f"{hook.pack} is not installed {'on this machine' if hook.file.is_users else 'for this folder'}"
    if not serves(head_of(stub), case_in(hook.entry.command)):
        return f"the installed version of {hook.pack} has no such hook"
    return ""


def _tested_files(hook: FoundHook) -> list[str]:
    """Those without which it does nothing: the stub, or in a project the dispatcher."""
    commands = hook.invocation.script.commands
    return [command.args[-1] for command in commands if command.args[:-1] == ["!", "-x"]]


def programs_of_stub(text: str, machine: Machine) -> dict[str, bool]:
    """The programs that a stub needs, and whether each is there."""
    script = read(text, machine.env, str(machine.project))
    names: list[str] = []
    for command in script.commands:
        if command.name == "command" and command.args[:1] == ["-v"]:
            names += command.args[1:2]
    # Only those in plain sight: what a pack's own shell code may or may not run is its author's business.
    for target in targets_in(script.commands):
        if target.word.text.startswith("/") and not target.is_script:
            names.append(target.word.text)
    as_stub = machine._replace(env={"PATH": script.variables.get("PATH", os.defpath)})
    return {name: as_stub.which(name) is not None for name in names if UNKNOWN not in name}
