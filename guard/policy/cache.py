"""Keeps a policy in parsed form."""

from __future__ import annotations

import os
from zlib import crc32

from ...common.errors import InvalidFile
from ...common.files import MEGABYTE, read_if_present
from ...common.folders import make_private_folder
from ...common.quickjson import dumps, loads
from ...common.state import cache_folder
from ...common.values import Object, as_object

MAX_SIZE = 64 * MEGABYTE
MAX_PARSING = 120  # seconds

_HERE = os.path.dirname(__file__)
_PARSER = (f"{_HERE}/parse.py", f"{_HERE}/../../common/yamltext.py")


class PolicyCache:
    def __init__(self, state: str, paths: list[str], texts: list[bytes]) -> None:
        self.paths, self.texts = paths, texts
        self.file = f"{cache_folder(state)}/policy-{crc32(os.fsencode(paths[-1])):08x}"
        # It opens with the very texts and code that it was made from, so no edit or upgrade leaves it stale.
        parts = [*(read_if_present(path) or b"" for path in _PARSER), *texts]
        self.key = b"".join(b"%d\0%s" % (len(part), part) for part in parts)

    def read(self) -> Object | None:
        """Raises what was found wrong with the policy, if that is what it holds."""
        try:
            content = read_if_present(self.file, MAX_SIZE) or b""
            data = as_object(loads(content[len(self.key) :])) if content.startswith(self.key) else {}
        except (InvalidFile, ValueError):
            return None
        if error := as_object(data.get("error")):
            raise InvalidFile(error["path"], error["problem"], error["line"], hint=error["hint"])
        return data if data.keys() >= {"rules", "trusted_paths", "keep_days", "ignored"} else None

    def write(self, data: Object) -> None:
        """In place: a reader that meets half of it fails to parse that, and reads the policy itself."""
        try:
            with open(self._open(os.O_TRUNC), "wb") as stream:
                stream.write(self.key + dumps(data))
        except OSError:
            pass

    def _open(self, flags: int = 0) -> int:
        make_private_folder(os.path.dirname(self.file))
        return os.open(self.file, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK | flags, 0o600)

    def fill_in_background(self) -> None:
        """Waits for a process that outlives this one if it has to, so that a later call finds the work done."""
        try:
            if child := os.fork():
                os.waitpid(child, 0)
                return
        except OSError:
            return
        try:
            _detach()
            self._fill()
        finally:
            os._exit(0)

    def _fill(self) -> None:
        import fcntl

        from .parse import combine

        fcntl.flock(self._open(), fcntl.LOCK_EX)  # the calls that come meanwhile wait for this one's result
        if self.read() is not None:
            return
        try:
            self.write(combine(self.paths, self.texts))
        except InvalidFile as error:
            self.write(
                {"error": {"path": error.path, "problem": error.problem, "line": error.line, "hint": error.hint}}
            )


def _detach() -> None:
    """An agent waits until its hook's pipes are closed, and may end the hook's whole group."""
    import signal

    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    os.closerange(3, 1024)
    signal.alarm(MAX_PARSING)
