"""Text from files, and text for people."""

from __future__ import annotations

from .errors import InvalidFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

BOM = "\ufeff"


def decode(data: bytes, path: object) -> tuple[str, str]:
    """The text and the codec that gives the same bytes back. A BOM stays, as the first character."""
    import json

    codec = json.detect_encoding(data).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-le" if data[0] == 0xFF else "-be"
    try:
        return data.decode(codec), codec
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidFile(path, f"this is not {codec.upper()} text", line, hint="save it as UTF-8") from None


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def visible(text: str, keep: str = "") -> str:
    """The text with control and direction characters spelt out, so that a terminal only shows them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def one_line(text: str, limit: int) -> str:
    return cut(visible(" ".join(text.split())), limit)


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    import difflib

    folded = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower()[:80], folded, n=1, cutoff=0.7)
    return folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint for a name that is not one of the choices."""
    choices = list(choices)
    match = nearest(word, choices)
    if match:
        return f"did you mean {match}?"
    return f"choose from: {', '.join(choices) or '(none)'}"


def count(number: int, noun: str, plural: str = "") -> str:
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listing(words: Iterable[str]) -> str:
    """`a, b and c`"""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
