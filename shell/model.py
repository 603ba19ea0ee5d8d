"""What the reader finds."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

UNKNOWN = "\ufffc"  # stands in a word for any part that is known only when the command runs

MAX_STEPS = 5000  # commands and assignments

# Homebrew installs GNU's programs with a g in front, beside the system's own.
_GNU = (
    "awk base32 base64 cat chgrp chmod chown cp cut dd env find grep head install ln mkdir mv nice nohup od rm rmdir "
    "sed shred sort stdbuf tac tail tar tee time timeout touch truncate unlink xargs"
)
_OTHER_NAMES = {**{f"g{name}": name for name in _GNU.split()}, "bsdtar": "tar", "gnutar": "tar"}


class TooComplex(Exception):
    """Reading on would take too long."""


class Word:
    """One argument, as its program gets it."""

    def __init__(self, text: str, raw: str = "", glob: bool = False, sources: Sequence[Command] = ()) -> None:
        self.text = text  # after expansion and quote removal
        self.raw = raw or text  # as written
        self.glob = glob  # it has wildcards outside quotes
        self.sources = sources  # the commands whose output is substituted into it

    @property
    def known(self) -> bool:
        return UNKNOWN not in self.text

    def with_text(self, text: str) -> Word:
        return Word(text, self.raw, self.glob, self.sources)


class Command:
    """One simple command. A wrapper (`sudo`, `sh -c`) and the command that it runs are one each."""

    def __init__(self, words: list[Word], cwd: str, parent: Command | None = None) -> None:
        self.words = words
        self.cwd = cwd  # may hold UNKNOWN
        self.parent = parent  # the wrapper that runs it
        self.redirects: list[tuple[str, Word]] = []  # operator and file
        self.stdin: Word | None = None  # a here-document or here-string
        self.piped_from: Sequence[Command] = ()  # those before it in a pipeline
        self.conditional = False  # whether it runs depends on an earlier command
        self.status_ignored = False  # its exit status is not that of the whole text
        self.has_fallback = False  # an `||` handles its failure
        self.uses_initial_path = True  # its program is looked up in the PATH that the text started with
        self.remote = False  # it runs on another machine or in a container
        self.function = False  # it calls a function that the text defines
        self.script: Word | None = None  # the file that this interpreter runs
        self.code: Word | None = None  # or the program text that it is given

    @property
    def name(self) -> str:
        return self.words[0].text.rpartition("/")[2] if self.words else ""

    @property
    def program(self) -> str:
        """The usual name of what it starts. Where a disk ignores case, `Git` finds git, but `CD` is not the builtin."""
        name = self.name.casefold().removesuffix(".exe")
        return _OTHER_NAMES.get(name, name)

    @property
    def args(self) -> list[str]:
        return [word.text for word in self.words[1:]]


class Script:
    """All that one text would run."""

    def __init__(self, zsh: bool = False) -> None:
        self.zsh = zsh  # the shell may be zsh, so its own syntax is no mistake
        self.commands: list[Command] = []
        self.variables: dict[str, str] = {}  # as they are at the end
        self.origins: dict[str, Sequence[Command]] = {}  # the commands whose output each was set to
        self.complete = True  # False when some of the text could not be parsed
        self.recursive = False  # a function starts copies of itself
        self._steps = 0

    def count_step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooComplex


def split_fields(text: str) -> list[str]:
    """Splits where a shell does. `str.split` would also take a carriage return or a Unicode space for a blank."""
    return [field for field in text.replace("\t", " ").replace("\n", " ").split(" ") if field]


def split_options(words: Sequence[Word], valued: str = "", stop: bool = False) -> tuple[dict[str, Word], list[Word]]:
    """Options and operands, as getopt sees them.

    `valued` lists the options that take a value. With `stop`, the first operand ends the options.
    """
    takes_value = valued.split()
    options: dict[str, Word] = {}
    operands: list[Word] = []
    rest = iter(words)
    for word in rest:
        text = word.text
        if text == "--":
            break
        if not text.startswith("-") or text == "-":
            operands.append(word)
            if stop:
                break
        elif text.startswith("--") or text in takes_value:
            name, equals, value = text.partition("=")
            if name in takes_value and not equals:
                options[name] = next(rest, word)
            else:
                options[name] = word.with_text(value)
        else:
            options |= _short_options(word, takes_value, rest)
    return options, [*operands, *rest]


def _short_options(word: Word, takes_value: list[str], rest: Iterator[Word]) -> dict[str, Word]:
    """Those in a word such as `-xzf`. One that takes a value gets the remaining letters, or else the next word."""
    options: dict[str, Word] = {}
    for end, letter in enumerate(word.text[1:], 2):
        name = f"-{letter}"
        if name in takes_value:
            attached = word.text[end:]
            options[name] = word.with_text(attached) if attached else next(rest, word)
            break
        options[name] = word
    return options


def resolve(path: str, cwd: str) -> str:
    """An absolute path, or one that starts with UNKNOWN."""
    if path.startswith(UNKNOWN):
        return path
    resolved = os.path.normpath(os.path.join(cwd, path))
    if resolved.startswith("/"):
        return "/" + resolved.lstrip("/")  # normpath keeps two leading slashes
    return f"{UNKNOWN}/{resolved.lstrip(UNKNOWN + '/')}"
