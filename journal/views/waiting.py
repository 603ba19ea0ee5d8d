"""Decides when `wait` is over. It goes by the order of the records, never by their times. See docs/monitoring.md."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ... import agents
from ..record import Record, moment_of
from .sessions import SILENT, STATES, Session, Sessions, State

LONG_CALL = 2 * 3600  # seconds for which an open call, request or background task explains a session's silence
STRAGGLERS = 1  # seconds by which the news of how a turn ended may trail the session's end


class Outcome(NamedTuple):
    state: State
    wanted: bool


class Waiter:
    """Give it the past with `begin`, then each new record with `add`, and ask for the `outcome` after each batch."""

    def __init__(self, states: Collection[State], fits: Callable[[Session], bool], named: bool = False) -> None:
        self._states = states
        self._fits = fits
        self._named = named  # whether the user has asked for a session by its id
        self._sessions = Sessions()
        self._awaited: set[Session] = set()
        self._silent: set[Session] = set()  # in a turn at the start, but probably killed
        self._reached: State | None = None  # a wanted state that is no turn's end
        self._cut_short_at: float | None = None

    @property
    def working(self) -> list[Session]:
        return sorted((session for session in self._awaited if session.in_turn), key=lambda session: session.id)

    def begin(self, past: Iterable[Record], now: float) -> None:
        for record in past:
            self._sessions.update(record)
        fitting = [session for session in self._sessions.by_urgency() if self._fits(session)]
        in_turn = {session for session in fitting if session.in_turn}
        if not self._named:
            self._silent = {session for session in in_turn if _is_silent(session, now)}
        self._awaited = in_turn - self._silent
        if self._named and not in_turn:  # its turn may be over already. Of any other session, the next is meant.
            self._awaited = {session for session in fitting if session.turn or session.state in self._states}
        for session in fitting:
            self._note_if_wanted(session)

    def add(self, record: Record) -> None:
        known = self._sessions.get(record)
        former_state = known.state if known else None
        former_turns = known.turns_ended if known else 0
        session = self._sessions.update(record)
        if session is None:
            return
        if session in self._silent:  # it was not killed after all
            self._silent.remove(session)
            if session.in_turn or record.event != "SessionEnd":
                self._awaited.add(session)
        arrived = session.state != former_state and session.state in self._states
        if not self._awaited and self._fits(session) and (session.turns_ended > former_turns or arrived):
            self._awaited.add(session)
        self._note_if_wanted(session)

    def outcome(self, now: float, elapsed: float) -> Outcome | None:
        """`now` is the clock's time, and `elapsed` any count of seconds that never steps back."""
        if self._reached:
            return Outcome(self._reached, wanted=True)
        over = [session for session in self._awaited if not session.in_turn]
        if not over or self._awaits_stragglers(over, elapsed):
            return None
        endings: list[State] = [self._ending_of(session) for session in over]
        endings.sort(key=STATES.index)
        wanted: list[State] = [ending for ending in endings if not self._states or ending in self._states]
        unwanted: list[State] = [ending for ending in endings if ending not in wanted]
        # `done` is a claim about every session. Trouble in one is trouble enough.
        if unwanted and ("done" in self._states or "ended" in self._states):
            return Outcome(unwanted[0], wanted=False)
        if any(_may_still_work(session, now) for session in self.working):
            return None
        if wanted:
            return Outcome(wanted[0], wanted=True)
        return Outcome(unwanted[0], wanted=False)

    def _note_if_wanted(self, session: Session) -> None:
        if not self._reached and session in self._awaited and session.in_turn and session.state in self._states:
            self._reached = session.state

    def _ending_of(self, session: Session) -> State:
        if session.state in self._states and session.turn not in self._states:
            return session.state
        return session.turn or session.state

    def _awaits_stragglers(self, over: list[Session], elapsed: float) -> bool:
        if not any(session.turn == "ended" for session in over):
            self._cut_short_at = None
            return False
        if self._cut_short_at is None:
            self._cut_short_at = elapsed
        return elapsed - self._cut_short_at < STRAGGLERS


def _is_silent(session: Session, now: float) -> bool:
    is_in_call = _reports_end(session) and (session.tools or session.has_helpers or session.state == "approval")
    return now - moment_of(session.last_heard) >= (LONG_CALL if is_in_call else SILENT)


def _reports_end(session: Session) -> bool:
    return session.agent not in agents.NAMES or "Stop" in agents.get(session.agent).protocol.events


def _may_still_work(session: Session, now: float) -> bool:
    """Silence ends the turn only of an agent that has no event for that."""
    return _reports_end(session) or not _is_silent(session, now)
