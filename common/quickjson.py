"""JSON for the hook's path, where importing the standard module would cost more than all the work."""

from __future__ import annotations

from jiter import from_json as loads

from .values import is_array, is_object

__all__ = ["dumps", "loads"]

_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in (*range(32), *range(0x7F, 0xA0), 0x2028, 0x2029)},
    ord('"'): '\\"',
    ord("\\"): "\\\\",
    ord("\n"): "\\n",
    ord("\t"): "\\t",
}


def dumps(value: object) -> bytes:
    """One line of UTF-8."""
    return _serialize(value).encode(errors="replace")


def _serialize(value: object) -> str:
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    if is_object(value):
        return "{" + ",".join(f"{_serialize(key)}:{_serialize(item)}" for key, item in value.items()) + "}"
    if is_array(value):
        return "[" + ",".join(map(_serialize, value)) + "]"
    spelling = repr(value).lower()
    return "null" if spelling in ("none", "nan", "inf", "-inf") else spelling
