"""What well-known programs print, where that follows from their words."""

from __future__ import annotations

import os

from ..common.folders import project_root
from .model import UNKNOWN, Command, Word, resolve

_NAME_TESTS = ("-name", "-iname", "-path", "-regex")  # of find


def output_of(command: Command, variables: dict[str, str]) -> str:
    """What a command prints, with UNKNOWN for any part that does not follow from its words."""
    args = command.args
    operands = [arg for arg in args if not arg.startswith("-")]
    match command.name:
        case "echo":
            return " ".join(args[1:] if args[:1] in (["-n"], ["-e"]) else args)
        case "printf" if args:
            text = " ".join(args[1:]) if args[0].startswith("%s") else args[0]
            return text.replace("\\n", "\n")
        case "cat" if command.stdin and not operands:
            return command.stdin.text
        case "grep" | "sort" | "uniq" | "head" | "tail" | "tee" if command.piped_from and len(operands) < 2:
            return output_of(command.piped_from[-1], variables)  # at most that
        case "find" | "gfind":
            return "\n".join(word.text for word in found_by(command))
        case "git":
            return _output_of_git(command, variables.get("HOME", ""))
        case _:
            return _printed_path(command, operands)


def _output_of_git(command: Command, home: str) -> str:
    args = command.args
    if "--name-only" in args or args[:1] == ["ls-files"]:
        return f"./{UNKNOWN}"
    if args == ["rev-parse", "--show-toplevel"] and UNKNOWN not in command.cwd:
        return project_root(command.cwd, home)
    return UNKNOWN


def _printed_path(command: Command, operands: list[str]) -> str:
    match command.name:
        case "pwd":
            return command.cwd
        case "which" if len(operands) == 1:
            return operands[0]
        case "command" if len(operands) == 1 and "-v" in command.args:
            return operands[0]
        case "dirname" if operands:
            return os.path.dirname(operands[0]) or (UNKNOWN if UNKNOWN in operands[0] else ".")
        case "realpath" | "readlink" if operands:
            return resolve(operands[0], command.cwd)
        case "mktemp":
            return f"/tmp/tmp.{UNKNOWN}"
        case _:
            return UNKNOWN


def _is_find_option(text: str) -> bool:
    """One of those that stand before the folders, in GNU's find or BSD's."""
    return len(text) > 1 and text.startswith("-") and set(text[1:]) <= set("HLPEXdfsxO0123")


def _find_roots(command: Command) -> list[Word]:
    roots: list[Word] = []
    for word in command.words[1:]:
        if _is_find_option(word.text) and not roots:
            continue
        if word.text[:1] in "-(!":
            break
        roots.append(word)
    return roots or [Word(".")]


def found_by(command: Command) -> list[Word]:
    """What a `find` yields, as patterns. With no test of the name, that is all that lies under its roots."""
    names = _names_sought(command.args)[:8] or ["*"]
    return [Word(f"{root.text}/{name}", glob=True) for root in _find_roots(command) for name in names]


def _names_sought(args: list[str]) -> list[str]:
    if "-prune" in args:
        from_prune = args[args.index("-prune") :]
        if "-o" in from_prune:  # the tests before it name what is skipped
            args = from_prune
    names: list[str] = []
    for before, test, pattern in zip(["", *args], args, args[1:], strict=False):
        if test in _NAME_TESTS and before not in ("!", "-not"):
            names.append(pattern.rpartition("/")[2])
    return names
