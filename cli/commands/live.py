"""Follow your agents in the terminal. With --approve, answer their permission requests from here.

Keys: y allows and n denies the request on the card, s leaves it to the agent's own dialog,
space and b page through it, h hides it, q quits.

Examples:
  hookwright live
  hookwright live --approve
"""

from __future__ import annotations

import os
import select
import signal
import sys
import termios
import time
import tty
from argparse import ArgumentParser, Namespace
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress

from ...common.errors import Refusal
from ...common.machine import Machine
from ...common.state import make_state_folder
from ...guard.approvals.queue import ApprovalQueue, open_queue
from ...journal.reader import Journal
from ...journal.record import timestamp
from ...journal.views.sessions import RECENT
from ...journal.watcher import observing
from ..ui import output
from ..ui.dashboard import Dashboard

SETTLE = 0.5  # seconds for which a card that took another's place ignores keys: they were meant for that one

_QUIT = (b"q", b"\x04", b"")  # also Ctrl-D, and a terminal that is gone


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--approve", action="store_true", help="show permission requests, and answer them with a key")


def run(args: Namespace) -> int:
    if not output.on_terminal():
        raise Refusal("`live` needs a terminal", "`hookwright status --json` serves scripts")
    machine = Machine.detect()
    journal = Journal(machine.state)
    make_state_folder(machine.state, journal.folder)
    woken, waker = os.pipe()
    os.set_blocking(waker, False)

    def wake(*_: object) -> None:
        with suppress(BlockingIOError):
            os.write(waker, b".")

    signal.signal(signal.SIGWINCH, wake)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        queue = stack.enter_context(open_queue(machine.state)) if args.approve else None
        stack.enter_context(observing([journal.folder], wake))
        stack.enter_context(_single_keys())
        stack.enter_context(output.console().screen())
        _Live(journal, queue).run(woken)
    return 0


class _Live:
    """Brings the journal, the keyboard and the waiting hooks together on the dashboard."""

    def __init__(self, journal: Journal, queue: ApprovalQueue | None) -> None:
        self._journal = journal
        self._queue = queue
        self._dashboard = Dashboard(output.console(), approving=queue is not None)
        self._keyboard = sys.stdin.fileno()
        self._deaf_until = 0.0

    def run(self, woken: int) -> None:
        """`woken` becomes readable when the journal has grown, or the window has changed its size."""
        self._read_past()
        while True:
            self._read_news()
            self._draw()
            sockets = self._queue.sockets if self._queue else []
            ready, _, _ = select.select([self._keyboard, woken, *sockets], [], [], 1)
            if woken in ready:
                os.read(woken, 1 << 16)
            if self._keyboard in ready:
                key = os.read(self._keyboard, 1024)  # pasted text is longer than any key
                if key in _QUIT:
                    return
                self._press(key)
            if self._queue:
                self._queue.attend(ready)

    def _read_past(self) -> None:
        since = timestamp(time.time() - RECENT)
        self._journal.skip_days_before(since)
        for record in self._journal.read(since):
            self._dashboard.add(record)

    def _read_news(self) -> None:
        for record in self._journal.news():
            self._dashboard.add(record)
            if self._queue:
                self._queue.notice(record)

    def _draw(self) -> None:
        former_card = self._dashboard.card
        self._dashboard.draw(self._queue.pending if self._queue else [])
        if self._dashboard.card is not former_card:
            termios.tcflush(self._keyboard, termios.TCIFLUSH)  # what was typed before a card appeared is no answer
            if former_card:
                self._deaf_until = time.monotonic() + SETTLE

    def _press(self, key: bytes) -> None:
        card = self._dashboard.card
        if not self._queue or not card or key not in (b"y", b"n", b"s"):
            self._dashboard.press(key)
            return
        can_answer = not self._dashboard.hidden and time.monotonic() >= self._deaf_until
        if key == b"s":
            self._queue.answer(card.pending, allow=None)
        elif key == b"n" and can_answer:
            self._queue.answer(card.pending, allow=False)
        elif key == b"y" and can_answer and card.read_to_end:
            self._queue.answer(card.pending, allow=True)


@contextmanager
def _single_keys() -> Generator[None]:
    saved = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, saved)
