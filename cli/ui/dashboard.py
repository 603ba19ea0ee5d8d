"""What `hookwright live` shows. Tool input appears on the approval card and nowhere else."""

from __future__ import annotations

import json
import math
import os
import time
from collections import deque

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console
from rich.control import Control
from rich.text import Text

from ...common.text import count, visible
from ...common.values import is_object
from ...guard.approvals.queue import PendingRequest
from ...journal.record import Record, moment_of, timestamp
from ...journal.views.report import Tally
from ...journal.views.sessions import NEEDS_YOU, RECENT, Session, Sessions
from . import output, views

Line = list[tuple[str, str]]  # pieces of text, and their styles

_HEADING = 2  # rows above a section's own
_FRAME = 3  # rows around a card's page
_NO_SESSIONS: Line = [("   None yet. They appear once the guard is installed and an agent runs.", "dim")]
# Also the arrows, and Page Down and Page Up.
_PAGING = {b" ": 1, b"\x1b[B": 1, b"\x1b[6~": 1, b"b": -1, b"\x1b[A": -1, b"\x1b[5~": -1}


class Card:
    """A request on the screen, a page at a time."""

    def __init__(self, pending: PendingRequest) -> None:
        self.pending = pending
        self.read_to_end = False  # a request can be allowed only once all of it has been on the screen
        self._page = 0
        self._width = 0
        self._body: list[str] = []  # wrapped for that width

    def turn(self, pages: int) -> None:
        self._page = max(0, self._page + pages)

    def lines(self, width: int, room: int, hidden: bool, others: int) -> list[Line]:
        """`others` is the number of requests that wait behind it."""
        if width != self._width:
            self._wrap(width)
        page_size = max(1, room - _FRAME)
        pages = math.ceil(len(self._body) / page_size)
        self._page = min(self._page, pages - 1)
        if self._page == pages - 1 and room > _FRAME and not hidden:
            self.read_to_end = True
        start = self._page * page_size
        shown = ["(hidden)"] if hidden else self._body[start : start + page_size]
        return [
            [],
            _border(f" ╭─ {visible(self._title())} ", width),
            *([(" │ ", "yellow"), (line, "")] for line in shown),
            _border(f" ╰─ {self._footer(pages, hidden, others)} ", width),
        ]

    def _wrap(self, width: int) -> None:
        self._width = width
        self._page = 0
        self._body = []
        for line in _spelt_out(self.pending):
            self._body += chop_cells(line, max(8, width - 5)) or [""]

    def _title(self) -> str:
        field = self.pending.field
        return f"{field('agent')} {field('session')[:8]} in {_name(field('project'))} asks to use {field('tool')}"

    def _footer(self, pages: int, hidden: bool, others: int) -> str:
        parts = ["h show"] if hidden else self._keys(pages)
        parts.append(f"{self.pending.seconds_left:.0f}s")
        if others:
            parts.append(f"{others} more")
        return "   ".join(parts)

    def _keys(self, pages: int) -> list[str]:
        keys = ["n deny", "s skip"]
        if self.read_to_end:
            keys.insert(0, "y allow")
        if pages > 1:
            keys.append(f"space more ({self._page + 1}/{pages})")
        return keys


