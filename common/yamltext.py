"""YAML that people write by hand (packs, policies), checked with errors that name the line."""

from __future__ import annotations

from .errors import InvalidFile
from .text import BOM, decode, suggest
from .values import KeyPath, Object, as_array, has_kind, is_array, is_object, kind_name, kind_of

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
            name = next((f"`{step}`" for step in reversed(key_path) if isinstance(step, str)), "the file")
            name = f"each item of {name}" if key_path and isinstance(key_path[-1], int) else name
            hint = "put it in quotes" if kind is str and value is not None else ""
            raise self.error(key_path, f"{name} must be {kind_name(kind)}, not {kind_of(value)}", hint)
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
        if not is_array(value):
            return [] if value is None else [self.expect(key_path, value, str)]
        return [self.expect((*key_path, index), item, str) for index, item in enumerate(as_array(value))]


def load_yaml(data: bytes, path: object) -> LocatedYaml:
    from ruamel.yaml import YAML, YAMLError

    text = decode(data, path)[0].removeprefix(BOM).replace("\r\n", "\n")
    located = LocatedYaml(path, None)
    try:
        yaml: Any = YAML(typ="safe", pure=True)
        root = yaml.compose(text)
        located.value = root and _plain(root, (), yaml.constructor, located)
    except YAMLError as error:
        raise _explain(error, text, path) from None
    except (RecursionError, ValueError) as error:
        problem = "this is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise InvalidFile(path, problem) from None
    return located


def _plain(node: Any, key_path: KeyPath, constructor: Any, located: LocatedYaml) -> Any:
    lines = located.lines
    lines.setdefault(key_path, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES:
        raise located.error(key_path[:1], f"this holds more than {MAX_VALUES:,} values")
    if node.id == "sequence":
        return [_plain(item, (*key_path, i), constructor, located) for i, item in enumerate(node.value)]
    if node.id == "scalar":
        # `1.10`, `007` and dates stay as they were typed: reading them as numbers would respell them.
        value = constructor.construct_object(node)
        exact = value is None or isinstance(value, bool) or str(value) == node.value
        return value if exact and isinstance(value, int | float | None) else str(node.value)
    result: Object = {}
    merged: Object = {}
    for key_node, value_node in node.value:
        if key_node.id != "scalar":
            raise located.error(key_path, "YAML reads a leading {{ as an object", "put the value in quotes")
        key = key_node.value
        lines[(*key_path, key)] = key_node.start_mark.line + 1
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
    hint = ""
    if line.startswith("```"):
        problem, hint = "this is a Markdown code fence", "remove it"
    elif "alias" in str(error):
        problem, hint = "YAML reads a leading * as an alias", 'put the value in quotes, as in "*"'
    elif "\t" in line[: mark.column + 1]:
        problem, hint = "YAML does not allow a tab here", "indent with spaces"
    elif ":\u00a0" in text or "\u00a0" in line:
        problem, hint = "a no-break space stands on or before this line", "replace it with a plain space"
    elif "{{" in line or line.count(": ") > 1:
        hint = "put the value in quotes"
    return InvalidFile(path, problem, mark.line + 1, mark.column + 1, hint)
