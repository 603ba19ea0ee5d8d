"""One line of the journal, as the views see it."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from ..common.values import Object


class Record:
    """A field that the line lacks reads as empty."""

    time = event = agent = session = project = cwd = mode = tool = call = verdict = rule = reason = ""
    subagent = detail = text = ending = path = key = ""
    ms = background = masking = 0
    stopped = asks_user = False
    input: Any = None
    intents: list[Any] = []

    # Not stored, but worked out in echoes.py:
    replaces: Record | None = None  # the report of the same call that was read before, and no longer counts
    echoes: tuple[str, ...] = ()  # the keys of the event's other reports

    def __init__(self, fields: Object) -> None:
        self.__dict__ = fields


def moment_of(timestamp: str) -> float:
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return 0
