"""The guard as a process of its own, for one request. All that is decided is decided in `handle`.

If it crashes or overruns its deadline it exits with 1, and the stub answers in its place.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..journal.record import Mode

DEADLINE = 2.5  # seconds
DETACHED_DEADLINE = 120  # seconds


def main(mode: Mode, wired_in: str, event: str) -> None:
    gc.disable()  # this process ends in a moment, and collecting while the modules load takes a millisecond
    from .handle import MAX_PAYLOAD, Request, handle

    # Unlike a signal handler, this also ends a hang in native code.
    faulthandler.dump_traceback_later(DEADLINE, exit=True)
    began = time.time() - time.process_time()  # the interpreter's start is part of the latency
    request = Request(
        mode=mode,
        wired_in=wired_in,
        event=event,
        payload=sys.stdin.buffer.read(MAX_PAYLOAD + 1),
        env=dict(os.environ),
        folder=_working_folder(),
        entry=sys.argv[0],  # each scope has its own copy of the script
        began=began,
    )
    response = handle(request, _run_detached)
    _send(response.reply)
    faulthandler.cancel_dump_traceback_later()  # the verdict stands, whatever happens to the journal
    while response.follow_up:
        response = response.follow_up()
        _send(response.reply)
    os._exit(0)  # everything is written, and an orderly shutdown would add a tenth to the time


def _working_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # it was deleted, which does no harm as long as the payload names a folder
        return "."


def _send(reply: bytes) -> None:
    if reply:
        sys.stdout.buffer.write(reply)
        sys.stdout.buffer.flush()


def _run_detached(work: Callable[[], None]) -> None:
    """Waits for a child that does the work, and that carries on if the deadline ends this process."""
    try:
        if child := os.fork():
            os.waitpid(child, 0)
            return
    except OSError:
        return
    try:
        _detach()
        work()
    finally:
        os._exit(0)


def _detach() -> None:
    """An agent waits until its hook's pipes are closed, and may end the hook's whole group."""
    import signal

    gc.enable()
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    os.closerange(3, 1024)
    signal.alarm(DETACHED_DEADLINE)
