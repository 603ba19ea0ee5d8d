"""Fills in a pack's {{placeholders}} so that a value stays one word, whatever it holds."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from ... import templates
from ...common.machine import Machine

BUILT_IN = ("dir", "agent", "event", "project", "state", "python", "python_path")

_PLACEHOLDER = r"\{\{ *(\w+) *\}\}"


def machine_values(machine: Machine, folder: Path) -> dict[str, str]:
    package = Path(templates.FOLDER).parent
    libraries = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    if package.name == "hookwright":  # not so in an editable install
        libraries.insert(0, str(package.parent))
    return {
        "dir": str(folder),
        "state": str(machine.state),
        "python": stable_path(_interpreter()),
        "python_path": ":".join(dict.fromkeys(map(stable_path, libraries))),
    }


def _interpreter() -> str:
    # An environment's interpreter has several names. Always taking the same keeps installs idempotent.
    usual = os.path.join(sys.prefix, "bin", "python3")
    return usual if os.path.exists(usual) and os.path.samefile(usual, sys.executable) else sys.executable


def runs_from_a_cache() -> bool:
    """Whether this is a throwaway environment, as `uvx` and `pipx run` make."""
    return re.search(r"/uv/(archive|environments)-v|/pipx/\.cache/|/(\.cache|Caches)/pipx/", sys.prefix) is not None


def stable_path(path: str) -> str:
    """Homebrew deletes a version's folder when it upgrades, and keeps a link under opt/ that follows."""
    stable = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", path) if "/Cellar/" in path else path
    return stable if os.path.exists(stable) else path


def fill(text: str, values: Mapping[str, str]) -> str:
    """For text that no shell reads."""
    return re.sub(_PLACEHOLDER, lambda match: values.get(match[1], match[0]), text) if "{{" in text else text


def names_in_text(text: str) -> list[str]:
    return re.findall(_PLACEHOLDER, text) if "{{" in text else []


def template_pattern(text: str) -> str:
    """Fits the end of a command that was made from the text, with a group for each value that needed no quotes."""
    literals = re.split(_PLACEHOLDER, text)[::2]
    start, value = r"(?:\A|(?<=; ))", r"([\w@%+=:,./-]+)"  # our test for its program may come first
    return start + value.join(map(re.escape, literals)) + r"\Z"


def fill_shell(command: str, values: Mapping[str, str], expressions: Mapping[str, str]) -> str:
    """`values` are quoted; `expressions` are shell text already. Both also work inside the author's quotes."""
    if "{{" not in command:
        return command
    contexts = [""]  # the open quote at each depth of $( )

    def step(match: re.Match[str]) -> str:
        token, name, quote = match[0], match[1], contexts[-1]
        if name in values and shlex.quote(values[name]) == values[name]:
            return values[name]
        if name in values or name in expressions:
            return quote + (expressions.get(name) or shlex.quote(values[name])) + quote
        if token[0] == "#" and quote:  # no comment after all
            return "#" + re.sub(tokens, step, token[1:])
        if token == quote or (quote == "'" and token == "\\'"):
            contexts[-1] = ""
        elif token in ("'", '"') and not quote:
            contexts[-1] = token
        elif token == "$(" and quote != "'":
            contexts.append("")
        elif token == ")" and not quote and len(contexts) > 1:
            contexts.pop()
        return token

    tokens = rf"""{_PLACEHOLDER}|\\.|\$\(|[)'"]|(?<!\S)#.*"""
    return re.sub(tokens, step, command)


def shell_path(path: Path, home: Path) -> str:
    """With `~`, so that settings can travel between machines."""
    if home in path.parents and home != home.parent:
        return "~/" + shlex.quote(str(path.relative_to(home)))
    return shlex.quote(str(path))
