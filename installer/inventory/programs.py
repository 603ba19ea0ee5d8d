"""The programs and scripts that a hook's command needs, and whether each can run."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...shell import BUILTINS, UNKNOWN, Command, Word, resolve


class Target(NamedTuple):
    command: Command
    word: Word
    path: Path | None  # None: a name for PATH, or not known before it runs

    @property
    def is_script(self) -> bool:
        """An interpreter reads it, so it need not be executable."""
        return self.word is self.command.script

    @property
    def is_known(self) -> bool:
        return self.path is not None or (self.word.known and "/" not in self.word.text and not self.is_script)


def targets_in(commands: list[Command]) -> Iterator[Target]:
    for command in commands:
        if not command.words or command.function or (command.parent and command.parent.remote):
            continue
        program = command.words[0]
        if program.text not in BUILTINS:
            yield Target(command, program, _path(program, command) if "/" in program.text else None)
        if command.script and command.script.text != "/dev/null":
            path = _path(command.script, command)
            if path and command.name in ("node", "tsx") and is_gone(path):  # these try some suffixes
                tried = (Path(f"{path}{suffix}") for suffix in (".js", ".json", ".node", ".ts"))
                path = next((other for other in tried if not is_gone(other)), path)
            yield Target(command, command.script, path)


def _path(word: Word, command: Command) -> Path | None:
    path = resolve(word.text, command.cwd)
    foreign = "\\" in word.text or re.match(r"[A-Za-z]:|%\w+%|\w+://", word.text)  # Windows, or a URL
    return None if UNKNOWN in path or "\0" in path or word.glob or foreign or len(path) > 1000 else Path(path)


def is_gone(path: Path) -> bool:
    """False if we merely may not look."""
    try:
        path.stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


def spaced_path(target: Target) -> str | None:
    """The file that was meant, if a space has split its path into several words."""
    words = target.command.words
    text = target.word.text
    if target.word not in words:
        return None
    following = words[words.index(target.word) + 1 :]
    for word in following[:8]:
        text += " " + word.text
        if os.path.isfile(path := resolve(text, target.command.cwd)):
            return path
    return None
