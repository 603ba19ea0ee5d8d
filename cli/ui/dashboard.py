"""What `hookwright live` shows. Tool input appears on the approval card and nowhere else."""

from __future__ import annotations

import json
import os
import time
from collections import deque
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console
from rich.control import Control
from rich.text import Text

from ...common.text import count, visible
from ...common.values import is_object
from ...guard.approvals.queue import PendingRequest
from ...journal.reader import Record, moment_of
from ...journal.views.report import Tally
from ...journal.views.sessions import NEEDS_YOU, RECENT, Sessions
from ...journal.writer import timestamp
from . import output, views

Line = list[tuple[str, str]]  # pieces of text, and their styles

_PAGING = {b" ": 1, b"\x1b[B": 1, b"\x1b[6~": 1, b"b": -1, b"\x1b[A": -1, b"\x1b[5~": -1}


class Dashboard:
    def __init__(self, console: Console, approving: bool) -> None:
        self.console, self.approving = console, approving
        self.sessions, self.tally = Sessions(), Tally()
        self.verdicts: deque[Record] = deque(maxlen=50)
        self.notifications: deque[Record] = deque(maxlen=3)
        self.card: PendingRequest | None = None
        self.hidden = False
        self.read_to_end = False  # a request can be allowed only once all of it has been on the screen
        self._page = 0
        self._wrapped: tuple[int, list[str]] = 0, []
        self._drawn: tuple[object, list[Line]] = None, []

    def add(self, record: Record) -> None:
        self.sessions.update(record)
        self.tally.add(record)
        if record.replaces and record.replaces in self.verdicts:
            self.verdicts.remove(record.replaces)
        if record.verdict:
            self.verdicts.appendleft(record)
        elif record.event == "Notification":
            self.notifications.appendleft(record)

    def press(self, key: bytes) -> None:
        self.hidden ^= key == b"h"
        self._page = max(0, self._page + (0 if self.hidden else _PAGING.get(key, 0)))

    def draw(self, cards: list[PendingRequest]) -> None:
        """Only the lines that have changed, which keeps it idle and free of flicker."""
        if (card := next(iter(cards), None)) is not self.card:
            self.card, self._page, self.read_to_end, self._wrapped = card, 0, False, (0, [])
        size = width, height = self.console.size
        lines = self._lines(width, height, len(cards))
        before = self._drawn[1] if self._drawn[0] == size else []
        with self.console:
            for row, line in enumerate(lines):
                if [line] != before[row : row + 1]:
                    text = Text.assemble(*line, end="")
                    room = width - 1 if row == height - 1 else width  # the last cell would scroll the screen
                    text.truncate(room, overflow="ellipsis", pad=True)
                    self.console.print(Control.move_to(0, row), text, sep="", end="", soft_wrap=True)
        self._drawn = size, lines

    def _lines(self, width: int, height: int, waiting: int) -> list[Line]:
        now = time.time()
        sessions = self.sessions.by_urgency(timestamp(now - RECENT))
        needy = sum(session.state in NEEDS_YOU for session in sessions)
        title = [(" hookwright live", "bold"), (f"   {count(len(sessions), 'session')}", "")]
        if needy:
            title.append((f", {needy} {'needs' if needy == 1 else 'need'} you", "bold yellow"))
        lines = [title, self._counters()]
        lines += self._card(self.card, width, height - 4, waiting) if self.card else []
        room = height - 1 - len(lines)
        notes = [
            [_dim(r.time), _cell(r.agent, 8), _cell(_name(r.project), 18), _cell(r.detail.replace("_", " "), 40)]
            for r in self.notifications
        ]
        verdicts = [_verdict(record, width) for record in self.verdicts]
        others = sum(2 + min(len(rows), max(2, height // 8)) for rows in (notes, verdicts) if rows)
        rows = [
            [
                (" ● ", views.state_of(s, now)[1]),
                _cell(views.state_of(s, now)[0].replace("working, ", ""), 13, views.state_of(s, now)[1]),
                _cell(s.agent, 8),
                _cell(_name(s.project), min(40, max(12, width - 60))),
                _cell(_age(now - moment_of(s.since)), 5, "dim"),
                _cell(s.id[:8], 10, "dim"),
                (visible(s.tool), ""),
            ]
            for s in sessions
        ]
        empty: list[Line] = [[("   None yet. They appear once the guard is installed and an agent runs.", "dim")]]
        lines += _section("Sessions", rows or empty, max(room - others, min(room, 5)), width, more=True)
        kept_for_verdicts = 4 if verdicts else 0
        lines += _section("Notifications", notes, height - 1 - len(lines) - kept_for_verdicts, width)
        lines += _section("Latest verdicts", verdicts, height - 1 - len(lines), width)
        keys = " q quit" + (f"   h {'show' if self.hidden else 'hide'} requests" if self.approving else "")
        blank: Line = []
        return [*(lines + [blank] * height)[: height - 1], [(keys, "dim")]]

    def _counters(self) -> Line:
        tally = self.tally
        line = [(f" {count(tally.verdicts.total(), 'call')}", "")]
        line += [
            (f"   {tally.verdicts[verdict]:,} {verdict}", style) for verdict, style in output.VERDICT_STYLES.items()
        ]
        return (
            [*line, (f"   p50 {tally.latency(50):.0f} ms   p95 {tally.latency(95):.0f} ms", "dim")]
            if tally.latency(50)
            else line
        )

    def _card(self, card: PendingRequest, width: int, room: int, waiting: int) -> list[Line]:
        if self._wrapped[0] != width:
            self._wrapped = (
                width,
                [part for line in _spelt_out(card) for part in chop_cells(line, max(8, width - 5)) or [""]],
            )
            self._page = 0
        body, size = self._wrapped[1], max(1, room - 3)
        pages = -(-len(body) // size)
        self._page = min(self._page, pages - 1)
        self.read_to_end |= not self.hidden and self._page == pages - 1 and room > 3
        shown = ["(hidden)"] if self.hidden else body[self._page * size :][:size]
        keys = "y allow   n deny   s skip" if self.read_to_end else "n deny   s skip"
        keys += f"   space more ({self._page + 1}/{pages})" if pages > 1 else ""
        who = f"{card.field('agent')} {card.field('session')[:8]} in {_name(card.field('project'))}"
        title = f"{who} asks to use {card.field('tool')}"
        footer = f"{'h show' if self.hidden else keys}   {card.seconds_left:.0f}s"
        if waiting > 1:
            footer += f"   {waiting - 1} more"
        return [
            [],
            _rule(f" ╭─ {visible(title)} ", width, "bold yellow"),
            *([(" │ ", "yellow"), (line, "")] for line in shown),
            _rule(f" ╰─ {footer} ", width, "bold yellow"),
        ]


def _spelt_out(card: PendingRequest) -> list[str]:
    """The whole request. A value's further lines are marked, so that none can pose as another field."""
    given = card.request.get("input")
    fields = [*(given.items() if is_object(given) else [("input", given)]), ("folder", card.field("cwd"))]
    lines: list[str] = []
    for name, value in fields:
        first, *rest = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split("\n")
        lines += [visible(f"{name}: {first}"), *(f"  ↳ {visible(line)}" for line in rest)]
    return lines


def _section(title: str, rows: Sequence[Line], room: int, width: int, more: bool = False) -> list[Line]:
    if not rows or room < 3:
        return []
    shown = list(rows[: room - 2])
    if more and len(rows) > len(shown):
        shown[-1] = [(f"   and {len(rows) - len(shown) + 1} more", "dim")]
    return [[], [(f" {title} ", "bold"), ("─" * (width - len(title) - 3), "dim")], *shown]


def _verdict(record: Record, width: int) -> Line:
    verdict = _cell(record.verdict, 6, output.VERDICT_STYLES.get(record.verdict, ""))
    rule = visible(record.rule)
    if record.rule and not record.stopped:
        rule += " (shadow)"
    return [
        _dim(record.time),
        _cell(record.agent, 8),
        _cell(_name(record.project), 18),
        _cell(record.tool, min(30, max(10, width - 72))),
        verdict,
        (rule, ""),
    ]


def _rule(text: str, width: int, style: str) -> Line:
    return [(text, style), ("─" * (width - cell_len(text) - 1), "yellow")]


def _cell(text: str, width: int, style: str = "") -> tuple[str, str]:
    text = visible(text)
    return set_cell_size(text if cell_len(text) < width else set_cell_size(text, width - 2) + "…", width), style


def _dim(stamp: str) -> tuple[str, str]:
    return f" {views.clock(stamp)}  ", "dim"


def _name(project: str) -> str:
    return os.path.basename(project) or project


def _age(seconds: float) -> str:
    return "now" if seconds < 10 else output.age(seconds // 10 * 10)  # in steps, so that an idle screen stays as it is