class Dashboard:
    def __init__(self, console: Console, approving: bool) -> None:
        self.card: Card | None = None
        self.hidden = False  # whether cards keep their content to themselves
        self._console = console
        self._approving = approving
        self._sessions = Sessions()
        self._tally = Tally()
        self._verdicts: deque[Record] = deque(maxlen=50)
        self._notifications: deque[Record] = deque(maxlen=3)
        self._drawn: list[Line] = []
        self._drawn_size = (0, 0)

    def add(self, record: Record) -> None:
        self._sessions.update(record)
        self._tally.add(record)
        if record.replaces and record.replaces in self._verdicts:
            self._verdicts.remove(record.replaces)
        if record.verdict:
            self._verdicts.appendleft(record)
        elif record.event == "Notification":
            self._notifications.appendleft(record)

    def press(self, key: bytes) -> None:
        if key == b"h":
            self.hidden = not self.hidden
        elif key in _PAGING and self.card and not self.hidden:
            self.card.turn(_PAGING[key])

    def draw(self, pending: list[PendingRequest]) -> None:
        """Only the lines that have changed, which keeps it idle and free of flicker."""
        if not pending:
            self.card = None
        elif not self.card or self.card.pending is not pending[0]:
            self.card = Card(pending[0])
        width, height = self._console.size
        lines = self._lines(width, height, len(pending))
        is_resized = self._drawn_size != (width, height)
        with self._console:
            for row, line in enumerate(lines):
                if is_resized or line != self._drawn[row]:
                    room = width - 1 if row == height - 1 else width  # the last cell would scroll the screen
                    self._print(line, row, room)
        self._drawn = lines
        self._drawn_size = (width, height)

    def _print(self, line: Line, row: int, width: int) -> None:
        text = Text.assemble(*line, end="")
        text.truncate(width, overflow="ellipsis", pad=True)
        self._console.print(Control.move_to(0, row), text, sep="", end="", soft_wrap=True)

    def _lines(self, width: int, height: int, waiting: int) -> list[Line]:
        now = time.time()
        self._sessions.forget_before(timestamp(now - RECENT))
        sessions = self._sessions.by_urgency()
        lines = [_title(sessions), _counters(self._tally)]
        if self.card:
            lines += self.card.lines(width, height - 4, self.hidden, others=waiting - 1)
        above_keys = height - 1
        session_rows = [_session(session, now, width) for session in sessions]
        lines += self._sections(session_rows, width, height, room=above_keys - len(lines))
        while len(lines) < above_keys:
            lines.append([])
        return [*lines[:above_keys], self._keys()]

    def _sections(self, sessions: list[Line], width: int, height: int, room: int) -> list[Line]:
        """The sessions come first, but leave a few rows to each of the others."""
        notifications = [_notification(record) for record in self._notifications]
        verdicts = [_verdict(record, width) for record in self._verdicts]
        few = max(2, height // 8)
        for_others = sum(_HEADING + min(len(rows), few) for rows in (notifications, verdicts) if rows)
        for_sessions = max(room - for_others, min(room, 5))
        lines = _section("Sessions", sessions or [_NO_SESSIONS], for_sessions, width, count_the_rest=True)
        for_verdicts = _HEADING + 2 if verdicts else 0
        lines += _section("Notifications", notifications, room - len(lines) - for_verdicts, width)
        lines += _section("Latest verdicts", verdicts, room - len(lines), width)
        return lines

    def _keys(self) -> Line:
        keys = " q quit"
        if self._approving:
            keys += "   h show requests" if self.hidden else "   h hide requests"
        return [(keys, "dim")]


def _title(sessions: list[Session]) -> Line:
    line = [(" hookwright live", "bold"), (f"   {count(len(sessions), 'session')}", "")]
    if needy := [session for session in sessions if session.state in NEEDS_YOU]:
        verb = "needs" if len(needy) == 1 else "need"
        line.append((f", {len(needy)} {verb} you", "bold yellow"))
    return line


def _counters(tally: Tally) -> Line:
    line = [(f" {count(tally.verdicts.total(), 'call')}", "")]
    for verdict, style in output.VERDICT_STYLES.items():
        line.append((f"   {tally.verdicts[verdict]:,} {verdict}", style))
    if tally.latency(50):
        line.append((f"   p50 {tally.latency(50):.0f} ms   p95 {tally.latency(95):.0f} ms", "dim"))
    return line


def _spelt_out(pending: PendingRequest) -> list[str]:
    """The whole request. A value's further lines are marked, so that none can pose as another field."""
    given = pending.request.get("input")
    fields = list(given.items()) if is_object(given) else [("input", given)]
    fields.append(("folder", pending.field("cwd")))
    lines: list[str] = []
    for name, value in fields:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        first, *rest = text.split("\n")
        lines.append(visible(f"{name}: {first}"))
        lines += [f"  ↳ {visible(line)}" for line in rest]
    return lines


def _section(title: str, rows: list[Line], room: int, width: int, count_the_rest: bool = False) -> list[Line]:
    if not rows or room <= _HEADING:
        return []
    shown = rows[: room - _HEADING]
    if count_the_rest and len(rows) > len(shown):
        shown[-1] = [(f"   and {len(rows) - len(shown) + 1} more", "dim")]
    return [[], [(f" {title} ", "bold"), ("─" * (width - len(title) - 3), "dim")], *shown]


def _session(session: Session, now: float, width: int) -> Line:
    state, style = views.state_of(session, now)
    return [
        (" ● ", style),
        _cell(state.removeprefix("working, "), 13, style),
        _cell(session.agent, 8),
        _cell(_name(session.project), min(40, max(12, width - 60))),
        _cell(_age(now - moment_of(session.since)), 5, "dim"),
        _cell(session.id[:8], 10, "dim"),
        (visible(session.tool), ""),
    ]


def _notification(record: Record) -> Line:
    return [*_when_and_where(record), _cell(record.detail.replace("_", " "), 40)]


def _verdict(record: Record, width: int) -> Line:
    rule = visible(record.rule)
    if record.rule and not record.stopped:
        rule += " (shadow)"
    return [
        *_when_and_where(record),
        _cell(record.tool, min(30, max(10, width - 72))),
        _cell(record.verdict, 6, output.VERDICT_STYLES.get(record.verdict, "")),
        (rule, ""),
    ]


def _when_and_where(record: Record) -> Line:
    return [(f" {views.clock(record.time)}  ", "dim"), _cell(record.agent, 8), _cell(_name(record.project), 18)]


def _border(text: str, width: int) -> Line:
    return [(text, "bold yellow"), ("─" * (width - cell_len(text) - 1), "yellow")]


def _cell(text: str, width: int, style: str = "") -> tuple[str, str]:
    text = visible(text)
    if cell_len(text) >= width:
        text = set_cell_size(text, width - 2) + "…"
    return set_cell_size(text, width), style


def _name(project: str) -> str:
    return os.path.basename(project) or project


def _age(seconds: float) -> str:
    return "now" if seconds < 10 else output.age(seconds // 10 * 10)  # in steps, so that an idle screen stays as it is
