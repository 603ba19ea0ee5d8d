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
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager, suppress

from ...common.errors import Refusal
from ...common.machine import Machine
from ...common.state import make_state_folder
from ...guard.approvals.queue import ApprovalQueue, open_queue
from ...journal.reader import Journal, Record
from ...journal.views.sessions import RECENT
from ...journal.watcher import observing
from ...journal.writer import timestamp
from ..ui import output
from ..ui.dashboard import Dashboard

SETTLE = 0.5  # seconds for which a card that took another's place ignores keys: they were meant for that one


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--approve", action="store_true", help="show permission requests, and answer them with a key")


def run(args: Namespace) -> int:
    if not output.on_terminal():
        raise Refusal("`live` needs a terminal", "`hookwright status --json` serves scripts")
    machine = Machine.detect()
    journal = Journal(machine.state)
    make_state_folder(machine.state, journal.folder)
    wake, waker = os.pipe()
    os.set_blocking(waker, False)

    def stir(*_: object) -> None:
        with suppress(BlockingIOError):
            os.write(waker, b".")

    signal.signal(signal.SIGWINCH, stir)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        queue = stack.enter_context(open_queue(machine.state)) if args.approve else None
        stack.enter_context(observing([journal.folder], stir))
        stack.enter_context(_single_keys())
        stack.enter_context(output.console().screen())
        _loop(Dashboard(output.console(), args.approve), journal, queue, wake)
    return 0


def _loop(dashboard: Dashboard, journal: Journal, queue: ApprovalQueue | None, wake: int) -> None:
    keyboard, deaf_until = sys.stdin.fileno(), 0.0
    since = timestamp(time.time() - RECENT)
    journal.skip_days_before(since)
    _take_in(journal.read(since), dashboard, None)
    while True:
        _take_in(journal.news(), dashboard, queue)
        cards, shown = queue.cards if queue else [], dashboard.card
        dashboard.draw(cards)
        if dashboard.card is not shown:
            termios.tcflush(keyboard, termios.TCIFLUSH)  # what was typed before a card appeared is no answer to it
            deaf_until = time.monotonic() + SETTLE if shown else deaf_until
        ready = select.select([keyboard, wake, *(queue.sockets if queue else ())], [], [], 1)[0]
        if wake in ready:
            os.read(wake, 1 << 16)
        key = os.read(keyboard, 1024) if keyboard in ready else None  # pasted text is longer than any key
        if key in (b"", b"q", b"\x04"):
            return
        if key:
            _press(key, dashboard, queue, deaf=time.monotonic() < deaf_until)
        if queue:
            queue.attend(ready)


def _take_in(records: Iterable[Record], dashboard: Dashboard, queue: ApprovalQueue | None) -> None:
    for record in records:
        dashboard.add(record)
        if queue:
            queue.notice(record)


def _press(key: bytes, dashboard: Dashboard, queue: ApprovalQueue | None, deaf: bool) -> None:
    if key in (b"y", b"n") and queue and dashboard.card and not deaf:
        if not dashboard.hidden and (key == b"n" or dashboard.read_to_end):
            queue.answer(dashboard.card, allow=key == b"y")
    elif key == b"s" and queue and dashboard.card:
        queue.answer(dashboard.card, allow=None)
    else:
        dashboard.press(key)


@contextmanager
def _single_keys() -> Generator[None]:
    saved = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, saved)
