"""Reads the journal a line at a time, and only the days that are asked for."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..common.errors import Refusal
from ..common.quickjson import dumps, loads
from ..common.values import Object
from .writer import VERSION, day_files, folder_in

_TEXTS = (
    *("time", "event", "agent", "session", "project", "cwd", "mode", "tool", "call", "verdict", "rule", "reason"),
    *("subagent", "detail", "text", "ending", "path", "key"),
)
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_TEXTS, (str,)),
    **dict.fromkeys(("ms", "background"), (int, float)),
    "intents": (list,),
}
_PREFIX = b'{"v":%d,"time":"' % VERSION


class Record:
    """One line. A field that it lacks reads as empty."""

    time = event = agent = session = project = cwd = mode = tool = call = verdict = rule = reason = ""
    subagent = detail = text = ending = path = ""
    ms = background = 0
    stopped = asks_user = False
    input: Any = None
    intents: list[Any] = []

    def __init__(self, fields: Object) -> None:
        self.__dict__ = fields


def moment_of(timestamp: str) -> float:
    from datetime import datetime

    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return 0


class Journal:
    def __init__(self, state: object) -> None:
        self.folder = folder_in(state)
        self.bad_lines = 0
        self._offsets: dict[str, int] = {}

    def files(self, since: str = "") -> list[str]:
        paths = (f"{self.folder}/{name}" for name in day_files(self.folder) if name[:10] >= since[:10])
        return [path for path in paths if os.path.isfile(path)]

    def size(self, since: str = "") -> int:
        return sum(map(os.path.getsize, self.files(since)))

    def read(
        self, since: str = "", progress: Callable[[int], None] | None = None, only: bytes = b""
    ) -> Iterator[Record]:
        """The records from that time on which this reader has not yielded before, so it can also follow.

        With `only`, lines without those bytes are skipped unparsed.
        """
        earliest = _PREFIX + since.encode()
        for path in self.files(since):
            with open(path, "rb") as file:
                done = self._offsets.get(path, 0)
                file.seek(done if done <= os.fstat(file.fileno()).st_size else 0)  # it may have been begun anew
                while lines := file.readlines(1 << 20):
                    unfinished = b"" if lines[-1].endswith(b"\n") else lines.pop()
                    self._offsets[path] = file.tell() - len(unfinished)
                    for line in lines:
                        if only in line and (line >= earliest or not line.startswith(_PREFIX)):
                            record = self._parse(line, path)
                            if record and record.time >= since:
                                yield record
                    if progress:
                        progress(sum(map(len, lines)))
                    if unfinished:  # it is being written, or was cut short and the next record will close it
                        break

    def _parse(self, line: bytes, path: str) -> Record | None:
        try:
            fields = loads(line)
            version = fields["v"]
            if version > VERSION:
                raise Refusal(f"{path} was written by a newer hookwright (format {version})", "upgrade hookwright")
            if fields["time"] and all(type(value) in _TYPES[key] for key, value in fields.items() if key in _TYPES):
                return Record(fields)
        except (ValueError, TypeError, KeyError):
            pass
        self.bad_lines += bool(line.strip())
        return None

    def span_of(self, session: str) -> tuple[str, str]:
        """The first and the last day on which a session whose id starts like that appears."""
        needle = b'"session":' + dumps(session)[:-1]
        days = [os.path.basename(path)[:10] for path in self.files() if needle in Path(path).read_bytes()]
        return (days[0], days[-1]) if days else ("~", "")

    def last_seen(self, agents: list[str], days: int = 31) -> dict[str, str]:
        """When each agent last appears, searching the latest days backwards without parsing them."""
        import mmap

        seen: dict[str, str] = {}
        for path in reversed(self.files()[-days:]):
            if len(seen) < len(agents) and os.path.getsize(path):
                with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                    for agent in set(agents) - seen.keys():
                        if (found := data.rfind(f'Z","agent":"{agent}"'.encode())) >= 23:
                            seen[agent] = data[found - 23 : found + 1].decode(errors="replace")
        return seen
