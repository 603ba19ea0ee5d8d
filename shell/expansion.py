"""Turns the words of a syntax tree into the words that a program would get."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence

from tree_sitter import Node

from .grammar import decoded, text_of
from .model import UNKNOWN, Command, Word, split_fields
from .outputs import output_of

# Quoted characters are swapped for private ones, so that the later steps see only the unquoted.
_SPECIAL = " \t\n*?[{},~"
_HIDDEN = "".join(chr(0xF8E0 + index) for index in range(len(_SPECIAL)))
_HIDE = str.maketrans(_SPECIAL, _HIDDEN)
_REVEAL = str.maketrans(_HIDDEN, _SPECIAL)
_HIDDEN_TILDE = "~".translate(_HIDE)  # one that comes out of an expansion is not expanded again
_EMPTY_QUOTES = "\uf8df"  # they make a word although they add nothing to it

_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}  # in $'...'

MAX_ALTERNATIVES = 64  # of one word with braces
MAX_GROWTH = 4096  # of a value by expansion, since `a=$a$a` doubles it each time


class Expander:
    """Expands one word. `run` reads the commands of a substitution, and returns them."""

    def __init__(
        self,
        variables: dict[str, str],
        run: Callable[[Node | str], list[Command]],
        origins: Mapping[str, Sequence[Command]],
    ) -> None:
        self.variables = variables
        self.run = run
        self.origins = origins
        self.sources: list[Command] = []

    def fields(self, nodes: Sequence[Node]) -> list[Word]:
        """After brace, tilde and variable expansion, and splitting."""
        raw = "".join(map(text_of, nodes))
        if not raw:  # the grammar makes up a word where one is missing, as after the bar in `a |`
            return [Word("")]
        marked = "".join(map(self._marked, nodes))
        return [self._word(field, raw) for text in _braces(marked) for field in split_fields(text)]

    def whole(self, node: Node) -> Word:
        """Without splitting, as in an assignment or a here-document."""
        word = self._word(self._marked(node), text_of(node))
        if len(word.text) > MAX_GROWTH + 2 * len(word.raw):
            return word.with_text(UNKNOWN)
        return word

    def _word(self, marked: str, raw: str) -> Word:
        marked = self._with_home(marked.replace(_EMPTY_QUOTES, ""))
        glob = "*" in marked or "?" in marked or ("[" in marked and "]" in marked)
        return Word(marked.translate(_REVEAL), raw, glob, self.sources)

    def _with_home(self, marked: str) -> str:
        """Expands a leading `~` or `~user`."""
        if not marked.startswith("~"):
            return marked
        tilde, slash, rest = marked.partition("/")
        home = self.variables.get("HOME", UNKNOWN)
        if tilde != "~":
            found = os.path.expanduser(tilde)
            home = UNKNOWN if found == tilde else found
        return home.translate(_HIDE) + slash + rest

    def _marked(self, node: Node) -> str:
        """The node's value, with its quoted characters hidden."""
        text = text_of(node)
        match node.type:
            case "raw_string":
                return _quoted(text[1:-1])
            case "ansi_c_string":
                return _quoted(_ansi_c(text[2:-1]))
            case "string" | "translated_string":
                opening = '$"' if text.startswith("$") else '"'
                return _quoted(self._interpolated(node, '$`"\\')[len(opening) : -1])
            case "heredoc_body":
                return self._interpolated(node, "$`\\").translate(_HIDE)
            case "concatenation" | "command_name":
                return "".join(map(self._marked, node.children))
            case "simple_expansion" | "expansion":
                return self._variable(node)
            case "command_substitution" if text.lstrip(" \t\n").startswith("`"):
                return self._backticks(text, escapable="")  # the grammar takes two in a row for one
            case "command_substitution" | "process_substitution":
                return self._substitute(node)
            case _:
                return self._unquoted(node, text)

    def _unquoted(self, node: Node, text: str) -> str:
        if node.named_child_count:  # such as arithmetic, whose substitutions run although its value is unknown
            for child in node.named_children:
                self._marked(child)
            return UNKNOWN
        if "\\" in text:
            return re.sub(r"(?s)\\(.)", lambda match: match[1].strip("\n").translate(_HIDE), text)
        return text

    def _interpolated(self, node: Node, escapable: str) -> str:
        """The text of a quoted string, with the expansions in it replaced."""
        source = node.text or b""
        pieces: list[str] = []
        done = 0
        for child in node.named_children:
            if not child.type.endswith("_content"):
                end = child.end_byte - node.start_byte
                # The grammar counts the space before an expansion as part of it.
                start = end - len((child.text or b"").lstrip())
                pieces.append(self._backticks(decoded(source[done:start]), escapable))
                pieces.append(self._marked(child))
                done = end
        return "".join(pieces) + self._backticks(decoded(source[done:]), escapable)

    def _backticks(self, text: str, escapable: str) -> str:
        """Replaces commands in backticks, and drops the backslash before each character that is `escapable`."""
        if "\\" not in text and "`" not in text:
            return text

        def replace(match: re.Match[str]) -> str:
            escaped, code = match.groups()
            if escaped is None:
                return self._substitute(code.replace("\\`", "`"))
            if escaped == "\n":
                return ""
            return escaped if escaped in escapable else match[0]

        return re.sub(r"(?s)\\(.)|`((?:[^`\\]|\\.|(?!))*+)`", replace, text)

    def _substitute(self, code: Node | str) -> str:
        commands = self.run(code)
        self.sources += commands
        is_file_name = not isinstance(code, str) and code.type == "process_substitution"
        if is_file_name or not commands:
            return UNKNOWN
        return output_of(commands[-1], self.variables).replace("~", _HIDDEN_TILDE)

    def _variable(self, node: Node) -> str:
        parts = [child for child in node.children if child.type not in ("$", "${", "}")]
        if not parts:
            return UNKNOWN
        name = text_of(parts[0])
        value = self.variables.get(name, UNKNOWN).replace("~", _HIDDEN_TILDE)
        self.sources += self.origins.get(name, ())[:32]
        if len(parts) == 1:
            return value
        operator = text_of(parts[1])
        argument = "".join(map(self._marked, parts[2:]))
        if operator in (":-", ":="):
            return self._with_home(argument) if value in ("", UNKNOWN) else value
        if operator in ("-", "="):
            return self._with_home(argument) if value == UNKNOWN else value
        if operator == "%" and argument == "/*":
            return os.path.dirname(value) or value
        return value if operator in (":?", "?") else UNKNOWN


def _quoted(text: str) -> str:
    return text.translate(_HIDE) or _EMPTY_QUOTES


def _braces(text: str) -> list[str]:
    """`a{b,c}` is `ab` and `ac`."""
    done: list[str] = []
    pending = [text]
    while pending:
        text = pending.pop()
        match = "{" in text and re.search(r"\{([^{},]*+,[^{}]*+)\}", text)
        if not match:
            done.append(text)
        elif len(done) + len(pending) > MAX_ALTERNATIVES:
            done.append(text[: text.index("{")] + UNKNOWN)
        else:
            alternatives = match[1].split(",")
            pending += [text[: match.start()] + item + text[match.end() :] for item in reversed(alternatives)]
    return done


def _ansi_c(text: str) -> str:
    """What the inside of $'...' stands for."""

    def replace(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu" and code[1:]:
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPES.get(code, code)

    text = re.sub(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", replace, text)
    return text.partition("\0")[0].encode(errors="replace").decode()
