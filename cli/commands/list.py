"""Show every hook that would load here: yours, the project's, managed ones and those of plugins.

Examples:
  hookwright list
  hookwright list --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import groupby

from ... import agents
from ...common.machine import Machine
from ...common.text import one_line
from ...doctor.listing import Listed, hooks_in, unreadable_in
from ...installer.inventory import take_inventory
from ...installer.packs.entry_commands import as_authored, case_in
from ..ui import output


def configure(parser: ArgumentParser) -> None:
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    machine = Machine.detect()
    inventory = take_inventory(machine)
    hooks, unreadable = hooks_in(inventory), unreadable_in(inventory)
    if args.json:
        output.json(
            {
                "hooks": [hook._asdict() | {"file": str(hook.file)} for hook in hooks],
                "unreadable": [file._asdict() | {"file": str(file.file)} for file in unreadable],
            }
        )
        return 0
    for (agent, scope, file), group in groupby(hooks, lambda hook: (hook.agent, hook.scope, hook.file)):
        output.say((f"{agents.get(agent).title}, {scope}: {machine.show(file)}", "bold cyan"))
        output.table(("  LINE", "EVENT", "MATCHER", "PACK", "STATE", "COMMAND"), map(_row, group))
        output.say()
    for file in unreadable:
        output.say((f"{agents.get(file.agent).title}, {file.scope}: {machine.show(file.file)}", "bold cyan"))
        output.say(("  Cannot be read", "yellow"), f", so its hooks are not listed. Line {file.line}: {file.why}.")
        output.say()
    if unreadable:
        output.say("`hookwright doctor` says what to do.")
    elif not hooks:
        output.say("No hooks would load here.")
    elif any(hook.state != "on" for hook in hooks):
        output.say("Some of these do not run. `hookwright doctor` says why.")
    return 0


def _row(hook: Listed) -> list[output.Part]:
    state = (hook.state, "green" if hook.state == "on" else "yellow")
    case = case_in(hook.command) if hook.pack else ""
    command = f"its stub: {case}" if case else one_line(as_authored(hook.command), 400)
    return [f"  {hook.line}", hook.event, hook.matcher or "*", hook.pack or "-", state, command]
