"""Makes one event of the reports of several entries, as when the guard is wired in two scopes.

The writer leaves out a report that is the same as one before it. It cannot take a line back, so those that differ
(one entry stopped the call, the other only recorded it) are all in the journal, and are joined here.
"""

from __future__ import annotations

from collections import deque

from .record import Record, moment_of
from .writer import ECHO_WINDOW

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
        entry = record.key[9:]
        reports = self._sessions.get(record.session) or self._begin(record.session, entry)
        earlier = None
        if entry != reports.only_entry:
            reports.only_entry = ""
            earlier = next((other for other in reversed(reports.recent) if _is_echo(record, other)), None)
        if earlier is None:
            reports.recent.append(record)
            return True
        earlier.echoes = (*earlier.echoes, record.key)
        if _strength(record) <= _strength(earlier):
            return False
        record.replaces, record.echoes = earlier, (*earlier.echoes, earlier.key)
        reports.recent[reports.recent.index(earlier)] = record
        return True

    def _begin(self, session: str, entry: str) -> _Reports:
        if len(self._sessions) >= 50:  # so that memory does not grow with the journal
            self._sessions = dict(list(self._sessions.items())[25:])
        return self._sessions.setdefault(session, _Reports(entry))


def _is_echo(record: Record, earlier: Record) -> bool:
    if record.call != earlier.call or record.event != earlier.event or not _is_same_event(record, earlier):
        return False
    digest, _, entry = record.key.partition("-")
    keys = (earlier.key, *earlier.echoes)
    if any(key.endswith(entry) for key in keys):  # an entry reports an event once, so this is another
        return False
    window = RACE if any(key.startswith(digest) for key in keys) else ECHO_WINDOW
    return abs(moment_of(record.time) - moment_of(earlier.time)) <= window


def _is_same_event(one: Record, other: Record) -> bool:
    if not one.verdict and one.detail != other.detail:  # of a call that was judged, it says how it was stopped
        return False
    return all(getattr(one, name) == getattr(other, name) for name in ("input", "text", "tool", "subagent", "agent"))


def _strength(record: Record) -> int:
    if not record.stopped:
        return 0
    return 1 if record.detail == "ask" else 2
