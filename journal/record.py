"""One line of the journal: its fields, its bytes, and how an earlier version of it is read. See docs/guard.md."""

from __future__ import annotations

import time

from ..common.quickjson import dumps
from ..common.values import Object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal

    VerdictName = Literal["allow", "ask", "deny"]
    Mode = Literal["shadow", "enforce"]
    Ending = Literal["done", "waiting", "question"]

VERSION = 1
# For each earlier version whose fields differ, what turns them into those of the next. Old days are never rewritten,
# so the searches for bytes at the end of this module see them as they are.
MIGRATIONS: dict[int, Callable[[Object], Object]] = {}

VERDICTS: tuple[VerdictName, ...] = ("allow", "ask", "deny")
NO_ANSWER = "no-answer"  # the rule of a call that could not be checked
# The events that no agent sends.
FILE_CHANGE = "FileChange"
PERMISSION_ANSWER = "PermissionAnswer"


class Record:
    """The fields stand in a line in this order. One that is empty is left out, and reads as its default here."""

    time: str = ""
    agent: str = ""
    event: str = ""
    session: str = ""
    project: str = ""
    subagent: str = ""
    tool: str = ""
    call: str = ""  # the agent's id for a tool call
    asks_user: bool = False
    text: str = ""
    path: str = ""  # of a file that changed
    # By event: a notification's kind, an error, how a call was stopped, a person's answer, or how a file changed.
    detail: str = ""
    background: int = 0  # tasks that still run
    masking: int = 0  # the version of the rules that masked it
    ending: Ending | Literal[""] = ""
    cwd: str = ""
    input: Any = None
    intents: list[Any] = []
    verdict: VerdictName | Literal[""] = ""
    rule: str = ""
    reason: str = ""
    mode: Mode | Literal[""] = ""
    stopped: bool = False
    key: str = ""  # see `echo_key`
    ms: float = 0

    # Not stored, but worked out in echoes.py:
    replaces: Record | None = None  # the report of the same call that was read before, and no longer counts
    echoes: tuple[str, ...] = ()  # the keys of the event's other reports

    def __init__(self, fields: Object | None = None) -> None:
        if fields is not None:
            self.__dict__ = fields  # a view makes millions of these, so nothing is copied

    @property
    def fields(self) -> Object:
        """Those that have been set."""
        return self.__dict__

    @property
    def refused(self) -> bool:
        """Whether the guard stopped the call for good, and not just until the user says yes."""
        return self.stopped and self.detail != "ask"


_NOT_STORED = ("replaces", "echoes")
FIELDS = tuple(name for name in Record.__annotations__ if name not in _NOT_STORED)


def may_hold(name: str, kind: type) -> bool:
    """Whether a line is still readable with a value of that type under that name."""
    if name not in FIELDS:
        return name not in _NOT_STORED
    default = getattr(Record, name)
    if default is None or isinstance(default, bool):  # any value is true or false
        return True
    if isinstance(default, int):
        return kind in (int, float)
    return kind is type(default)


def encode(fields: Object, moment: float) -> bytes:
    line: Object = {"v": VERSION, "time": timestamp(moment)}
    for name in FIELDS:
        if fields.get(name):
            line[name] = fields[name]
    return dumps(line) + b"\n"


def timestamp(moment: float) -> str:
    """These sort as text, so readers never have to parse one to compare it."""
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) + f".{int(moment % 1 * 1000):03d}Z"


def moment_of(stamp: str) -> float:
    from datetime import datetime  # the hook only writes, and must not pay for it

    try:
        return datetime.fromisoformat(stamp).timestamp()
    except ValueError:
        return 0


def day_of(stamp: str) -> str:
    return stamp[:10]


def echo_key(record: Record, entry: bytes) -> str:
    """A checksum of the event, and one of the entry that reports it: an agent may run the guard from several files."""
    from zlib import crc32

    event = [record.fields[name] for name in FIELDS if name in record.fields and name != "mode"]
    return f"{crc32(dumps(event)):08x}-{crc32(entry):08x}"


def split_key(key: str) -> tuple[str, str]:
    """The event's part, and the entry's."""
    event, _, entry = key.partition("-")
    return event, entry


# Most lines are of no interest to a reader, and searching their bytes is many times faster than parsing them.
# These say what to search for. They rely on `encode`, and on `time` and `agent` being the first fields.

TIME_LENGTH = len("2027-01-31T12:00:00.000Z")


def field_needle(name: str) -> bytes:
    """What a line holds if it has that field."""
    return dumps(name)


def text_needle(name: str, start: str = "") -> bytes:
    """What a line holds if the text in that field starts like that."""
    return field_needle(name) + b":" + dumps(start).removesuffix(b'"')


def line_start(stamp: str = "") -> bytes:
    """How a line of this version begins. Those from that time on sort after it."""
    return b'{"v":%d,' % VERSION + text_needle("time", stamp)


def agent_needle(agent: str) -> bytes:
    """Starts with the last character of the time, since a tool's input may have an `agent` too."""
    return b'Z",' + text_needle("agent", agent) + b'"'
