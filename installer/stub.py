"""The stub: the POSIX sh script through which a pack's commands run."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from .. import agents, templates
from ..common.folders import expand_home
from ..common.values import as_object
from .placeholders import fill
from .rendering import Renderer


def template(name: str) -> bytes:
    return (Path(templates.FOLDER) / name).read_bytes()


def stub_text(
    renderer: Renderer, cases: Mapping[str, str], chosen: Mapping[str, str], programs: Mapping[str, str]
) -> bytes:
    branches = _grouped(cases)
    if len(branches) == 1:
        branches = dict.fromkeys(branches, "*")
    parts = {
        "name": renderer.pack.name,
        "values": json.dumps(dict(chosen)),
        "setup": "".join(line + "\n" for line in _setup(renderer, programs)),
        "cases": "\n".join(f"{patterns})\n{command}\n;;" for command, patterns in branches.items()),
        "finish": _finish(renderer, cases),
    }
    return os.fsencode(fill(template("stub.sh").decode(), parts))


def chosen_values(stub: bytes | None) -> dict[str, str]:
    """The stub repeats the user's values, so that lost receipts cannot quietly turn enforce into shadow."""
    match = re.search(rb"\n# values: (.*)", stub or b"")
    try:
        return {name: str(value) for name, value in as_object(match and json.loads(match[1])).items()}
    except ValueError:
        return {}


def _setup(renderer: Renderer, programs: Mapping[str, str]) -> list[str]:
    pack, values = renderer.pack, renderer.values
    lines = [f'[ -n "${{{name}-}}" ] || skip' for name in pack.only_if_env]
    for name, path in programs.items():
        # An agent that starts from a desktop icon has a short PATH.
        lines.append(f"PATH=$PATH:{shlex.quote(os.path.dirname(path))}")
        lines.append(f"command -v {shlex.quote(name)} >/dev/null || skip")
    if not pack.on_failure:
        # An interpreter whose script is missing exits with 2, which agents read as "block".
        lines += [f"[ -e {shlex.quote(values['dir'])}/{shlex.quote(name)} ] || skip" for name in pack.files]
    for name, value in pack.env.items():
        lines.append(f"export {name}={shlex.quote(expand_home(fill(value, values), str(renderer.machine.home)))}")
    return lines


def _grouped(cases: Mapping[str, str]) -> dict[str, str]:
    """Each distinct command, and the `case` patterns that select it."""
    groups: dict[str, list[str]] = {}
    for case, command in cases.items():
        groups.setdefault(command, []).append(shlex.quote(case))
    return {command: " | ".join(patterns) for command, patterns in groups.items()}


def _finish(renderer: Renderer, cases: Mapping[str, str]) -> str:
    fallback = renderer.pack.on_failure
    if fallback is None:
        return "run"
    lines = ["""answer=$(run 2>/dev/null) && { printf '%s' "$answer"; exit 0; }"""]
    if fallback.answer != "silent" and renderer.holds(fallback.when):
        reason = json.dumps(fill(fallback.reason, renderer.values))[1:-1]
        replies = {f"{name} PreToolUse": _reply(name, fallback.answer) for name in (case.split()[0] for case in cases)}
        branches = [f"{patterns})\n    {command} ;;" for command, patterns in _grouped(replies).items()]
        lines += [f"reason={shlex.quote(reason)}", 'case "$agent $event" in', *branches, "esac"]
    return "\n".join([*lines, "exit 0"])


def _reply(agent: str, verdict: str) -> str:
    reply = json.dumps(agents.get(agent).stop_tool(verdict, "%s"))
    return f"printf {shlex.quote(reply)}" + ' "$reason"' * reply.count("%s")
