"""Groups records into turns, and puts file changes under the tool calls that were running at the time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from ...agents.tools import SUMMARY
from ...common.folders import is_within
from ...common.values import as_object, as_text, dig
from ..record import FILE_CHANGE, PERMISSION_ANSWER, Record, moment_of, timestamp
from ..scrub import is_masked

if TYPE_CHECKING:
    from ..record import Ending

LAG = 0.5  # seconds by which a file event may trail the call that caused it
ABANDONED = 600  # seconds after which a call whose end was never reported explains no change
MAX_OVERLAP = 200  # calls that may have begun since the one that is looked for

Outcome = Literal["ok", "failed", "denied", "stopped"]
BreakOff = Literal["failed", "interrupted"]  # how a turn ends that has no closing message

_OUTCOMES: dict[str, Outcome] = {"PostToolUse": "ok", "PostToolUseFailure": "failed", "PermissionDenied": "denied"}
_BREAK_OFFS: dict[str, BreakOff] = {"StopFailure": "failed", "Interrupt": "interrupted"}
_PROOFS_OF_A_TURN = ("PreToolUse", "Stop", *_BREAK_OFFS)
_ENDS_OF_A_TURN = ("Stop", "SessionEnd", *_BREAK_OFFS)


class RecordedCall:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.end = ""
        self.outcome: Outcome | None = "stopped" if record.refused else None
        self.changes: list[Record] = []

    @property
    def summary(self) -> str:
        fields = as_object(self.record.input)
        return next((text for key in SUMMARY if (text := as_text(fields.get(key)))), "")

    @property
    def intents(self) -> list[tuple[str, str]]:
        return [(as_text(dig(intent, "access")), as_text(dig(intent, "path"))) for intent in self.record.intents]

    def names(self, path: str) -> bool:
        return any(is_within(named, path) for _, named in self.intents)

    def touches(self, path: str) -> bool:
        return self.names(path) or any(is_within(change.path, path) for change in self.changes)


class Turn:
    def __init__(self, record: Record, prompt: str = "") -> None:
        self.agent = record.agent
        self.session = record.session
        self.project = record.project
        self.time = record.time
        self.prompt = prompt
        self.answer = ""
        self.ending: Ending | BreakOff | Literal[""] = ""
        self.is_masked = is_masked(record)  # its prompt and its answer
        self.calls: list[RecordedCall] = []
        self._running: list[RecordedCall] = []

    def begin_call(self, record: Record) -> None:
        call = RecordedCall(record)
        self.calls.append(call)
        if not record.call:  # without ids, an agent's calls are taken to follow each other
            self.end_all_calls(record.time)
        if not call.outcome:
            self._running = [*self._running[-MAX_OVERLAP:], call]

    def end_call(self, record: Record) -> None:
        for call in self._running:
            if call.record.call == record.call and call.record.tool == record.tool:
                call.end = record.time
                call.outcome = _OUTCOMES[record.event]
                self._running.remove(call)
                return

    def deny_latest_call(self) -> None:
        if self._running:
            self._running.pop().outcome = "denied"

    def forget_call(self, record: Record) -> None:
        self.calls = [call for call in self.calls if call.record is not record]
        self._running = [call for call in self._running if call.record is not record]

    def end_all_calls(self, time: str) -> None:
        for call in self._running:
            call.end = time
        self._running = []

    def end(self, record: Record) -> None:
        self.answer = record.text
        self.ending = _BREAK_OFFS.get(record.event, record.ending)
        self.is_masked = self.is_masked and is_masked(record)
        self.end_all_calls(record.time)


class Timeline:
    def __init__(self, records: Iterable[Record]) -> None:
        self.turns: list[Turn] = []
        self.other_changes: list[Record] = []  # those that no call explains
        self._open: dict[tuple[str, str], Turn] = {}
        changes: list[Record] = []
        for record in records:
            if record.event == FILE_CHANGE:
                changes.append(record)
            else:
                self._add(record)
        if changes:
            self._attribute(changes)

    def _add(self, record: Record) -> None:
        turn = self._turn_of(record)
        if turn is None:
            return
        if record.event == "PreToolUse":
            turn.begin_call(record)
        elif record.event in _OUTCOMES:
            turn.end_call(record)
        elif record.event == PERMISSION_ANSWER and record.detail == "deny":
            turn.deny_latest_call()  # a request has no call id
        elif record.event in _ENDS_OF_A_TURN:
            turn.end(record)
            del self._open[record.agent, record.session]

    def _turn_of(self, record: Record) -> Turn | None:
        turn = self._open.get((record.agent, record.session))
        if turn and record.replaces:
            turn.forget_call(record.replaces)
        if record.event == "UserPromptSubmit" and not record.subagent:
            if turn:
                turn.end_all_calls(record.time)
            return self._begin(Turn(record, prompt=record.text))
        if turn is None and record.event in _PROOFS_OF_A_TURN:
            return self._begin(Turn(record))
        return turn

    def _begin(self, turn: Turn) -> Turn:
        self.turns.append(turn)
        self._open[turn.agent, turn.session] = turn
        return turn

    def _attribute(self, changes: list[Record]) -> None:
        calls = [call for turn in self.turns for call in turn.calls if call.outcome not in ("stopped", "denied")]
        calls.sort(key=lambda call: call.record.time)
        starts = [call.record.time for call in calls]
        for change in changes:
            begun = bisect_right(starts, change.time)
            if call := _likeliest_cause(change, calls[max(0, begun - MAX_OVERLAP) : begun]):
                call.changes.append(change)
            else:
                self.other_changes.append(change)


def _likeliest_cause(change: Record, begun: list[RecordedCall]) -> RecordedCall | None:
    """Of the calls that were running, one in the same project, then one that named the file, then the latest."""
    running = _running_at(moment_of(change.time), begun)
    # A change inside the watched project is not laid at the door of an agent that works in another.
    if is_within(change.path, change.project):
        running = [call for call in running if _overlap(call.record.project, change.project) or call.names(change.path)]
    return max(
        reversed(running),
        key=lambda call: (call.names(change.path), not call.end or call.end >= change.time),
        default=None,
    )


def _running_at(moment: float, begun: list[RecordedCall]) -> list[RecordedCall]:
    earliest_end = timestamp(max(0, moment - LAG))
    earliest_start = timestamp(max(0, moment - ABANDONED))
    return [call for call in begun if call.end >= earliest_end or (not call.end and call.record.time >= earliest_start)]


def _overlap(folder: str, other: str) -> bool:
    return is_within(folder, other) or is_within(other, folder)
