"""Stores typed records as JSON. A record is a `NamedTuple`, and its annotations are the only schema."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Any, Generic, Literal, TypeVar, Union, get_args, get_origin

from ...common.errors import Refusal
from ...common.values import Object, is_array, is_object, migrated

Record = TypeVar("Record")
Migration = Callable[[Object], Object]  # from the fields of one version to those of the next


class Format(Generic[Record]):
    """A new field needs only a default. Any other change needs a migration, and adding one raises the version."""

    def __init__(
        self,
        kind: type[Record],
        *,
        migrations: Sequence[Migration] = (),
        stored_as: Mapping[str, str | None] | None = None,  # fields that have another name in the file, or none
    ) -> None:
        self.kind = kind
        self.migrations = migrations
        self.stored_as = stored_as or {}

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write(self, record: Record) -> bytes:
        fields: Object = {"version": self.version}
        for field, value in _plain(record).items():
            if name := self.stored_as.get(field, field):
                fields[name] = value
        return json.dumps(fields, indent=1).encode() + b"\n"

    def read(self, data: bytes | None, path: Path, **unstored: object) -> Record | None:
        """None if it is missing or damaged: nothing stored is needed so much that we would stop."""
        try:
            fields = self._up_to_date(json.loads(data or b""), path)
            for field, name in self.stored_as.items():
                if name in fields:
                    fields[field] = fields[name]
            return _typed(fields | unstored, self.kind)
        except (ValueError, LookupError, TypeError, RecursionError):
            return None

    def _up_to_date(self, fields: Any, path: Path) -> Object:
        version: int = _typed(fields["version"], int)
        if version > self.version:
            raise Refusal(f"{path} was written by a newer hookwright (format {version})", "upgrade hookwright")
        if version < 1:
            raise ValueError(version)
        return migrated(fields, version, dict(enumerate(self.migrations, 1)))


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if is_object(value):
        return {key: _plain(item) for key, item in value.items()}
    if is_array(value):
        return [_plain(item) for item in value]
    return value


def _typed(value: Any, kind: Any) -> Any:
    """The parsed JSON as that type. Raises TypeError if it is of another."""
    if type(value) is kind or (kind == Object and is_object(value)):
        return value
    if hasattr(kind, "_fields") and is_object(value):
        fields = kind.__annotations__.items()
        return kind(**{name: _typed(value[name], field) for name, field in fields if name in value})
    if isinstance(kind, type):
        raise TypeError(kind)
    return _typed_by_arguments(value, get_origin(kind), get_args(kind))


def _typed_by_arguments(value: Any, origin: Any, arguments: tuple[Any, ...]) -> Any:
    if origin not in (Literal, Union, UnionType, list, Sequence, dict, Mapping):
        raise NotImplementedError(f"a stored field cannot be a {origin}")  # which must not pass for damage
    if origin is Literal and value in arguments:
        return value
    if origin in (list, Sequence) and is_array(value):
        return [_typed(item, arguments[0]) for item in value]
    if origin in (dict, Mapping) and is_object(value):
        return {key: _typed(item, arguments[1]) for key, item in value.items()}
    if origin in (Union, UnionType):
        for member in arguments:
            with suppress(TypeError):
                return _typed(value, member)
    raise TypeError(origin)


def checksum(data: bytes | None) -> str:
    """Tells files and paths apart, and damage from none. It guards against accidents, not against forgery."""
    return "" if data is None else f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
