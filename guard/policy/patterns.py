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
    position = len(first)
    end = len(text) - len(last)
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
        flags_ended = False
        for arg in command.args:
            if arg.startswith("-") and len(arg) > 1 and not flags_ended:
                self.flags.append(arg)
                flags_ended = arg == "--"
                after_flag = "=" not in arg and not flags_ended
            else:
                self.operands.append((arg, after_flag))
                after_flag = False

    @property
    def only_pretends(self) -> bool:
        return any(flag in _HARMLESS for flag in self.flags)

    def fit(self, pattern: Sequence[str]) -> bool:
        """`pattern` is what follows the program: see "Command patterns" in docs/guard.md."""
        operands: list[str] = []
        for word in pattern:
            if word.startswith("!"):
                if self._has_flag(word[1:]):
                    return False
            elif word.startswith("-"):
                if not self._has_flag(word):
                    return False
            else:
                operands.append(word)
        return self._begin_with(operands)

    def _begin_with(self, words: list[str]) -> bool:
        reached = {0}  # the positions among the words that the operands so far can have led to
        for operand, may_be_value in self.operands:
            if len(words) in reached or not reached:
                break
            reached |= {at + 1 for at in reached if words[at] == "..."}
            stayed = {at for at in reached if may_be_value or words[at] == "..."}
            advanced = {at + 1 for at in reached if words[at] != "..." and self._fits(words[at], operand)}
            reached = stayed | advanced
        return len(words) in reached

    def _fits(self, word: str, operand: str) -> bool:
        for choice in word.split("|"):
            fits = _is_pathspec(operand, self.cwd) if choice == "<pathspec>" else matches(choice, operand)
            if fits:
                return True
        return False

    def _has_flag(self, word: str) -> bool:
        return any(_is_flag(choice, flag) for choice in word.split("|") for flag in self.flags)


def _is_flag(pattern: str, flag: str) -> bool:
    """Also with a value (`--force=yes`), or as one of several letters (`-fu`)."""
    if matches(pattern, flag) or matches(pattern, flag.partition("=")[0]):
        return True
    is_letter = len(pattern) == 2 and pattern != "--"
    return is_letter and len(flag) <= 6 and flag[1:].isalpha() and pattern[1] in flag


def _is_pathspec(operand: str, cwd: str) -> bool:
    """Whether git would take a word for files. It prefers a branch of the same name."""
    is_file_name = "/" not in operand and operand.partition(".")[2].isalpha()
    path = os.path.join(cwd, operand)
    exists = os.path.isabs(path) and os.path.lexists(path)
    return ("*" in operand or is_file_name or exists) and not _is_branch(operand, cwd)


def _is_branch(name: str, cwd: str) -> bool:
    if not os.path.isabs(cwd):  # it is known only when the command runs
        return False
    git = f"{main_checkout(project_root(cwd, ''))}/.git"
    if os.path.isfile(f"{git}/refs/heads/{name}"):
        return True
    try:
        with open(f"{git}/packed-refs", "rb") as refs:
            return os.fsencode(f" refs/heads/{name}\n") in refs.read()
    except OSError:
        return False
