"""Masks secrets, for the journal, diffs and listings. One is known by its shape, its name or its role.

Each finder looks for a keyword before it compiles a pattern, which keeps `re` off the hook's usual path.
All patterns match in linear time: quantifiers are possessive or bounded, and start at a word's edge.
"""

from __future__ import annotations

from .names import has_hint, is_secret
from .roles import may_hold_role
from .shapes import shaped_spans
from .values import MASK, Span

__all__ = ["MASK", "RULES", "Span", "is_secret", "masked", "redact", "secret_spans", "secrets_in"]

# Raise this in any release that masks more: the views then mask older records again.
RULES = 1

_OWNER = "HOOK_OWNER=hookwright:"
_PROSE_HINTS = (
    *("pass", "pw", "secret", "token", "key", "cred", " pin ", "log in", "login", "sign in"),
    *("contraseña", "senha", "kennwort", "wachtwoord", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)


def redact(text: str) -> str:
    return masked(text, secret_spans(text))


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in secret_spans(text)]


def masked(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in _joined(spans):
        pieces += [text[done:start], MASK]
        done = end
    return "".join(pieces) + text[done:]


def secret_spans(text: str) -> list[Span]:
    """Where the secrets stand, in order and without overlap."""
    if _OWNER not in text:
        return _joined(_find(text))
    import re

    # A pack may be called `secret-scan`. Its mark is no name, flag or value, so each side is read by itself.
    spans: list[Span] = []
    offset = 0
    for piece in re.split(rf"({_OWNER}[\w.-]*+)", text):
        if not piece.startswith(_OWNER):
            spans += [(offset + start, offset + end) for start, end in _find(piece)]
        offset += len(piece)
    return _joined(spans)


def _find(text: str) -> list[Span]:
    lowered = text.lower()
    spans = shaped_spans(text, lowered)
    if has_hint(lowered):
        from .assignments import assigned_spans

        spans += assigned_spans(text)
    if any(hint in f" {lowered}" for hint in _PROSE_HINTS):
        from .prose import told_spans

        spans += told_spans(text, lowered)
    if may_hold_role(lowered):
        from .commands import passed_spans

        spans += passed_spans(text)
    return spans


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            last_start, last_end = joined[-1]
            joined[-1] = (last_start, max(end, last_end))
        else:
            joined.append((start, end))
    return joined
