"""The policy's two kinds of pattern. They are matched by hand, since importing `re` would double a check's time."""

from __future__ import annotations

import os

from ...common.folders import main_checkout, project_root
from ...shell import Command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_HARMLESS = ("--help", "--dry-run", "--dryrun", "--dry-run=client", "--dry-run=server", "--dry-run=true")


def matches(pattern: str, text: str) -> bool:
    """`*` stands for any run of characters, slashes included."""
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    if not (text.startswith(first) and text.endswith(last) and len(text) >= len(first) + len(last)):
        return False
    position, end = len(first), len(text) - len(last)
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def covers(pattern: str, path: str) -> bool:
    """A pattern with a slash covers what it names and all below. One without is a file's name, anywhere."""
    if "/" not in pattern:
        return matches(pattern, path.rpartition("/")[2])
    return matches(pattern, path) or matches(pattern + "/*", path)


def lies_under(pattern: str, folder: str) -> bool:
    """Whether a folder is sure to hold what the pattern names, if that exists."""
    while (pattern := pattern.rpartition("/")[0]) not in ("", "*"):
        if matches(pattern, folder):
            return True
    return False


class Arguments:
    """A command's arguments, sorted once for all the patterns that are tried on it."""

    def __init__(self, command: Command) -> None:
        self.cwd = command.cwd
        self.flags: list[str] = []
        self.operands: list[tuple[str, bool]] = []  # and whether it follows a flag, whose value it may be
        after_flag = False
        for arg in command.args:
            if arg.startswith("-") and len(arg) > 1 and "--" not in self.flags[-1:]:
                self.flags.append(arg)
                after_flag = "=" not in arg and arg != "--"
            else:
                self.operands.append((arg, after_flag))
                after_flag = False

    @property
    def only_pretends(self) -> bool:
        return any(flag in _HARMLESS for flag in self.flags)

    def fit(self, pattern: Sequence[str]) -> bool:
        """`pattern` is what follows the program: see "Command patterns" in docs/guard.md."""
        words: list[str] = []
        for word in pattern:
            if not word.startswith(("-", "!")):
                words.append(word)
            elif self._has_flag(word.removeprefix("!")) == word.startswith("!"):
                return False
        # The places in the pattern that the operands so far can have led to.
        places = {0}
        for operand, skippable in self.operands:
            if len(words) in places or not places:
                break
            places |= {place + 1 for place in places if words[place] == "..."}
            stay = {place for place in places if skippable or words[place] == "..."}
            places = stay | {place + 1 for place in places if words[place] != "..." and self._is(words[place], operand)}
        return len(words) in places

    def _is(self, word: str, operand: str) -> bool:
        choices = word.split("|")
        return any(self._is_pathspec(operand) if c == "<pathspec>" else matches(c, operand) for c in choices)

    def _is_pathspec(self, operand: str) -> bool:
        """Whether git would take a word for files. It prefers a branch of the same name."""
        is_file_name = "/" not in operand and operand.partition(".")[2].isalpha()
        if not ("*" in operand or is_file_name or os.path.lexists(os.path.join(self.cwd, operand))):
            return False
        git = f"{main_checkout(project_root(self.cwd, ''))}/.git"
        if os.path.isfile(f"{git}/refs/heads/{operand}"):
            return False
        try:
            with open(f"{git}/packed-refs", "rb") as refs:
                return os.fsencode(f" refs/heads/{operand}\n") not in refs.read()
        except OSError:
            return True

    def _has_flag(self, word: str) -> bool:
        for choice in word.split("|"):
            short = len(choice) == 2 and choice != "--"
            for flag in self.flags:
                if matches(choice, flag) or matches(choice, flag.partition("=")[0]):
                    return True
                if short and flag[1] != "-" and len(flag) <= 6 and flag[1:].isalpha() and choice[1] in flag:
                    return True
        return False
