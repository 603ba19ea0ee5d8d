"""Printing. Whatever comes from a file or an agent stays text: it is never markup or a terminal escape."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ...common.text import visible

if TYPE_CHECKING:
    from rich.console import Console

Part = str | tuple[str, str]  # text, or text and its style

VERDICT_STYLES = {"allow": "green", "ask": "yellow", "deny": "red"}


def on_terminal() -> bool:
    """Whether there is somebody to ask."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


@cache
def console() -> Console:
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


@cache
def _in_colour() -> bool:
    return not os.environ.get("NO_COLOR") and (sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR")))


def say(*parts: Part) -> None:
    """One line. rich is slow to import, so it is only loaded to colour something."""
    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    pairs = [(visible(text, keep="\t"), style) for text, style in pairs]
    if _in_colour() and any(style for _, style in pairs):
        from rich.style import Style

        coloured = console().color_system is not None
        pairs = [(Style.parse(style).render(text) if style and coloured else text, "") for text, style in pairs]
    print("".join(text for text, _ in pairs))


def table(header: Sequence[str], rows: Iterable[Sequence[Part]]) -> None:
    """Aligned columns. The last is never cut or wrapped, so that it can be copied."""
    lines = [[(title, "bold") for title in header]] if header else []
    lines += [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
    widths = [min(40, max(_width(text) for text, _ in column)) for column in zip(*lines, strict=True)]
    for *cells, last in lines:
        padded = zip(cells, widths, strict=False)
        say(*((text + " " * max(0, width - _width(text)) + "  ", style) for (text, style), width in padded), last)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def age(seconds: float) -> str:
    size, unit = next(pair for pair in ((86400, "d"), (3600, "h"), (60, "m"), (1, "s")) if max(seconds, 1) >= pair[0])
    return f"{max(0, int(seconds // size))}{unit}"


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def json(value: object) -> None:
    from json import dumps

    print(dumps(value, indent=2))


def error(message: str, hint: str = "", outcome: str = "") -> None:
    lines = [f"error: {visible(message)}", hint and "hint: " + visible(hint, keep="\n"), outcome]
    print("\n".join(filter(None, lines)), file=sys.stderr)
