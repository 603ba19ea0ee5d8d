"""Makes one event of the reports of several entries, as when the guard is wired in two scopes.

The writer leaves out a report that is the same as one before it. It cannot take a line back, so those that differ
(one entry stopped the call, the other only recorded it) are all in the journal, and are joined here.
"""

from __future__ import annotations

from collections import deque

from .record import Record, moment_of, split_key
from .writer import ECHO_WINDOW

MAX_SESSIONS = 50
RECENT = 200  # records of a session among which an earlier report is looked for
# Seconds. Equal reports are both written only if the writer could not see the first: without the lock, or over
# midnight. Further apart, the second may be a new event whose other report the writer has left out.
RACE = 5


class _Reports:
    """Those of one session."""

    def __init__(self, entry: str) -> None:
        self.only_entry = entry  # empty once there are several
        self.recent: deque[Record] = deque(maxlen=RECENT)


class Echoes:
    def __init__(self) -> None:
        self._sessions: dict[str, _Reports] = {}

    def is_news(self, record: Record) -> bool:
        """False for an echo. One that stopped a call which an earlier report let through `replaces` that report."""
        _, entry = split_key(record.key)
        reports = self._sessions.get(record.session) or self._begin(record.session, entry)
        if entry == reports.only_entry:
            reports.recent.append(record)
            return True
        reports.only_entry = ""
        return _join(record, reports.recent)

    def _begin(self, session: str, entry: str) -> _Reports:
        if len(self._sessions) >= MAX_SESSIONS:  # so that memory does not grow with the journal
            stalest = min(self._sessions, key=lambda name: self._sessions[name].recent[-1].time)
            del self._sessions[stalest]
        return self._sessions.setdefault(session, _Reports(entry))


def _join(record: Record, recent: deque[Record]) -> bool:
    earlier = next((other for other in reversed(recent) if _is_echo(record, other)), None)
    if earlier is None:
        recent.append(record)
        return True
    earlier.echoes = (*earlier.echoes, record.key)
    if _strength(record) <= _strength(earlier):
        return False
    record.replaces = earlier
    record.echoes = (*earlier.echoes, earlier.key)
    recent[recent.index(earlier)] = record
    return True


def _is_echo(record: Record, earlier: Record) -> bool:
    if record.call != earlier.call or record.event != earlier.event or not _is_same_event(record, earlier):
        return False
    event, entry = split_key(record.key)
    keys = (earlier.key, *earlier.echoes)
    if any(key.endswith(entry) for key in keys):  # an entry reports an event once, so this is another
        return False
    window = RACE if any(key.startswith(event) for key in keys) else ECHO_WINDOW
    return abs(moment_of(record.time) - moment_of(earlier.time)) <= window


def _is_same_event(one: Record, other: Record) -> bool:
    if not one.verdict and one.detail != other.detail:  # of a call that was judged, it says how it was stopped
        return False
    return all(getattr(one, name) == getattr(other, name) for name in ("input", "text", "tool", "subagent", "agent"))


def _strength(record: Record) -> int:
    if record.refused:
        return 2
    if record.stopped:
        return 1
    return 0
