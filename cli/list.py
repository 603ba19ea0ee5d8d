"""Show every hook that would load here: yours, the project's, managed ones and those of plugins.

Examples:
  hookwright list
  hookwright list --json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from itertools import groupby

from .. import agents
from ..common.machine import Machine
from ..common.text import one_line
from ..doctor import Listed, list_hooks
from ..installer.ownership import MARK
from . import output


def configure(parser: ArgumentParser) -> None:
    output.add_json_option(parser)


def run(args: Namespace) -> int:
    machine = Machine.detect()
    hooks = list_hooks(machine=machine)
    if args.json:
        output.json({"hooks": [hook._asdict() | {"file": str(hook.file)} for hook in hooks]})
        return 0
    for (agent, scope, file), group in groupby(hooks, lambda hook: (hook.agent, hook.scope, hook.file)):
        output.say((f"{agents.get(agent).title}, {scope}: {machine.show(file)}", "bold cyan"))
        output.table(("  LINE", "EVENT", "MATCHER", "PACK", "STATE", "COMMAND"), map(_row, group))
        output.say()
    if not hooks:
        output.say("No hooks would load here.")
    elif any(hook.state != "on" for hook in hooks):
        output.say("Some of these do not run. `hookwright doctor` says why.")
    return 0


def _row(hook: Listed) -> list[output.Part]:
    state = (hook.state, "green" if hook.state == "on" else "yellow")
    command = one_line(hook.command.removesuffix(f"{MARK}{hook.pack}"), 400)
    return [f"  {hook.line}", hook.event, hook.matcher or "*", hook.pack or "-", state, command]
