"""The stub: the POSIX sh script through which a pack's commands run."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from ... import agents, templates
from ...common.folders import birth_of_repository, expand_home
from ...common.values import as_object
from .placeholders import fill, names_in_text
from .render import Renderer


def template(name: str) -> bytes:
    return (Path(templates.FOLDER) / name).read_bytes()


def stub_text(
    renderer: Renderer, cases: Mapping[str, str], chosen: Mapping[str, str], programs: Mapping[str, str]
) -> bytes:
    branches = _grouped(cases)
    parts = {
        "name": renderer.pack.name,
        "values": json.dumps(dict(chosen)),
        "repository": repository_mark(renderer.key.project),
        "setup": "".join(line + "\n" for line in _setup(renderer, programs) + _exports(renderer, cases)),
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


def repository_mark(project: str) -> str:
    """The line by which templates/in-project.sh finds a project's stub once its repository has moved."""
    status = birth_of_repository(project) if project else None
    return f"# repository: {status.st_ino} {int(status.st_mtime)}\n" if status else ""


def serves(stub: bytes, case: str) -> bool:
    """Whether a stub has a command for an entry's arguments. One of release 0.1 may have one for all."""
    return f"'{case}'".encode() in stub or b"\n*)\n" in stub


def interpreter_in(stub: bytes | None) -> dict[str, str]:
    """The values of {{python}} and {{python_path}} that a stub was written with, if that Python is still there."""
    if stub is None or b"/python" not in stub:
        return {}
    from ... import shell

    for command in shell.read(os.fsdecode(stub), {}, "/").commands:
        program = command.words[0].text if command.words else ""
        if re.fullmatch(r"/.*/python[\d.]*", program) and os.access(program, os.X_OK):
            paths = [arg for arg in command.args if re.search(r"/(site|dist)-packages(:|\Z)", arg)]
            return {"python": program, "python_path": paths[0]} if paths else {"python": program}
    return {}


def _setup(renderer: Renderer, programs: Mapping[str, str]) -> list[str]:
    pack = renderer.pack
    lines = [f'[ -n "${{{name}-}}" ] || skip' for name in pack.only_if_env]
    for name, path in programs.items():
        # An agent that starts from a desktop icon has a short PATH.
        lines.append(f"PATH=$PATH:{shlex.quote(os.path.dirname(path))}")
        lines.append(f"command -v {shlex.quote(name)} >/dev/null || skip")
    if not pack.on_failure:
        # An interpreter whose script is missing exits with 2, which agents read as "block".
        folder = renderer.for_stub("{{dir}}")
        lines += [f"[ -e {folder}/{shlex.quote(name)} ] || skip" for name in pack.files]
    return lines


def _exports(renderer: Renderer, cases: Mapping[str, str]) -> list[str]:
    lines: list[str] = []
    if any("project" in names_in_text(value) for value in renderer.pack.env.values()):
        names = dict.fromkeys(case.split()[0] for case in cases)
        branches = [f"{name}) project={agents.get(name).launch.project_expression} ;;" for name in names]
        lines += ["case $agent in", *branches, "esac"]
    for name, value in renderer.pack.env.items():
        word = renderer.for_stub(shlex.quote(expand_home(value, "{{hook_home}}")))
        word = word.removeprefix("''").removesuffix("''")  # what is left of the quotes beside a placeholder
        lines.append(f"export {name}={word}")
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
    reply = json.dumps(agents.get(agent).protocol.stop_tool(verdict, "%s"))
    return f"printf {shlex.quote(reply)}" + ' "$reason"' * reply.count("%s")
