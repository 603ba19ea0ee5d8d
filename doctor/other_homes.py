"""Paths that name another machine's HOME, where this HOME has the same file."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..common.machine import Machine

_HOME = r"/root|(/[\w.-]+)*/(Users|home|users|homes)/[^/]+"


def other_home(path: Path, machine: Machine) -> str:
    """The start of the path that stands for a HOME, if the rest of it leads to a file in this one."""
    for folder in reversed(path.parents[:-1]):
        rest = path.relative_to(folder)
        is_home = re.fullmatch(_HOME, str(folder)) or folder.parent == machine.home.parent or str(rest).startswith(".")
        if is_home and os.path.isfile(machine.home / rest):
            return str(folder)
    return ""


def with_tilde(word: str, home: str) -> str:
    """A word of a command that starts in that HOME, changed to start in whichever HOME it runs in."""
    # Inside quotes, a shell leaves `~` as it is.
    for quote, start in (("", "~/"), ('"', '"$HOME/'), ("'", "~/'")):
        if word.startswith(f"{quote}{home}/"):
            return start + word.removeprefix(f"{quote}{home}/")
    return word
