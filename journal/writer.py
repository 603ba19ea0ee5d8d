"""Appends records to the journal: one JSON line each, in a file for each UTC day. See docs/guard.md."""

from __future__ import annotations

import os
import stat

from ..common.files import names_in, take_lock
from ..common.state import journal_folder, make_state_folder
from ..common.values import Object
from .record import TIME_LENGTH, day_of, encode, split_key, text_needle, timestamp

__all__ = ["DAY", "ECHO_WINDOW", "SUFFIX", "append", "days_in", "file_of", "prune", "timestamp"]

SUFFIX = ".jsonl"
DAY = 86400

# Seconds within which a second entry's report of one event is recognised. Some agents run hooks one after another.
ECHO_WINDOW = 90
_TAIL = 1 << 16  # bytes at the end of the day in which it is looked for


def append(state: str, fields: Object, moment: float) -> bool:
    """Returns whether the record began a new day. Its fields must already be redacted."""
    folder = journal_folder(state)
    make_state_folder(state, folder)
    line = encode(fields, moment)
    # Without O_NONBLOCK, a pipe in the file's place would hold the agent up.
    file = os.open(_current_file(folder, moment), os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
    try:
        take_lock(file, 0.1)  # it only serves to recognise echoes, which is not worth a longer wait
        status = os.fstat(file)
        if status.st_mode & 0o077 and stat.S_ISREG(status.st_mode) and status.st_uid == os.geteuid():
            _make_private(file)  # it was copied or restored with a wider mode
        tail = os.pread(file, _TAIL, max(0, status.st_size - _TAIL))
        if tail and not tail.endswith(b"\n"):  # a full disk has cut the last line short
            line = b"\n" + line
        if not _is_echo(fields.get("key", ""), tail, moment):
            os.write(file, line)  # in one write, so that parallel hooks cannot tear a line
    finally:
        os.close(file)
    return status.st_size == 0


def _current_file(folder: str, moment: float) -> str:
    """Readers go by the order of the lines, so a clock that is set back over midnight must not reopen a day."""
    tomorrow = file_of(folder, day_of(timestamp(moment + DAY)))
    if os.path.isfile(tomorrow):
        return tomorrow
    return file_of(folder, day_of(timestamp(moment)))


def _make_private(file: int) -> None:
    try:
        os.fchmod(file, 0o600)
    except OSError:  # some file systems have no modes
        pass


def _is_echo(key: str, tail: bytes, moment: float) -> bool:
    """Whether another entry has just recorded the very same: in another scope, or in a borrowed file."""
    event, entry = split_key(key)
    before, found, after = tail.rpartition(text_needle("key", f"{event}-"))
    if not event or not found or after.startswith(entry.encode()):
        return False
    recorded_at = before.rpartition(text_needle("time"))[2][:TIME_LENGTH]
    return recorded_at.decode(errors="replace") >= timestamp(moment - ECHO_WINDOW)


def prune(state: str, keep_days: int, moment: float) -> None:
    folder = journal_folder(state)
    oldest = day_of(timestamp(max(0, moment - keep_days * DAY)))
    for day in days_in(folder):
        if day < oldest:
            os.unlink(file_of(folder, day))


def file_of(folder: str, day: str) -> str:
    return f"{folder}/{day}{SUFFIX}"


def days_in(folder: str) -> list[str]:
    days: list[str] = []
    for name in names_in(folder):
        day = day_of(name)
        if name == day + SUFFIX and day.replace("-", "").isdigit():
            days.append(day)
    return days
