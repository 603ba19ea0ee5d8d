"""Whose an entry is. It says so inside its command, the only place that survives every agent.

The mark is an assignment in front. Entries of release 0.1 carry a comment at the end instead.
"""

from __future__ import annotations

import re

from ...common.files import searchable

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"

_MARK = rf"(?<![^ \t])HOOK_OWNER=hookwright:({NAME})[ \t]+"
_COMMENT = rf" # hookwright:({NAME})\s*\Z"


def marked(command: str, pack: str) -> str:
    return f"HOOK_OWNER=hookwright:{pack} {command}"


def _find_mark(command: str) -> re.Match[str] | None:
    if "hookwright:" not in command:
        return None
    return re.search(_COMMENT if is_marked_by_comment(command) else _MARK, command)


def mark_of(command: str) -> str | None:
    mark = _find_mark(command)
    return mark[1] if mark else None


def unmarked(command: str) -> str:
    mark = _find_mark(command)
    return command[: mark.start()] + command[mark.end() :] if mark else command


def is_marked_by_comment(command: str) -> bool:
    return " # hookwright:" in command and re.search(_COMMENT, command) is not None


def marks_in(data: bytes) -> set[str]:
    """The packs that a file mentions, even if it cannot be parsed."""
    return set(re.findall(rf"(?:HOOK_OWNER=| # )hookwright:({NAME})", searchable(data)))
