"""Follows a command through its wrappers and nested shells."""

from __future__ import annotations

from ..common.folders import expand_home
from .model import UNKNOWN, Command, Script, TooComplex, Word, resolve
from .programs import SHELLS, language, wrapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

MAX_NESTING = 20
MAX_PLAIN_LENGTH = 2000  # reading without the parser is quadratic

_SPECIAL = frozenset("$`\\|&;<>(){}[]*?#!\n'\"")
_SPECIAL_IN_QUOTES = frozenset("$`\\")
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
            shell.run(Command([Word(arg) for arg in text], cwd))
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
        # What holds for the next command. `Command` says what each means.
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
        shell.functions = self.functions
        shell.uses_initial_path = self.uses_initial_path
        shell.conditional = self.conditional
        shell.status_ignored = self.status_ignored
        shell.has_fallback = self.has_fallback
        return shell

    def assign(self, name: str, value: str) -> None:
        self.script.count_step()
        self.variables[name] = value
        if name == "PATH":
            self.uses_initial_path = False

    def run(self, command: Command, depth: int = 0) -> None:
        if depth > MAX_NESTING:
            raise TooComplex
        self._record(command)
        if command.function or not command.words:
            return
        self._builtin(command)
        for inner in wrapped(command, self.variables):
            if inner.words:
                self.run(inner, depth + 1)
        if command.code and language(command) in ("sh", ""):
            self._nested(command, command.code)

    def _record(self, command: Command) -> None:
        self.script.count_step()
        self.script.commands.append(command)
        command.conditional = self.conditional
        command.status_ignored = self.status_ignored
        command.has_fallback = self.has_fallback
        command.function = bool(command.words) and command.words[0].text in self.functions
        parent = command.parent
        command.remote = bool(parent and parent.remote)
        if not self.uses_initial_path or (parent and not parent.uses_initial_path):
            command.uses_initial_path = False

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
            if _is_login_shell(command):  # it reads a profile, which may set any PATH
                shell.uses_initial_path = False
            shell.variables |= _positional_parameters(command, code)
        code_was_piped = code.sources is command.piped_from
        shell.read(code.text, () if code_was_piped else command.piped_from)


def _is_login_shell(command: Command) -> bool:
    return any(arg == "--login" or (arg.startswith("-") and "l" in arg[:4]) for arg in command.args)


def _positional_parameters(command: Command, code: Word) -> dict[str, str]:
    """In `sh -c CODE a b`, $0 is a and $1 is b."""
    words = command.words[command.words.index(code) + 1 :] if code in command.words else []
    parameters = {str(index): word.text for index, word in enumerate(words)}
    parameters["@"] = " ".join(word.text for word in words[1:])
    return parameters


def _plain_words(text: str, home: str) -> list[Word] | None:
    """The words of a command that has nothing but spaces and simple quotes. None if it needs the parser."""
    rest = text.strip(" \t\n")
    if len(rest) > MAX_PLAIN_LENGTH:
        return None
    words: list[Word] = []
    while rest:
        if rest[0] == "#" and "\n" not in rest:
            break
        word = _quoted_word(rest) if rest[0] in "'\"" else _bare_word(rest, home)
        if word is None:
            return None
        words.append(word)
        rest = rest[len(word.raw) :].lstrip(" \t")
    if words and ("=" in words[0].raw or words[0].raw in _KEYWORDS):
        return None
    return words


def _quoted_word(text: str) -> Word | None:
    """The first word, if one pair of quotes holds all of it and nothing in them is expanded."""
    quote = text[0]
    body, closed, after = text[1:].partition(quote)
    if not closed or after[:1] not in ("", " ", "\t"):
        return None
    if quote == '"' and not _SPECIAL_IN_QUOTES.isdisjoint(body):
        return None
    return Word(body, raw=quote + body + quote)


def _bare_word(text: str, home: str) -> Word | None:
    """The first word, if nothing in it is special but a leading `~` for HOME."""
    raw = text.replace("\t", " ").partition(" ")[0]
    if not _SPECIAL.isdisjoint(raw):
        return None
    if raw[0] == "~" and raw[1:2] not in ("", "/"):
        return None
    return Word(expand_home(raw, home), raw)
