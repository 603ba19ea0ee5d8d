"""Groups records into turns, and puts file changes under the tool calls that were running at the time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable

from ...common.folders import is_within
from ...common.values import as_object, as_text, dig
from ..record import Record, moment_of
from ..scrub import is_masked
from ..writer import timestamp

FILE_CHANGE = "FileChange"
LAG = 0.5  # seconds by which a file event may trail the call that caused it
MAX_OVERLAP = 200  # calls that may have begun since the one that is looked for

_OUTCOMES = {"PostToolUse": "ok", "PostToolUseFailure": "failed", "PermissionDenied": "denied"}
_ENDINGS = {"StopFailure": "failed", "Interrupt": "interrupted"}


class RecordedCall:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.end = ""
        self.outcome = "stopped" if record.stopped and record.detail != "ask" else ""
        self.changes: list[Record] = []

    @property
    def summary(self) -> str:
        fields = as_object(self.record.input)
        telling = ("command", "file_path", "path", "url", "pattern", "query", "description")
        return next((text for key in telling if (text := as_text(fields.get(key)))), "")

    @property
    def intents(self) -> list[tuple[str, str]]:
        return [(as_text(dig(intent, "access")), as_text(dig(intent, "path"))) for intent in self.record.intents]

    def names(self, path: str) -> bool:
        return any(is_within(named, path) for _, named in self.intents)

    def touches(self, path: str) -> bool:
        return self.names(path) or any(is_within(change.path, path) for change in self.changes)


class Turn:
    def __init__(self, record: Record) -> None:
        self.agent, self.session, self.project, self.time = record.agent, record.session, record.project, record.time
        self.prompt = self.answer = self.ending = ""
        self.is_masked = is_masked(record)  # its prompt and its answer
        self.calls: list[RecordedCall] = []
        self.running: list[RecordedCall] = []

    def forget(self, record: Record) -> None:
        self.calls = [call for call in self.calls if call.record is not record]
        self.running = [call for call in self.running if call.record is not record]

    def close(self, time: str) -> None:
        for call in self.running:
            call.end = time
        self.running = []


class Timeline:
    def __init__(self, records: Iterable[Record]) -> None:
        self.turns: list[Turn] = []
        self._open: dict[tuple[str, str], Turn] = {}
        changes: list[Record] = []
        for record in records:
            if record.event == FILE_CHANGE:
                changes.append(record)
            else:
                if record.replaces and (turn := self._open.get((record.agent, record.session))):
                    turn.forget(record.replaces)
                self._add(record)
        calls = (
            [call for turn in self.turns for call in turn.calls if call.outcome not in ("stopped", "denied")]
            if changes
            else []
        )
        calls.sort(key=lambda call: call.record.time)
        starts = [call.record.time for call in calls]
        self.other_changes: list[Record] = []
        for change in changes:
            position = bisect_right(starts, change.time)
            call = _running_at(change, calls[max(0, position - MAX_OVERLAP) : position])
            (call.changes if call else self.other_changes).append(change)

    def _add(self, record: Record) -> None:
        key, event = (record.agent, record.session), record.event
        turn = self._open.get(key)
        starts = event == "UserPromptSubmit" and not record.subagent
        if starts or (turn is None and event in ("PreToolUse", "Stop", *_ENDINGS)):
            if turn:
                turn.close(record.time)
            self.turns.append(turn := Turn(record))
            self._open[key], turn.prompt = turn, record.text if starts else ""
        if turn is None:
            return
        if event == "PreToolUse":
            turn.calls.append(call := RecordedCall(record))
            if not record.call:  # without ids, an agent's calls are taken to follow each other
                turn.close(record.time)
            turn.running = [*turn.running[-MAX_OVERLAP:], call] if not call.outcome else turn.running
        elif event in _OUTCOMES:
            if call := next(
                (c for c in turn.running if (c.record.call, c.record.tool) == (record.call, record.tool)), None
            ):
                call.end, call.outcome = record.time, _OUTCOMES[event]
                turn.running.remove(call)
        elif event == "PermissionAnswer" and record.detail == "deny" and turn.running:
            turn.running.pop().outcome = "denied"  # a request has no call id
        elif event in ("Stop", "SessionEnd", *_ENDINGS):
            turn.answer, turn.ending = record.text, _ENDINGS.get(event, record.ending)
            turn.is_masked &= is_masked(record)
            turn.close(record.time)
            del self._open[key]


def _running_at(change: Record, begun: list[RecordedCall]) -> RecordedCall | None:
    """Of several, one in the same project, then one that named the file, then the latest."""
    moment = moment_of(change.time)
    lagged, abandoned = timestamp(max(0, moment - LAG)), timestamp(max(0, moment - 600))
    running = [call for call in begun if (call.end >= lagged if call.end else call.record.time >= abandoned)]
    # A change inside the watched project is not laid at the door of an agent that works in another.
    if is_within(change.path, change.project):
        running = [c for c in running if _is_near(c.record.project, change.project) or c.names(change.path)]
    return max(
        reversed(running),
        key=lambda call: (call.names(change.path), not call.end or call.end >= change.time),
        default=None,
    )


def _is_near(one: str, other: str) -> bool:
    return is_within(one, other) or is_within(other, one)
