"""Derives each agent session's state from its records. See docs/monitoring.md."""

from __future__ import annotations

from collections.abc import Iterable

from ...agents.protocol import IDLE_NOTIFICATION, REFUSAL_INTERRUPT, WAITING_NOTIFICATIONS
from ..record import Record

STATES = ("approval", "question", "waiting", "failed", "denied", "interrupted", "working", "done", "ended")
NEEDS_YOU = STATES[:6]
RECENT = 24 * 3600  # seconds for which a session is shown
SILENT = 10 * 60  # after which one that should be working is shown as silent


class Session:
    def __init__(self, record: Record) -> None:
        self.id, self.agent, self.project = record.session, record.agent, record.project
        self.state, self.since, self.last_heard = "waiting", record.time, record.time
        self.turn: str = ""  # how the last turn ended; empty while one runs
        self.turns_ended = 0
        self.tools: list[tuple[str, str]] = []  # in flight: call id and name
        self._main = "waiting"  # the state of the main agent alone
        self._subagents: dict[str, bool] = {}  # and whether each began in this turn
        self._asker = ""  # the subagent whose request is open
        self._background = 0
        self._ending: str = ""  # of a turn whose subagents or tasks still run

    @property
    def tool(self) -> str:
        return self.tools[-1][1] if self.tools else ""

    @property
    def has_helpers(self) -> bool:
        return bool(self._subagents or self._background)

    @property
    def in_turn(self) -> bool:
        return not self.turn and self.state not in ("waiting", "ended")

    def update(self, record: Record) -> None:
        self.last_heard, self.project = record.time, record.project or self.project
        self._follow_tools(record)
        self._follow_helpers(record)
        resumed = record.event == "SessionStart" and self._main == "ended"
        if resumed or (record.event in ("UserPromptSubmit", "PreToolUse") and not record.subagent):
            self.turn = self._ending = ""
        if record.event == "PermissionRequest" or record.stopped:
            self._asker = record.subagent
        if ending := _ending(record):
            self._ending = ending
            self._main = "ended" if self._main == "ended" else ending  # an agent that exits reports the two at once
        else:
            self._main = self._state_after(record) or self._main
        if record.event == "SessionEnd" and not (self.turn or self._ending):
            self._ending = "ended"  # in the middle of a turn
        busy = self.has_helpers and self._ending != "question"  # that needs you now
        if self._ending and not busy:
            self.turn, self._ending, self.tools = self._ending, "", []
            self._main = "ended" if self._main == "ended" else self.turn
            self.turns_ended += 1
        state = "working" if busy and self._main == self._ending else self._main
        if state != self.state:
            self.state, self.since = state, record.time

    def _state_after(self, record: Record) -> str:
        match record.event:
            case "SessionEnd":
                return "ended"
            case "SessionStart" if self._main == "ended":
                return "waiting"
            case "PreToolUse" | "PermissionRequest" if record.asks_user:
                return "question"
            case "PreToolUse" if record.stopped:
                return "approval" if record.detail == "ask" else "denied"
            case "PermissionRequest":
                return "approval"
            case "PermissionDenied":
                return "denied"
            case "PermissionAnswer":
                return "working" if record.detail == "allow" else "denied"
            case "Notification" if record.detail == IDLE_NOTIFICATION:
                return "" if self.turn or self._ending or self._main == "question" else "waiting"
            case "Notification" if self._main != "question" and not self.turn:
                return WAITING_NOTIFICATIONS.get(record.detail, "")
            case _ if self._main == "approval" and record.subagent not in ("", self._asker):
                return ""  # others work on while one waits
            case "UserPromptSubmit" | "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "SubagentStart":
                return "" if self.turn else "working"
            case _:
                return ""

    def _follow_tools(self, record: Record) -> None:
        call = (record.call, record.tool)
        if record.replaces and call in self.tools:
            self.tools.remove(call)
        if record.event == "PreToolUse" and not (record.stopped and record.detail != "ask"):
            self.tools = [*self.tools[-20:], call]
        elif record.event in ("PostToolUse", "PostToolUseFailure", "PermissionDenied") and call in self.tools:
            self.tools.remove(call)
        elif record.event == "PermissionAnswer" and record.detail == "deny":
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
            self._subagents, self._background = {}, 0


def _ending(record: Record) -> str:
    match record.event:
        case "Stop":
            return record.ending if record.ending in STATES else "done"
        case "StopFailure":
            return "failed"
        case "Interrupt":
            return "denied" if record.detail == REFUSAL_INTERRUPT else "interrupted"
        case _:
            return ""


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
        session = self._by_key.get(key) or self._by_key.setdefault(key, Session(record))
        session.update(record)
        return session

    def by_urgency(self, since: str = "") -> list[Session]:
        """Those that need the user first, and the latest of each kind first."""
        self._by_key = {key: session for key, session in self._by_key.items() if session.last_heard >= since}
        latest = sorted(self._by_key.values(), key=lambda session: session.since, reverse=True)
        return sorted(latest, key=lambda session: STATES.index(session.state))
