"""Follows a command through its wrappers and nested shells."""

from __future__ import annotations

from ..common.folders import expand_home
from .model import UNKNOWN, Command, Script, TooComplex, Word, resolve
from .programs import SHELLS, language, wrapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

MAX_NESTING = 20

_SYNTAX = frozenset("$`\\|&;<>(){}[]*?#!\n")
_KEYWORDS = frozenset(
    ["if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "esac", "export", "function"]
)


def read(text: str | list[str], variables: Mapping[str, str], cwd: str, zsh: bool = False) -> Script:
    """Reads shell text, or an argument list that no shell sees. Other variables than these are unknown."""
    script = Script(zsh)
    script.variables = {**variables, "PWD": cwd}
    shell = Shell(script, script.variables)
    try:
        if isinstance(text, str):
            shell.read(text)
        else:
            shell.run(Command([*map(Word, text)], cwd))
    except (TooComplex, RecursionError):
        script.complete = False
    return script


class Shell:
    """What a running shell would remember: variables, the working folder (PWD) and functions."""

    def __init__(self, script: Script, variables: dict[str, str], parent: Command | None = None) -> None:
        self.script = script
        self.variables = variables
        self.parent = parent
        self.functions: set[str] = set()
        self.uses_initial_path = True
        self.conditional = False
        self.status_ignored = False
        self.has_fallback = False

    def read(self, text: str, piped_from: Sequence[Command] = ()) -> None:
        words = _plain_words(text, self.variables.get("HOME", UNKNOWN))
        if words is None:
            from .walker import Walker

            Walker(self, piped_from).read(text)
        elif words:
            command = Command(words, self.variables["PWD"], self.parent)
            command.piped_from = piped_from
            self.run(command)

    def subshell(self) -> Shell:
        shell = Shell(self.script, dict(self.variables), self.parent)
        shell.functions, shell.uses_initial_path = self.functions, self.uses_initial_path
        shell.conditional, shell.status_ignored, shell.has_fallback = (
            self.conditional,
            self.status_ignored,
            self.has_fallback,
        )
        return shell

    def assign(self, name: str, value: str) -> None:
        self.script.count_step()
        self.variables[name] = value
        self.uses_initial_path &= name != "PATH"

    def run(self, command: Command, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise TooComplex
        self.script.count_step()
        self.script.commands.append(command)
        parent = command.parent
        command.conditional, command.status_ignored, command.has_fallback = (
            self.conditional,
            self.status_ignored,
            self.has_fallback,
        )
        command.remote = bool(parent and parent.remote)
        command.uses_initial_path &= self.uses_initial_path and (not parent or parent.uses_initial_path)
        command.function = bool(command.words) and command.words[0].text in self.functions
        if command.function or not command.words:
            return
        self._builtin(command)
        for inner in wrapped(command, self.variables):
            if inner.words:
                self.run(inner, depth + 1)
        if command.code and language(command) in ("sh", ""):
            self._nested(command, command.code)

    def _builtin(self, command: Command) -> None:
        operands = [arg for arg in command.args if not arg.startswith("-") or arg == "-"]
        if command.name in ("cd", "pushd", "popd"):
            target = operands[0] if operands else self.variables.get("HOME", UNKNOWN)
            if target == "-" or command.name == "popd":
                target = self.variables.get("OLDPWD", UNKNOWN)
            self.variables |= {"OLDPWD": command.cwd, "PWD": resolve(target, command.cwd)}
        elif command.name == "read":
            self.variables |= dict.fromkeys(operands, UNKNOWN)
        elif command.name in ("source", ".", "eval"):
            self.uses_initial_path = False

    def _nested(self, command: Command, code: Word) -> None:
        shell = self.subshell()
        shell.parent = command
        shell.variables["PWD"] = UNKNOWN if command.remote else command.cwd
        if command.program in SHELLS:
            # A login shell reads a profile, which may set any PATH.
            shell.uses_initial_path &= not any(
                arg == "--login" or (arg[:1] == "-" and "l" in arg[:4]) for arg in command.args
            )
            after = command.words[command.words.index(code) + 1 :] if code in command.words else []
            shell.variables |= {str(index): word.text for index, word in enumerate(after)}
            shell.variables["@"] = " ".join(word.text for word in after[1:])
        shell.read(code.text, () if code.sources is command.piped_from else command.piped_from)


def _plain_words(text: str, home: str) -> list[Word] | None:
    """The words of a command that has nothing but spaces and simple quotes, which needs no parser."""
    words: list[Word] = []
    rest = text.strip(" \t\n")
    if len(rest) > 2000:
        return None
    while rest and not (rest[0] == "#" and "\n" not in rest):
        if rest[0] in "'\"":
            body, closed, after = rest[1:].partition(rest[0])
            if not closed or after[:1].strip(" \t") or (rest[0] == '"' and not set("$`\\").isdisjoint(body)):
                return None
            words.append(Word(body, rest[: len(body) + 2]))
        else:
            body = rest.replace("\t", " ").partition(" ")[0]
            after = rest[len(body) :]
            if not _SYNTAX.isdisjoint(body) or "'" in body or '"' in body or (body[0] == "~" and body[1:2] not in "/"):
                return None
            words.append(Word(expand_home(body, home), body))
        rest = after.lstrip(" \t")
        if rest.startswith("\n"):
            return None
    return None if words and ("=" in words[0].raw or words[0].raw in _KEYWORDS) else words
