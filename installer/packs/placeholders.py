"""Fills in a pack's {{placeholders}} so that a value stays one word, whatever it holds."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from ... import templates
from ...common.machine import Machine

BUILT_IN = ("dir", "agent", "event", "project", "state", "python", "python_path")

_PLACEHOLDER = r"\{\{ *(\w+) *\}\}"
_quoted = lru_cache(256)(shlex.quote)  # the same few values fill every entry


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
    caches = ("/uv/archive-v", "/uv/environments-v", "/pipx/.cache/", "/.cache/pipx/", "/Caches/pipx/")
    return any(cache in sys.prefix for cache in caches)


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
    pieces: list[str] = []
    done = 0
    for placeholder, quote in _placeholders_in(command):
        name = placeholder[1]
        if name in values and _quoted(values[name]) == values[name]:
            text = values[name]
        elif name in values or name in expressions:
            text = quote + (expressions.get(name) or _quoted(values[name])) + quote
        else:
            continue
        pieces += [command[done : placeholder.start()], text]
        done = placeholder.end()
    return "".join(pieces) + command[done:]


@lru_cache(256)  # a command is filled in for each of its events and agents
def _placeholders_in(command: str) -> list[tuple[re.Match[str], str]]:
    """Those outside comments, each with the quote that is open around it."""
    found: list[tuple[re.Match[str], str]] = []
    quotes = [""]  # the open one at each depth of $( )
    tokens = re.compile(rf"""{_PLACEHOLDER}|\\.|\$\(|[)'"]|(?<!\S)#.*""")
    position = 0
    while match := tokens.search(command, position):
        token, quote = match[0], quotes[-1]
        position = match.end()
        if match[1]:
            found.append((match, quote))
        elif token[0] == "#" and quote:  # no comment after all
            position = match.start() + 1
        elif token == quote or (quote == "'" and token == "\\'"):
            quotes[-1] = ""
        elif token in ("'", '"') and not quote:
            quotes[-1] = token
        elif token == "$(" and quote != "'":
            quotes.append("")
        elif token == ")" and not quote and len(quotes) > 1:
            quotes.pop()
    return found


def shell_path(path: Path, home: Path) -> str:
    """With `~`, so that settings can travel between machines."""
    if home in path.parents and home != home.parent:
        return "~/" + shlex.quote(str(path.relative_to(home)))
    return shlex.quote(str(path))
