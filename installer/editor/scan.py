"""Reads JSON, with or without comments and trailing commas, and finds where each value stands."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from ...common.errors import InvalidFile
from ...common.text import BOM
from ...common.values import Object, is_array, is_object

MAX_DEPTH = 100
JSON5_LIMIT = 32 * 1024  # json5 needs seven seconds for a megabyte
SPACE = " \t\r\n"

Span = tuple[int, int]  # where something starts and ends in the text

# Each skips whole strings, so that `//` in a URL is no comment. An unclosed string takes the rest.
# In Python 3.11.2, a possessive group keeps the position of its last, failed try. `(?!)` fails without moving.
_STRING = r'"(?:[^"\\]++|\\.|(?!))*+"?'
_NEXT_COMMENT = rf'(?s)(?:[^"/]++|{_STRING}|/(?![/*])|(?!))*+(//[^\r\n]*+|/\*.*?\*/)'
_NEXT_TRAILING_COMMA = rf'(?s)(?:[^",\[{{]++|{_STRING}|[\[{{]\s*+,?|,(?!\s*+[\]}}])|(?!))*+(,)'

_skip_space = re.compile(r"[ \t\r\n]*").match
_decode_at = json.JSONDecoder().raw_decode


class Node:
    """One value and its span. Its members are only scanned when they are asked for."""

    def __init__(self, strict: str, start: int) -> None:
        self.strict = strict
        self.start = start
        self.value, self.end = _decode_at(strict, start)

    @cached_property
    def members(self) -> list["Member"]:
        members: list[Member] = []
        text = self.strict
        if text[self.start] not in "[{":
            return members
        has_keys = is_object(self.value)
        start = skip_space(text, self.start + 1)
        while start < self.end - 1:
            key = ""
            key_end = value_start = start
            if has_keys:
                key, key_end = _decode_at(text, start)
                colon = skip_space(text, key_end)
                value_start = skip_space(text, colon + 1)
            node = Node(text, value_start)
            after = skip_space(text, node.end)
            comma = after if text[after] == "," else None
            members.append(Member(key, start, key_end, node, comma))
            start = skip_space(text, after + 1)
        return members

    @cached_property
    def steps(self) -> dict[str | int, "Member"]:
        """The members by key or index. Of two with one key the last counts, as in every agent."""
        if is_object(self.value):
            return {member.key: member for member in self.members}
        return dict(enumerate(self.members))


class Member(NamedTuple):
    """An object's key with its value, or a list's item."""

    key: str  # empty in a list
    start: int
    key_end: int
    node: Node
    comma: int | None  # where the comma before the next member stands


def skip_space(text: str, position: int) -> int:
    match = _skip_space(text, position)
    return match.end() if match else position


class Scan:
    """A parsed text. `strict` is the text with its comments and trailing commas blanked, so offsets agree."""

    def __init__(self, text: str, path: object) -> None:
        self.text = text
        self.path = path
        self.strict = " " + text[1:] if text.startswith(BOM) else text
        self.comments: list[Span] = []
        self.trailing_commas: list[Span] = []
        self.has_duplicates = False
        try:
            self.value = self._load()
        except json.JSONDecodeError as error:
            if not text.startswith(("/", ",", "]", "}"), error.pos):  # neither a comment nor a trailing comma
                raise self._explain(error) from None
            self.comments = self._blank(_NEXT_COMMENT)
            self.trailing_commas = self._blank(_NEXT_TRAILING_COMMA)
            try:
                self.value = self._load()
            except json.JSONDecodeError as error:
                raise self._explain(error) from None

    @cached_property
    def root(self) -> Node:
        return Node(self.strict, skip_space(self.strict, 0))

    @property
    def is_strict(self) -> bool:
        return not (self.comments or self.trailing_commas)

    def _load(self) -> Any:
        def build(pairs: list[tuple[str, Any]]) -> Object:
            built = dict(pairs)
            if len(built) < len(pairs):
                self.has_duplicates = True
            return built

        def refuse(constant: str) -> NoReturn:
            problem = f"Found {constant}, which is not a JSON value"
            raise json.JSONDecodeError(problem, self.strict, self.strict.find(constant))

        too_deep = InvalidFile(self.path, f"this is nested more than {MAX_DEPTH} levels deep")
        try:
            value = json.loads(self.strict, object_pairs_hook=build, parse_constant=refuse)
        except RecursionError:
            raise too_deep from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise InvalidFile(self.path, "a number has too many digits") from None
        level = [value]
        for _ in range(MAX_DEPTH):
            level = containers_in(level)
        if level:
            raise too_deep
        return value

    def _blank(self, pattern: str) -> list[Span]:
        """Overwrites with spaces all that the pattern's group finds, and returns where that stood."""
        spans: list[Span] = []
        pieces: list[str] = []
        find = re.compile(pattern).match
        done = 0
        while match := find(self.strict, done):
            start, end = match.span(1)
            spans.append((start, end))
            pieces += [self.strict[done:start], " " * (end - start)]
            done = end
        self.strict = "".join(pieces) + self.strict[done:]
        return spans

    def _explain(self, error: json.JSONDecodeError) -> InvalidFile:
        line = self.text.count("\n", 0, error.pos) + 1
        column = error.pos - self.text.rfind("\n", 0, error.pos)
        problem, hint = self._problem_and_hint(error)
        return InvalidFile(self.path, problem, line, column, hint)

    def _problem_and_hint(self, error: json.JSONDecodeError) -> tuple[str, str]:
        rest = self.text[error.pos :]
        ends_in_string = error.msg.startswith("Unterminated") and "\n" not in rest
        if ends_in_string or not self.strict[error.pos :].strip():
            return "the file ends in the middle of its JSON", "complete it, or put back an earlier copy"
        if rest[0] in "“”‘’\u00a0":
            problem = f"not valid JSON: U+{ord(rest[0]):04X} is a typographic quote or space"
            return problem, "replace it with the plain character"
        if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            return "the file holds a merge conflict", "resolve it"
        if not error.msg.endswith("a JSON value") and read_json5(self.text) is not None:
            return "this is JSON5, which no agent reads", "put keys and text in double quotes"
        message = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"not valid JSON: {message[0].lower()}{message[1:]}", "mend it there"


def containers_in(parents: list[Any]) -> list[Any]:
    """The objects and lists that stand directly in these values."""
    return [child for parent in parents for child in _children(parent) if type(child) in (dict, list)]


def _children(value: Any) -> Iterable[Any]:
    if is_object(value):
        return value.values()
    return value if is_array(value) else ()


def same(one: Any, other: Any) -> bool:
    """Equal as JSON. To Python, `true` is also 1."""
    return one == other and _same_booleans(one, other)


def _same_booleans(one: Any, other: Any) -> bool:
    pending = [(one, other)]
    while pending:
        one, other = pending.pop()
        if is_object(one):
            pending += [(item, other[key]) for key, item in one.items() if type(item) is not str]
        elif is_array(one):
            pending += zip(one, other, strict=True)
        elif isinstance(one, bool) != isinstance(other, bool):
            return False
    return True


def read_json5(text: str) -> Any:
    """A second, more lenient opinion on a small text. None if it has none."""
    if len(text) > JSON5_LIMIT:
        return None
    import json5

    try:
        return json5.loads(text.removeprefix(BOM))  # pyright: ignore[reportUnknownMemberType, reportUnknownVariableType]
    except (ValueError, RecursionError):
        return None
