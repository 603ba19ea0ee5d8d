"""Reads the journal a line at a time, and only the days that are asked for."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from ..common.errors import Refusal
from ..common.quickjson import loads
from ..common.state import journal_folder
from ..common.values import Object, migrated
from .echoes import Echoes
from .record import (
    MIGRATIONS,
    TIME_LENGTH,
    VERSION,
    Record,
    agent_needle,
    day_of,
    field_needle,
    line_start,
    may_hold,
    moment_of,
    text_needle,
    timestamp,
)
from .writer import DAY, days_in, file_of

__all__ = ["Journal", "Record", "moment_of"]

_END_OF_TIME = "~"  # sorts after every timestamp


class Journal:
    def __init__(self, state: str | Path) -> None:
        self.folder = journal_folder(str(state))
        self.bad_lines = 0
        self._offsets: dict[str, int] = {}
        self._echoes = Echoes()

    def files(self, since: str = "") -> list[str]:
        paths = [file_of(self.folder, day) for day in days_in(self.folder) if day >= day_of(since)]
        return [path for path in paths if os.path.isfile(path)]

    def size(self, since: str = "") -> int:
        return sum(map(os.path.getsize, self.files(since)))

    def read(
        self, since: str = "", progress: Callable[[int], None] | None = None, only_verdicts: bool = False
    ) -> Iterator[Record]:
        """The events from that time on which this reader has not yielded before, each once: see `Record.replaces`.

        With `only_verdicts`, lines that have none are skipped unparsed, unless they look damaged.
        """
        for path in self.files(since):
            yield from self._read_file(path, since, progress, only_verdicts)

    def skip_days_before(self, since: str) -> None:
        """So that `news` takes none of them for new, should the clock be set back."""
        for path in set(self.files()) - set(self.files(since)):
            self._offsets[path] = os.path.getsize(path)

    def news(self) -> list[Record]:
        """What has been appended since the last read, whatever time it bears."""
        paths = self.files(timestamp(time.time() - DAY))
        return [record for path in paths for record in self._read_file(path)]

    def _read_file(
        self, path: str, since: str = "", progress: Callable[[int], None] | None = None, only_verdicts: bool = False
    ) -> Iterator[Record]:
        for lines in self._new_lines(path):
            for line in _worth_parsing(lines, since, only_verdicts):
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
            if fields["v"] != VERSION:
                fields = _in_this_version(fields, path)
            if fields["time"] and _is_well_typed(tuple(fields), tuple(map(type, fields.values()))):
                return Record(fields)
        except (ValueError, TypeError, KeyError):
            pass
        if line.strip():
            self.bad_lines += 1
        return None

    def span_of(self, session: str) -> tuple[str, str]:
        """The days between which a session whose id starts like that appears."""
        needle = text_needle("session", session)
        days = [day_of(os.path.basename(path)) for path in self.files() if needle in Path(path).read_bytes()]
        if not days:
            return _END_OF_TIME, ""
        # After the clock was set back, a day's file may hold records of the day before.
        day_before = max(0, moment_of(f"{days[0]}T00:00Z") - DAY)
        return day_of(timestamp(day_before)), days[-1]

    def last_seen(self, agents: list[str], days: int = 31) -> dict[str, str]:
        """When each agent last appears, searching the latest days backwards without parsing them."""
        seen: dict[str, str] = {}
        for path in reversed(self.files()[-days:]):
            if len(seen) < len(agents) and os.path.getsize(path):
                seen |= _last_seen_in(path, set(agents) - seen.keys())
        return seen


def _worth_parsing(lines: list[bytes], since: str, only_verdicts: bool) -> list[bytes]:
    """Leaves out what its bytes show to be unwanted. A line that is damaged, or of another version, shows nothing."""
    usual_start = line_start()
    if since:
        earliest = line_start(since)
        lines = [line for line in lines if line >= earliest or not line.startswith(usual_start)]
    if only_verdicts:
        verdict = field_needle("verdict")
        event = text_needle("event")
        lines = [
            line
            for line in lines
            if verdict in line or not (line.startswith(usual_start) and event in line and line.endswith(b"}\n"))
        ]
    return lines


def _in_this_version(fields: Object, path: str) -> Object:
    if fields["v"] > VERSION:
        raise Refusal(f"{path} was written by a newer hookwright (format {fields['v']})", "upgrade hookwright")
    return migrated(fields, fields["v"], MIGRATIONS)


@lru_cache(1000)  # a journal has few kinds of line
def _is_well_typed(names: tuple[str, ...], kinds: tuple[type, ...]) -> bool:
    return all(map(may_hold, names, kinds))


def _last_seen_in(path: str, agents: set[str]) -> dict[str, str]:
    import mmap

    seen: dict[str, str] = {}
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for agent in agents:
            end = data.rfind(agent_needle(agent)) + 1
            if end >= TIME_LENGTH:
                seen[agent] = data[end - TIME_LENGTH : end].decode(errors="replace")
    return seen
