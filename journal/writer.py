"""Appends records to the journal: one JSON line each, in a file for each UTC day. See docs/guard.md."""

from __future__ import annotations

import os
import stat
import time

from ..common.files import names_in, take_lock
from ..common.quickjson import dumps
from ..common.state import journal_folder, make_state_folder
from ..common.values import Object

VERSION = 1
SUFFIX = ".jsonl"
DAY = 86400

# Seconds within which a second entry's report of one event is recognised. Some agents run hooks one after another.
ECHO_WINDOW = 90
_TAIL = 1 << 16


def timestamp(moment: float) -> str:
    """These sort as text, so readers never have to parse one to compare it."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) + f".{int(moment % 1 * 1000):03d}Z"


def append(state: str, record: Object, moment: float) -> bool:
    """Returns whether the record began a new day. Everything in it must already be redacted."""
    folder, stamp = journal_folder(state), timestamp(moment)
    make_state_folder(state, folder)
    line = dumps({"v": VERSION, "time": stamp} | {key: value for key, value in record.items() if value}) + b"\n"
    # Readers go by the order of the lines, so a clock that is set back over midnight must not reopen a day.
    path = f"{folder}/{timestamp(moment + DAY)[:10]}{SUFFIX}"
    if not os.path.isfile(path):
        path = f"{folder}/{stamp[:10]}{SUFFIX}"
    # Without O_NONBLOCK, a pipe in the file's place would hold the agent up.
    file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
    try:
        take_lock(file, 0.1)  # it only serves to recognise echoes, which is not worth a longer wait
        status = os.fstat(file)
        size = status.st_size
        if status.st_mode & 0o077 and stat.S_ISREG(status.st_mode) and status.st_uid == os.geteuid():
            _make_private(file)  # it was copied or restored with a wider mode
        tail = os.pread(file, _TAIL, max(0, size - _TAIL))
        if not _is_echo(record, tail, moment):
            # One write, so parallel hooks cannot tear a line. One that a full disk cut short is closed first.
            os.write(file, line if tail[-1:] in b"\n" else b"\n" + line)
    finally:
        os.close(file)
    return size == 0


def _make_private(file: int) -> None:
    try:
        os.fchmod(file, 0o600)
    except OSError:  # some file systems have no modes
        pass


def _is_echo(record: Object, tail: bytes, moment: float) -> bool:
    """Whether another entry has just recorded the very same: in another scope, or in a borrowed file."""
    digest, _, entry = record.get("key", "").partition("-")
    before, found, after = tail.rpartition(f'"key":"{digest}-'.encode())
    if not digest or not found or after.startswith(entry.encode()):
        return False
    return before.rpartition(b'"time":"')[2][:24].decode(errors="replace") >= timestamp(moment - ECHO_WINDOW)


def prune(state: str, days: int, moment: float) -> None:
    folder, oldest = journal_folder(state), timestamp(max(0, moment - days * DAY))[:10]
    for name in day_files(folder):
        if name[:10] < oldest:
            os.unlink(f"{folder}/{name}")


def day_files(folder: str) -> list[str]:
    return [name for name in names_in(folder) if name[10:] == SUFFIX and name[:10].replace("-", "").isdigit()]
