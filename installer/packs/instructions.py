"""A project's instructions for agents, and the marked sections that primers take in them."""

import re
from pathlib import Path
from typing import NamedTuple

from ...common.errors import InvalidFile, Refusal
from ...common.text import BOM, decode, newline_of
from .marks import NAME

_MARKER = rf"<!-- hookwright:({NAME}) (begin|end) -->"
_FENCE = r" {0,3}(`{3,}+(?!.*`)|~{3,})(.*)"


class Marker(NamedTuple):
    kind: str  # "begin" or "end"
    line: int
    start: int
    end: int


class Instructions:
    """A Markdown file, and where the sections stand in it."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self.path = path
        text, self.codec = decode(data or b"", path)
        self.bom = BOM if text.startswith(BOM) else ""
        self.text = text.removeprefix(BOM)
        self.markers: dict[str, list[Marker]] = {}  # by pack
        self.imports: list[str] = []
        self.open_fence = 0  # the line of a code fence that is never closed
        fence, offset = "", 0
        for number, line in enumerate(self.text.split("\n"), 1):
            if match := re.match(_FENCE, line):
                if not fence:
                    fence, self.open_fence = match[1], number
                elif match[1].startswith(fence) and not match[2].strip():
                    fence, self.open_fence = "", 0
            elif not fence and (match := re.fullmatch(_MARKER, line.rstrip())):
                self.markers.setdefault(match[1], []).append(Marker(match[2], number, offset, offset + match.end()))
            elif not fence and "@" in line:
                self.imports += re.findall(r"(?<!\S)@(\S+\.md)\b", line)
            offset += len(line) + 1

    def is_paired(self, name: str) -> bool:
        return [marker.kind for marker in self.markers.get(name, [])] == ["begin", "end"]

    def line(self, name: str) -> int:
        """Where a pack's section begins, or 0."""
        return self.markers[name][0].line if name in self.markers else 0

    def span(self, name: str) -> tuple[int, int] | None:
        markers = self.markers.get(name)
        if not markers:
            return None
        if not self.is_paired(name):
            problem = f"the markers of the {name} primer do not form one pair of `begin` and `end`"
            raise InvalidFile(self.path, problem, markers[-1].line, hint="put them right, or delete the section")
        return markers[0].start, markers[1].end

    def body(self, name: str) -> list[str]:
        start, end = self.span(name) or (0, 0)
        return self.text[start:end].splitlines()[1:-1]

    def with_section(self, name: str, body: str) -> bytes:
        text, newline = self.text, newline_of(self.text)
        lines = [f"<!-- hookwright:{name} begin -->", *body.splitlines(), f"<!-- hookwright:{name} end -->"]
        section = newline.join(lines)
        if span := self.span(name):
            text = text[: span[0]] + section + text[span[1] :]
        elif self.open_fence:
            raise InvalidFile(self.path, "this code fence is never closed", self.open_fence, hint="close it")
        elif text:
            # Before the final line end, if there is one: then taking it out needs no record of which it was.
            end = len(text.removesuffix("\n").removesuffix("\r"))
            text = text[:end] + newline * 2 + section + text[end:]
        else:
            text = section + newline
        data = (self.bom + text).encode(self.codec)
        if len(Instructions(self.path, data).markers.get(name, [])) != 2:
            raise Refusal(f"the primer of {name} holds a marker or an unclosed code fence", "correct the pack")
        return data

    def without_section(self, name: str) -> bytes:
        start, end = self.span(name) or (0, 0)
        before, after = self.text[:start], self.text[end:]
        # The blank line that parts it from the rest goes with it.
        if start:
            before = _without_last_line_end(_without_last_line_end(before))
        elif end:
            after = re.sub(r"\A(\r?\n){1,2}", "", after)
        return (self.bom + before + after).encode(self.codec)


def _without_last_line_end(text: str) -> str:
    return text[:-1].removesuffix("\r") if text.endswith("\n") else text
