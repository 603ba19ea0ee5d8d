"""Finds commands and what is fed to them, in text that may as well be prose, code or a cut-off script.

The guard's shell reader cannot serve here: it needs a valid script, and keeps no positions.
"""

from __future__ import annotations

import re

from .values import Span

_PIECE = (
    r"""[^\s;|&<>()`'"\\$]++|\\[^\n]|(?<=[A-Za-z])'(?=(?:t|s|re|ll|ve|d|m)\b)|'[^']*+'|"(?:[^"\\]|\\[\s\S]|(?!))*+\""""
    r"""|[$<]\((?:[^()]|\([^()]*+\)|(?!))*+\)|(?<=\w)\([^\s()]++\)|[$'"]"""
)
_TOKEN = (
    rf"\\\n|(?P<sign><<<|<<-?|\|\||\|&?|\d?>&\d|[\d&]?>>?|<(?!\()|[;&\n()`]|[#{{}}](?![^\s|;]))|(?:{_PIECE}|(?!))++"
)
_REDIRECTS = ("<<<", "<<", "<<-", "<", ">", ">>", "1>", "2>", "2>>", "&>")


class Word:
    __slots__ = ("end", "start", "text")

    def __init__(self, match: re.Match[str]) -> None:
        self.start, self.end = match.span()
        self.text = match[0].strip("\"'")


class Command:
    def __init__(self, piped_from: list[Command]) -> None:
        self.words: list[Word] = []
        self.piped_from = piped_from  # those whose output is piped into it
        self.input: list[Span] = []  # here-strings, here-documents and `< <(…)`
        self.outputs: list[str] = []  # files


class _Reader:
    def __init__(self, text: str, end: int) -> None:
        self.text = text
        self.end = end
        self.commands = [Command([])]
        self.redirect = ""  # the sign whose word comes next
        self.documents: list[tuple[Command, str]] = []  # here-documents that begin on the next line
        self.groups: list[int] = []  # the first command of each open group
        self.closed: list[Command] = []  # the commands of a group that has just been closed

    def read(self, position: int) -> list[Command]:
        pattern = re.compile(_TOKEN)
        while match := pattern.search(self.text, position, self.end):
            position = match.end()
            if match["sign"]:
                self._sign(match["sign"])
            elif match[0] != "\\\n":
                self._word(Word(match))
            if match["sign"] == "\n" and self.documents:
                position = self._read_documents(position)
        return self.commands

    def _word(self, word: Word) -> None:
        command = self.commands[-1]
        redirect = self.redirect
        self.redirect = ""
        if not redirect:
            command.words.append(word)
        elif redirect in ("<<", "<<-"):
            self.documents.append((command, word.text.lstrip("\\")))
        elif redirect == "<<<" or word.text.startswith("<("):
            command.input.append((word.start, word.end))
        elif redirect != "<":
            command.outputs.append(word.text)

    def _sign(self, sign: str) -> None:
        last = self.commands[-1]
        if sign in _REDIRECTS:
            self.redirect = sign
        elif sign in ("|", "|&"):
            self.commands.append(Command([last] if last.words else self.closed))
        elif ">" in sign or (sign == "\n" and last.piped_from and not last.words):
            pass  # a pipeline goes on after `2>&1`, and over a line's end
        else:
            self._separate(sign)

    def _separate(self, sign: str) -> None:
        self.redirect = ""
        self.closed = []
        if sign in ("(", "{"):
            self.groups.append(len(self.commands))
        elif sign in (")", "}") and self.groups:
            first = self.groups.pop()
            self.closed = self.commands[first : first + 20]
        self.commands.append(Command([]))

    def _read_documents(self, position: int) -> int:
        """Gives each waiting command its here-document, and returns where the text goes on."""
        for command, delimiter in self.documents:
            start = body_end = position
            while position < self.end:
                found = self.text.find("\n", position, self.end)
                stop = self.end if found < 0 else found
                line = self.text[position:stop]
                position = stop + 1
                if line.strip() == delimiter:
                    break
                body_end = stop
            command.input.append((start, body_end))
        self.documents = []
        return position


def commands_in(text: str, start: int, end: int) -> list[Command]:
    return [command for command in _Reader(text, end).read(start) if command.words]
