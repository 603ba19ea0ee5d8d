"""A change as the lines of a unified diff."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ..common.errors import InvalidFile
from ..common.machine import Machine
from ..common.redact import MASK, is_secret, redact, secrets_in
from ..common.text import BOM, decode, visible
from .plan import Change

CONTEXT = 3
LONG_LINE = 2000  # of a minified file, where only the part around the change is shown

_redact = lru_cache(256)(redact)  # most lines of a settings file occur many times

Edit = tuple[int, int, int, int]  # lines [a, b) of the old text become lines [c, d) of the new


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
        # A stub repeats its values, and only one of the places may give a secret away as one.
        secrets = {secret for line in old + new for secret in secrets_in(line)} if change.role == "stub" else ()
        for line in _hunks(old, new):
            for secret in (secret for secret in secrets if len(secret) >= 4):
                line = line.replace(secret, MASK)
            yield line


def _lines(data: bytes | None) -> list[str]:
    try:
        text = decode(data or b"", "")[0]
    except InvalidFile:
        return [f"({len(data or b''):,} bytes that are not text)"]
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    hunks: list[list[Edit]] = []
    for edit in _edits(old, new):
        if hunks and edit[0] - hunks[-1][-1][1] <= 2 * CONTEXT:
            hunks[-1].append(edit)
        else:
            hunks.append([edit])
    for edits in hunks:
        lead, trail = min(CONTEXT, edits[0][0]), min(CONTEXT, len(old) - edits[-1][1])
        done, start = edits[0][0] - lead, edits[0][2] - lead
        sizes = edits[-1][1] + trail - done, edits[-1][3] + trail - start
        yield f"@@ -{done + bool(sizes[0])},{sizes[0]} +{start + bool(sizes[1])},{sizes[1]} @@"
        for a, b, c, d in edits:
            yield from (" " + _shown(old, index) for index in range(done, a))
            yield from ("-" + _shown(old, index, new[c : min(d, c + 1)]) for index in range(a, b))
            yield from ("+" + _shown(new, index, old[a : min(b, a + 1)]) for index in range(c, d))
            done = b
        yield from (" " + _shown(old, index) for index in range(done, done + trail))


def _edits(old: list[str], new: list[str]) -> Iterator[Edit]:
    """difflib is quadratic on files full of `},`, so it only sees the stretches between unique lines."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    a = c = 0
    for b, d in (*((i, places[line]) for i, line in enumerate(old) if line in places), (len(old), len(new))):
        if d < c:
            continue
        after = b + 1, d + 1
        while a < b and c < d and old[a] == new[c]:
            a, c = a + 1, c + 1
        while a < b and c < d and old[b - 1] == new[d - 1]:
            b, d = b - 1, d - 1
        if min(b - a, d - c) > 1 and (b - a) * (d - c) < 250_000:
            from difflib import SequenceMatcher

            steps = SequenceMatcher(None, old[a:b], new[c:d], autojunk=False).get_opcodes()
            yield from ((a + i, a + j, c + k, c + m) for tag, i, j, k, m in steps if tag != "equal")
        elif a < b or c < d:
            yield a, b, c, d
        a, c = after


def _shown(lines: list[str], index: int, counterpart: list[str] | None = None) -> str:
    line = _redact(lines[index].removeprefix(BOM).removesuffix("\r"))
    if index and _is_secret_value(lines[index - 1][-200:], lines[index][:200]):
        line = line[: len(line) - len(line.lstrip())] + MASK
    if len(line) > LONG_LINE:
        other = redact(counterpart[0]) if counterpart else ""
        start = max(0, len(os.path.commonprefix([line, other])) - 80)
        tail = max(0, len(os.path.commonprefix([line[start:][::-1], other[start:][::-1]])) - 80)
        end = len(line) - tail if counterpart else LONG_LINE
        line = "…" * bool(start) + line[start:end] + "…" * (end < len(line))
    return visible(line, keep="\t")


def _is_secret_value(previous: str, line: str) -> bool:
    """Whether a line is the value of a secret key or flag on the line before, or part of a private key."""
    if len(line) >= 60 and line.strip().rstrip("=").replace("+", "").replace("/", "").isalnum():
        return True
    name = previous.strip()
    if not name.endswith(":") and not (name.startswith('"--') and name.endswith('",')):
        return False
    return is_secret(name.strip('",:'), line.strip(' \t",'))
