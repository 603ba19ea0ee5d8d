"""Derives each agent session's state from its records. See docs/monitoring.md."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, get_args

from ...agents.messages import IDLE_NOTIFICATION, REFUSAL_INTERRUPT, WAITING_NOTIFICATIONS
from ..record import PERMISSION_ANSWER, Record, moment_of

NeedsYou = Literal["approval", "question", "waiting", "failed", "denied", "interrupted"]
State = Literal[NeedsYou, "working", "done", "ended"]

STATES: tuple[State, ...] = get_args(State)  # the most urgent first
NEEDS_YOU: tuple[State, ...] = get_args(NeedsYou)
RECENT = 24 * 3600  # seconds for which a session is shown
SILENT = 10 * 60  # after which one that should be working is shown as silent
MAX_TOOLS = 20  # calls whose end is still looked for when another begins

_SIGNS_OF_WORK = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart")
_ENDS_OF_A_TURN = ("Stop", "StopFailure", "Interrupt")


class Session:
    def __init__(self, record: Record) -> None:
        self.id = record.session
        self.agent = record.agent
        self.project = record.project
        self.state: State = "waiting"
        self.since = record.time  # when it came into that state
        self.last_heard = record.time
        self.turn: State | None = None  # how the last turn ended, unless another runs
        self.turns_ended = 0
        self.tools: list[tuple[str, str]] = []  # in flight: call id and name
        self._main: State = "waiting"  # the state of the main agent alone
        self._subagents: dict[str, bool] = {}  # and whether each began in this turn
        self._asker = ""  # the subagent whose request is open
        self._background = 0
        self._ending: State | None = None  # of a turn whose subagents or tasks still run

    @property
    def tool(self) -> str:
        return self.tools[-1][1] if self.tools else ""

    @property
    def has_helpers(self) -> bool:
        """Subagents or background tasks."""
        return bool(self._subagents or self._background)

    @property
    def in_turn(self) -> bool:
        return not self.turn and self.state not in ("waiting", "ended")

    def silence(self, now: float) -> float:
        """For how long a session that should be working has not been heard from, if that is long."""
        seconds = now - moment_of(self.last_heard)
        return seconds if self.state == "working" and seconds >= SILENT else 0

    def update(self, record: Record) -> None:
        self.last_heard = record.time
        self.project = record.project or self.project
        self._follow_tools(record)
        self._follow_helpers(record)
        self._follow_main_agent(record)
        state = self._main
        if self._ending:
            state = self._end_turn_if_idle(self._ending)
        if state != self.state:
            self.state = state
            self.since = record.time

    def _follow_main_agent(self, record: Record) -> None:
        resumed = record.event == "SessionStart" and self._main == "ended"
        if resumed or (record.event in ("UserPromptSubmit", "PreToolUse") and not record.subagent):
            self.turn = None
            self._ending = None
        if record.event == "PermissionRequest" or record.stopped:
            self._asker = record.subagent
        if record.event in _ENDS_OF_A_TURN:
            self._ending = _ending_of(record)
            self._rest_in(self._ending)
        elif record.event == "SessionEnd":
            self._main = "ended"
            if not self.turn and not self._ending:
                self._ending = "ended"  # in the middle of a turn
        elif resumed:
            self._main = "waiting"
        else:
            self._main = self._state_after(record) or self._main

    def _end_turn_if_idle(self, ending: State) -> State:
        """Returns the session's state."""
        if self.has_helpers and ending != "question":  # that needs you now
            return "working" if self._main == ending else self._main
        self.turn = ending
        self.turns_ended += 1
        self.tools = []
        self._ending = None
        self._rest_in(ending)
        return self._main

    def _rest_in(self, ending: State) -> None:
        if self._main != "ended":  # an agent that exits reports the end of its turn and of its session at once
            self._main = ending

    def _state_after(self, record: Record) -> State | None:
        """That of the main agent after an event within a turn, if the event changes it."""
        if record.event == "Notification":
            return self._state_after_notification(record.detail)
        if state := _state_of_permission(record):
            return state
        if self._main == "approval" and record.subagent not in ("", self._asker):
            return None  # others work on while one waits
        if record.event in _SIGNS_OF_WORK and not self.turn:
            return "working"
        return None

    def _state_after_notification(self, kind: str) -> State | None:
        if self.turn or self._main == "question":
            return None
        if kind == IDLE_NOTIFICATION:
            return None if self._ending else "waiting"
        state = WAITING_NOTIFICATIONS.get(kind)
        return state if state in STATES else None

    def _follow_tools(self, record: Record) -> None:
        call = (record.call, record.tool)
        if record.replaces and call in self.tools:
            self.tools.remove(call)
        if record.event == "PreToolUse" and not record.refused:
            self.tools = [*self.tools[-MAX_TOOLS:], call]
        elif record.event in ("PostToolUse", "PostToolUseFailure", "PermissionDenied") and call in self.tools:
            self.tools.remove(call)
        elif record.event == PERMISSION_ANSWER and record.detail == "deny":
            self.tools = self.tools[:-1]  # a request has no call id
        elif record.event in ("UserPromptSubmit", "Stop") and not record.subagent:
            self.tools = []

    def _follow_helpers(self, record: Record) -> None:
        if record.event == "SubagentStart":
            self._subagents[record.subagent] = True
        elif record.event == "UserPromptSubmit" and not record.subagent:
            self._subagents = dict.fromkeys(self._subagents, False)
        elif record.event == "SubagentStop" and record.subagent in self._subagents:
            del self._subagents[record.subagent]
            self._background = max(0, self._background - 1)
        elif record.event == "Stop":
            # One from an earlier turn that the agent no longer lists was interrupted, which no event tells.
            self._subagents = {name: new for name, new in self._subagents.items() if new or record.background}
            self._background = record.background
        elif record.event in ("Interrupt", "StopFailure", "SessionEnd"):
            self._subagents = {}
            self._background = 0


def _state_of_permission(record: Record) -> State | None:
    """If the event is about whether a tool may be used, or is the use of one that asks a question."""
    match record.event:
        case "PreToolUse" | "PermissionRequest" if record.asks_user:
            return "question"
        case "PreToolUse" if record.stopped:
            return "denied" if record.refused else "approval"
        case "PermissionRequest":
            return "approval"
        case "PermissionDenied":
            return "denied"
        case "PermissionAnswer":
            return "working" if record.detail == "allow" else "denied"
        case _:
            return None


def _ending_of(record: Record) -> State:
    if record.event == "StopFailure":
        return "failed"
    if record.event == "Interrupt":
        return "denied" if record.detail == REFUSAL_INTERRUPT else "interrupted"
    return record.ending if record.ending in STATES else "done"


class Sessions:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._by_key: dict[tuple[str, str], Session] = {}
        for record in records:
            self.update(record)

    def get(self, record: Record) -> Session | None:
        return self._by_key.get((record.agent, record.session))

    def update(self, record: Record) -> Session | None:
        if not (record.agent and record.session):
            return None
        key = record.agent, record.session
        session = self._by_key.get(key)
        if session is None:
            session = self._by_key[key] = Session(record)
        session.update(record)
        return session

    def forget_before(self, since: str) -> None:
        self._by_key = {key: session for key, session in self._by_key.items() if session.last_heard >= since}

    def by_urgency(self) -> list[Session]:
        """Those that need the user first, and the latest of each kind first."""
        latest = sorted(self._by_key.values(), key=lambda session: session.since, reverse=True)
        return sorted(latest, key=lambda session: STATES.index(session.state))
