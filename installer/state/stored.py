"""The JSON files in the state folder. Each carries the version of its format."""

from __future__ import annotations

import json
import zlib
from pathlib import Path
from typing import Any

from ...common.errors import Refusal
from ...common.values import Object, is_array, is_object

VERSION = 1


def pack(record: Object) -> bytes:
    return json.dumps({"version": VERSION, **record}, indent=1).encode() + b"\n"


def unpack(data: bytes | None, path: Path, form: Object, defaults: Object | None = None) -> Object | None:
    """The record, or None if it is missing or damaged: nothing stored is needed so much that we would stop.

    `defaults` stand in for the fields that a record may lack.
    """
    try:
        record = json.loads(data or b"")
    except (ValueError, RecursionError):
        return None
    version = record.get("version") if is_object(record) else None
    if isinstance(version, int) and version > VERSION:
        raise Refusal(f"{path} was written by a newer hookwright (format {version})", "upgrade hookwright")
    if version != VERSION:
        return None
    record = (defaults or {}) | record
    return {key: record[key] for key in form} if _fits(record, form) else None


def _fits(value: Any, form: Any) -> bool:
    """A form is a type, a list of one form, or an object of forms whose key `*` stands for any."""
    if is_array(form):
        return is_array(value) and all(_fits(item, form[0]) for item in value)
    if is_object(form) and "*" in form:
        return is_object(value) and all(_fits(item, form["*"]) for item in value.values())
    if is_object(form):
        return is_object(value) and all(key in value and _fits(value[key], part) for key, part in form.items())
    return form is object or type(value) is form


def checksum(data: bytes | None) -> str:
    """Tells files and paths apart, and damage from none. It guards against accidents, not against forgery."""
    return "" if data is None else f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
