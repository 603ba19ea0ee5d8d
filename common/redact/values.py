"""What a value looks like: a secret, a word, or something that only stands for a secret."""

from __future__ import annotations

from itertools import pairwise

MASK = "[redacted]"

Span = tuple[int, int]

# A quote that is followed by a space closes some other string, as in `grep "password=" src`.
_QUOTED = (
    r'''"""(?:(?!""").|(?!))*+|\\"(?:(?!\\").|(?!))*+|[bfru]?"(?![\s,)])(?:[^"\\\n]|\\.|(?!))*+|[bfru]?'(?![\s,)])[^'\n]*+'''
    r"""|`(?![\s,.)])[^`\n]{1,300}+(?=`)|\([^()\n]{0,200}+|\[\s*+"[^\]\n]*+"""
)
_WORD = r"""(?:[^\s"'`;\\{}]|\\[^"n]|\$?\{[^\s}]{1,200}+\}|(?!))++"""
VALUE = rf"(?P<secret>{_QUOTED}|{_WORD})"

_NOT_SECRETS = frozenset(
    "true false null none nil undefined yes no on off str int string bool bytes bearer basic token stdin".split()
)
_BRACKETS = str.maketrans("<>{}%", "     ")
_SEPARATORS = str.maketrans("-_./", "    ")


def value_span(text: str, start: int, end: int) -> Span | None:
    """Where a value stands, inside its quotes. Nowhere if it is a variable, or a word that is no secret."""
    spelt = text[start:end]
    has_prefix = spelt[1:2] in ("'", '"') and spelt[0] in "bfru"  # as in Python's b"…"
    value = spelt[1:] if has_prefix else spelt
    value = value.lstrip("\\\"'`([")
    start = end - len(value)
    if value == spelt:
        value = value.rstrip(",)")
    return None if is_stand_in(value) else (start, start + len(value))


def is_stand_in(value: str) -> bool:
    """A variable, a placeholder, a mask or a switch."""
    if not value.strip("*.…xX-_ \n") or value.lower() in _NOT_SECRETS or value.startswith((MASK, MASK[1:])):
        return True
    if value in ("%s:%s", "{}:{}", "{0}:{1}", "%s", "%s\\n"):
        return True
    if value[0] == "$":
        return _is_variable(value[1:])
    if value[0] + value[-1] in ("<>", "{}", "%%"):
        return is_wordy(value.translate(_BRACKETS))
    return False


def _is_variable(name: str) -> bool:
    if name[:1] in "({":
        return ":-" not in name or name.endswith(":-}")  # a default is a value
    name = name.removeprefix("env:")
    return name.replace("_", "").isupper() or name in ("1", "2", "3", "@") or (name.islower() and is_wordy(name))


def is_word(value: str) -> bool:
    """As prose has them: `word`, `Word` or `WORD`."""
    return value.isalpha() and (value[1:].islower() or value.isupper() or len(value) == 1)


def is_wordy(value: str) -> bool:
    """Made of words, as names in code and on disk are: `api_key`, `getToken`, `my-app`, `oauth2.token`."""
    return all(map(_is_name_part, value[:200].translate(_SEPARATORS).split()))


def _is_name_part(part: str) -> bool:
    letters = part.rstrip("0123456789")
    if len(part) - len(letters) > 3 or not letters:
        return len(part) <= 3
    humps = sum(1 for before, letter in pairwise(letters) if letter.isupper() and before.islower())
    return letters.isalpha() and humps * 4 <= len(letters) <= 40


def looks_random(value: str) -> bool:
    """Long, in one piece, and neither words nor a place: enough to be a secret where one is likely."""
    if len(value) < 8 or value.startswith(("/", "~", "./", "../", "-")) or "://" in value or " " in value:
        return False
    if not value.isascii() or '"' in value or not any(c.isalpha() for c in value[:100]) or _is_address(value):
        return False
    return not is_wordy(value)


def _is_address(value: str) -> bool:
    """A host, a mailbox or a file's name."""
    name = value.partition("/")[0]
    host, _, port = name.partition(":")
    _, dot, ending = host.rpartition(".")
    if port.isdigit() and host.islower():
        return True
    return bool(dot) and ending.isalpha() and ending.islower() and len(ending) <= 8
