"""YAML that people write by hand (packs, policies), checked with errors that name the line."""

from __future__ import annotations

from .errors import InvalidFile
from .text import BOM, decode, suggest
from .values import KeyPath, Object, has_kind, is_array, is_object, kind_name, kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any


MAX_VALUES = 200_000  # aliases can make a small file stand for billions


class LocatedYaml:
    """Plain values, and the line that each was written on."""

    def __init__(self, path: object, value: Any) -> None:
        self.path = path
        self.value = value
        self.lines: dict[KeyPath, int] = {}

    def error(self, key_path: KeyPath, problem: str, hint: str = "") -> InvalidFile:
        while key_path and key_path not in self.lines:
            key_path = key_path[:-1]
        return InvalidFile(self.path, problem, self.lines.get(key_path, 0), hint=hint)

    def expect(self, key_path: KeyPath, value: Any, kind: type) -> Any:
        if not has_kind(value, kind):
            problem = f"{_name_of(key_path)} must be {kind_name(kind)}, not {kind_of(value)}"
            hint = "put it in quotes" if kind is str and value is not None else ""
            raise self.error(key_path, problem, hint)
        return value

    def choice(self, key_path: KeyPath, value: str, choices: Collection[str], what: str) -> str:
        if value not in choices:
            raise self.error(key_path, f"unknown {what} `{value}`", suggest(value, choices))
        return value

    def mapping(self, key_path: KeyPath, value: Any, known: Collection[str], required: Collection[str] = ()) -> Object:
        for key in self.expect(key_path, value, dict):
            self.choice((*key_path, key), key, known, "key")
        for key in required:
            if value.get(key) is None:
                raise self.error(key_path, f"`{key}` is missing")
        return {key: item for key, item in value.items() if item is not None}

    def texts(self, key_path: KeyPath, value: Any) -> list[str]:
        """One string or a list of them."""
        if value is None:
            return []
        if is_array(value):
            return [self.expect((*key_path, index), item, str) for index, item in enumerate(value)]
        return [self.expect(key_path, value, str)]


def _name_of(key_path: KeyPath) -> str:
    keys = [step for step in key_path if isinstance(step, str)]
    name = f"`{keys[-1]}`" if keys else "the file"
    if key_path and isinstance(key_path[-1], int):
        return f"each item of {name}"
    return name


def load_yaml(data: bytes, path: object) -> LocatedYaml:
    from ruamel.yaml import YAML, YAMLError

    text, _ = decode(data, path)
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    located = LocatedYaml(path, value=None)
    try:
        yaml: Any = YAML(typ="safe", pure=True)
        root = yaml.compose(text)
        if root is not None:
            located.value = _plain(root, (), yaml.constructor, located)
    except YAMLError as error:
        raise _explain(error, text, path) from None
    except RecursionError:
        raise InvalidFile(path, "this is nested too deeply") from None
    except ValueError as error:
        raise InvalidFile(path, str(error)) from None
    return located


def _plain(node: Any, key_path: KeyPath, constructor: Any, located: LocatedYaml) -> Any:
    located.lines.setdefault(key_path, node.start_mark.line + 1)
    if len(located.lines) > MAX_VALUES:
        raise located.error(key_path[:1], f"this holds more than {MAX_VALUES:,} values")
    if node.id == "scalar":
        return _plain_scalar(node, constructor)
    if node.id == "sequence":
        return [_plain(item, (*key_path, index), constructor, located) for index, item in enumerate(node.value)]
    return _plain_mapping(node, key_path, constructor, located)


def _plain_scalar(node: Any, constructor: Any) -> str | float | None:
    """`1.10`, `007` and dates stay as they were typed: reading them as numbers would respell them."""
    value = constructor.construct_object(node)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float) and str(value) == node.value:
        return value
    return str(node.value)


def _plain_mapping(node: Any, key_path: KeyPath, constructor: Any, located: LocatedYaml) -> Object:
    result: Object = {}
    merged: Object = {}
    for key_node, value_node in node.value:
        if key_node.id != "scalar":
            raise located.error(key_path, "YAML reads a leading {{ as an object", "put the value in quotes")
        key = key_node.value
        located.lines[(*key_path, key)] = key_node.start_mark.line + 1
        if key in result:
            raise located.error((*key_path, key), f"`{key}` is given twice", "remove one")
        value = _plain(value_node, (*key_path, key), constructor, located)
        if key == "<<" and is_object(value):
            merged = value
        else:
            result[key] = value
    return merged | result


def _explain(error: Exception, text: str, path: object) -> InvalidFile:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).splitlines()[0]
    if mark is None:
        return InvalidFile(path, problem)
    line = [*text.split("\n"), ""][int(mark.line)]

    def fault(problem: str, hint: str = "") -> InvalidFile:
        return InvalidFile(path, problem, mark.line + 1, mark.column + 1, hint)

    if line.startswith("```"):
        return fault("this is a Markdown code fence", hint="remove it")
    if "alias" in str(error):
        return fault("YAML reads a leading * as an alias", hint='put the value in quotes, as in "*"')
    if "\t" in line[: mark.column + 1]:
        return fault("YAML does not allow a tab here", hint="indent with spaces")
    if ":\u00a0" in text or "\u00a0" in line:
        return fault("a no-break space stands on or before this line", hint="replace it with a plain space")
    if "{{" in line or line.count(": ") > 1:
        return fault(problem, hint="put the value in quotes")
    return fault(problem)
