"""Reads the journal a line at a time, and only the days that are asked for."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from ..common.errors import Refusal
from ..common.quickjson import dumps, loads
from ..common.state import journal_folder
from .echoes import Echoes
from .record import Record, moment_of
from .writer import DAY, VERSION, day_files, timestamp

__all__ = ["Journal", "Record", "moment_of"]

_TEXTS = (
    *("time", "event", "agent", "session", "project", "cwd", "mode", "tool", "call", "verdict", "rule", "reason"),
    *("subagent", "detail", "text", "ending", "path", "key"),
)
_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_TEXTS, (str,)),
    **dict.fromkeys(("ms", "background", "masking"), (int, float)),
    "intents": (list,),
    **dict.fromkeys(("replaces", "echoes"), ()),  # a record's own, which no line may set
}
_PREFIX = b'{"v":%d,"time":"' % VERSION


@lru_cache(1000)  # a journal has few kinds of line
def _is_well_typed(names: tuple[str, ...], types: tuple[type, ...]) -> bool:
    return all(kind in _TYPES.get(name, (kind,)) for name, kind in zip(names, types, strict=True))


class Journal:
    def __init__(self, state: str | Path) -> None:
        self.folder = journal_folder(str(state))
        self.bad_lines = 0
        self._offsets: dict[str, int] = {}
        self._echoes = Echoes()

    def files(self, since: str = "") -> list[str]:
        paths = (f"{self.folder}/{name}" for name in day_files(self.folder) if name[:10] >= since[:10])
        return [path for path in paths if os.path.isfile(path)]

    def size(self, since: str = "") -> int:
        return sum(map(os.path.getsize, self.files(since)))

    def read(
        self, since: str = "", progress: Callable[[int], None] | None = None, only: bytes = b""
    ) -> Iterator[Record]:
        """The events from that time on which this reader has not yielded before, each once: see `Record.replaces`.

        With `only`, lines without those bytes are skipped unparsed, unless they look damaged.
        """
        for path in self.files(since):
            yield from self._read_file(path, since, progress, only)

    def skip_days_before(self, since: str) -> None:
        """So that `news` takes none of them for new, should the clock be set back."""
        for path in set(self.files()) - set(self.files(since)):
            self._offsets[path] = os.path.getsize(path)

    def news(self) -> list[Record]:
        """What has been appended since the last read, whatever time it bears."""
        paths = self.files(timestamp(time.time() - DAY))
        return [record for path in paths for record in self._read_file(path, "", None, b"")]

    def _read_file(
        self, path: str, since: str, progress: Callable[[int], None] | None, only: bytes
    ) -> Iterator[Record]:
        earliest = _PREFIX + since.encode()
        for lines in self._new_lines(path):
            for line in lines:
                is_wanted = only in line or b'"event":"' not in line or not line.endswith(b"}\n")
                if (is_wanted and line >= earliest) or not line.startswith(_PREFIX):
                    record = self._parse(line, path)
                    if record and record.time >= since and (not record.key or self._echoes.is_news(record)):
                        yield record
            if progress:
                progress(sum(map(len, lines)))

    def _new_lines(self, path: str) -> Iterator[list[bytes]]:
        with open(path, "rb") as file:
            done = self._offsets.get(path, 0)
            file.seek(done if done <= os.fstat(file.fileno()).st_size else 0)  # it may have been begun anew
            while lines := file.readlines(1 << 20):
                unfinished = b"" if lines[-1].endswith(b"\n") else lines.pop()
                self._offsets[path] = file.tell() - len(unfinished)
                yield lines
                if unfinished:  # it is being written, or was cut short and the next record will close it
                    break

    def _parse(self, line: bytes, path: str) -> Record | None:
        try:
            fields = loads(line)
            version = fields["v"]
            if version > VERSION:
                raise Refusal(f"{path} was written by a newer hookwright (format {version})", "upgrade hookwright")
            if fields["time"] and _is_well_typed(tuple(fields), tuple(map(type, fields.values()))):
                return Record(fields)
        except (ValueError, TypeError, KeyError):
            pass
        if line.strip():
            self.bad_lines += 1
        return None

    def span_of(self, session: str) -> tuple[str, str]:
        """The days between which a session whose id starts like that appears."""
        needle = b'"session":' + dumps(session)[:-1]
        days = [os.path.basename(path)[:10] for path in self.files() if needle in Path(path).read_bytes()]
        if not days:
            return "~", ""
        # After the clock was set back, a day's file may hold records of the day before.
        return timestamp(max(0, moment_of(f"{days[0]}T00:00Z") - DAY))[:10], days[-1]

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
