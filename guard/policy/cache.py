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
from .rules import Policy, Rule

MAX_SIZE = 64 * MEGABYTE

_HERE = os.path.dirname(__file__)
_PARSER = (f"{_HERE}/parse.py", f"{_HERE}/rules.py", f"{_HERE}/../../common/yamltext.py")


class PolicyCache:
    def __init__(self, state: str, paths: list[str], texts: list[bytes]) -> None:
        self._paths = paths
        self._texts = texts
        self._file = f"{cache_folder(state)}/policy-{crc32(os.fsencode(paths[-1])):08x}"
        # It opens with the very texts and code that it was made from, so no edit or upgrade leaves it stale.
        code = [read_if_present(path) or b"" for path in _PARSER]
        self._opening = b"".join(b"%d\0%s" % (len(part), part) for part in code + texts)

    def read(self) -> Policy | None:
        """Raises what was found wrong with the policy, if that is what it holds."""
        stored = self._load()
        if error := as_object(stored.get("error")):
            raise InvalidFile(error["path"], error["problem"], error["line"], hint=error["hint"])
        try:
            return Policy(
                rules=[Rule(written) for written in stored["rules"]],
                trusted_paths=stored["trusted_paths"],
                keep_days=stored["keep_days"],
                ignored=stored["ignored"],
            )
        except KeyError:
            return None

    def write(self, policy: Policy) -> None:
        self._store(
            {
                "trusted_paths": policy.trusted_paths,
                "keep_days": policy.keep_days,
                "ignored": [list(item) for item in policy.ignored],
                "rules": [rule.written for rule in policy.rules],
            }
        )

    def fill(self) -> None:
        """Parses the policy, unless another process does. Its errors are kept too, since finding them takes as long."""
        import fcntl

        from .parse import combine

        with open(self._open(), "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the calls that come meanwhile wait for this one's result
            if self.read() is not None:
                return
            try:
                self.write(combine(self._paths, self._texts))
            except InvalidFile as error:
                details = {"path": error.path, "problem": error.problem, "line": error.line, "hint": error.hint}
                self._store({"error": details})

    def _load(self) -> Object:
        try:
            content = read_if_present(self._file, MAX_SIZE) or b""
            if content.startswith(self._opening):
                return as_object(loads(content[len(self._opening) :]))
        except (InvalidFile, ValueError):
            pass
        return {}

    def _store(self, stored: Object) -> None:
        """In place: a reader that meets half of it fails to parse that, and reads the policy itself."""
        try:
            with open(self._open(os.O_TRUNC), "wb") as stream:
                stream.write(self._opening + dumps(stored))
        except OSError:
            pass

    def _open(self, flags: int = 0) -> int:
        make_private_folder(os.path.dirname(self._file))
        return os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK | flags, 0o600)
