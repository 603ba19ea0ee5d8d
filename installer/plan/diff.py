"""A change as the lines of a unified diff."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache

from ...common.errors import InvalidFile
from ...common.machine import Machine
from ...common.redact import MASK, is_secret, redact, secrets_in
from ...common.text import BOM, decode, visible
from ..editor.align import Edit, edits
from .change import Change

CONTEXT = 3
LONG_LINE = 2000  # of a minified file, where only the part around the change is shown

_redact = lru_cache(256)(redact)  # most lines of a settings file occur many times


def describe(change: Change, machine: Machine) -> Iterator[str]:
    """Our receipts are not shown, and a pack's files are only named."""
    name = visible(machine.show(change.path))
    if change.role == "receipt":
        return
    if change.before == change.after:
        yield f"chmod {change.mode_after:o} {name}"
    elif change.role == "copy" or (change.role == "stub" and change.after is None):
        yield f"{'remove' if change.after is None else 'copy'} {name}"
    else:
        yield f"--- {'/dev/null' if change.before is None else name}"
        yield f"+++ {'/dev/null' if change.after is None else name}"
        old, new = _lines(change.before), _lines(change.after)
        secrets = _secrets_in_stub(old + new) if change.role == "stub" else []
        for line in _hunks(old, new):
            for secret in secrets:
                line = line.replace(secret, MASK)
            yield line


def _secrets_in_stub(lines: list[str]) -> list[str]:
    """A stub repeats its values, and only one of the places may give a secret away as one."""
    secrets = {secret for line in lines for secret in secrets_in(line) if len(secret) >= 4}
    return sorted(secrets, key=len, reverse=True)  # one may hold another


def _lines(data: bytes | None) -> list[str]:
    try:
        text = decode(data or b"", "")[0]
    except InvalidFile:
        return [f"({len(data or b''):,} bytes that are not text)"]
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    hunks: list[list[Edit]] = []
    for edit in edits(old, new):
        if hunks and edit[0] - hunks[-1][-1][1] <= 2 * CONTEXT:
            hunks[-1].append(edit)
        else:
            hunks.append([edit])
    for hunk in hunks:
        lead, trail = min(CONTEXT, hunk[0][0]), min(CONTEXT, len(old) - hunk[-1][1])
        done, start = hunk[0][0] - lead, hunk[0][2] - lead
        yield f"@@ -{_range(done, hunk[-1][1] + trail)} +{_range(start, hunk[-1][3] + trail)} @@"
        for a, b, c, d in hunk:
            yield from (" " + _shown(old, index) for index in range(done, a))
            yield from ("-" + _shown(old, index, new[c : min(d, c + 1)]) for index in range(a, b))
            yield from ("+" + _shown(new, index, old[a : min(b, a + 1)]) for index in range(c, d))
            done = b
        yield from (" " + _shown(old, index) for index in range(done, done + trail))


def _range(start: int, end: int) -> str:
    """Lines count from 1, and an empty range is named by the line before it."""
    return f"{start + 1 if end > start else start},{end - start}"


def _shown(lines: list[str], index: int, counterpart: list[str] | None = None) -> str:
    line = _redact(lines[index].removeprefix(BOM).removesuffix("\r"))
    if index and _is_secret_value(lines[index - 1][-200:], lines[index][:200]):
        line = line[: len(line) - len(line.lstrip())] + MASK
    if len(line) > LONG_LINE:
        other = redact(counterpart[0]) if counterpart else ""
        start = max(0, len(os.path.commonprefix([line, other])) - 80)
        tail = max(0, len(os.path.commonprefix([line[start:][::-1], other[start:][::-1]])) - 80)
        end = len(line) - tail if counterpart else LONG_LINE
        before, after = "…" if start else "", "…" if end < len(line) else ""
        line = before + line[start:end] + after
    return visible(line, keep="\t")


def _is_secret_value(previous: str, line: str) -> bool:
    """Whether a line is the value of a secret key or flag on the line before, or part of a private key."""
    if len(line) >= 60 and line.strip().rstrip("=").replace("+", "").replace("/", "").isalnum():
        return True
    name = previous.strip()
    if not name.endswith(":") and not (name.startswith('"--') and name.endswith('",')):
        return False
    return is_secret(name.strip('",:'), line.strip(' \t",'))
