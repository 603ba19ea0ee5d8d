"""Looks into `python -c`, `node -e` and the like, for calls whose first argument is written out.

This is no interpreter: it catches the plain ways of doing from a script what the policy stops in a shell.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from ...common.folders import expand_home
from ...shell import resolve
from .model import Intent
from .programs import fetches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .model import Access

_STRING = r"""(?:"(?:[^"\\\n]|\\.|(?!)){0,2000}+"|'(?:[^'\\\n]|\\.|(?!)){0,2000}+'|`[^`\n]{0,2000}+`)"""
_FIRST_ARGUMENT = rf"\s?\(?\s*+(?:(?:os\.path\.)?expanduser\(|Path\()?[rfb]?({_STRING})"
_RUNS = r"\b(?:system|popen|Popen|run|call|check_call|check_output|getoutput|exec|execSync|spawn|spawnSync|shell_exec)"
_REMOVES_TREE = r"\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree)"
_FILE_FUNCTIONS: dict[Access, str] = {
    "delete": r"\b(?:os\.remove|unlink|unlinkSync)",
    "write": r"\b(?:writeFile|appendFile|File\.write)(?:Sync)?",
    "read": r"\b(?:readFile|File\.read)(?:Sync)?",
}
_FETCHES = r"\b(?:urlopen|get|fetch|Request)"
_INERT = rf"""(?s)\"\"\".*?\"\"\"|'''.*?'''|{_STRING}|(?:#|//)[^\n]*+"""  # strings and comments
MAX_CALLS = 100


def commands_in(code: str) -> list[str | list[str]]:
    """Each is a line for a shell, or a list of words."""
    commands: list[str | list[str]] = [_unquote(call[1]) for call in _calls(_RUNS + _FIRST_ARGUMENT, code)]
    for call in _calls(rf"{_RUNS}\(\s*+((?:{_STRING},\s*+)?\[[^\]]{{0,2000}}+)\]", code):
        commands.append([_unquote(word) for word in re.findall(_STRING, call[1])])
    return commands


def intents_in(code: str, cwd: str, home: str) -> Iterator[Intent]:
    def intent(access: Access, literal: str, recursive: bool = False) -> Intent:
        path = _unquote(literal)
        return Intent(access, resolve(expand_home(path, home), cwd), recursive, spelling=path)

    for call in _calls(_REMOVES_TREE + _FIRST_ARGUMENT, code):
        yield intent("delete", call[1], recursive=True)
    for access, functions in _FILE_FUNCTIONS.items():
        for call in _calls(functions + _FIRST_ARGUMENT, code):
            yield intent(access, call[1])
    for call in _calls(rf"""\bopen{_FIRST_ARGUMENT}\)?(?:,\s*+(?:mode=)?["'](\w))?""", code):
        yield intent("write" if call[2] in ("w", "a", "x") else "read", call[1])
    for call in _calls(rf"\bPath\(({_STRING})\)(?:\.expanduser\(\))?\.(read|write)_", code):
        yield intent("write" if call[2] == "write" else "read", call[1])
    yield from fetches(_unquote(call[1]) for call in _calls(_FETCHES + _FIRST_ARGUMENT, code))


def _calls(pattern: str, code: str) -> list[re.Match[str]]:
    """The matches that are code, and not text inside a string or a comment."""
    matches = list(islice(re.finditer(pattern, code), MAX_CALLS))
    if not matches:
        return []
    edges = [edge for inert in re.finditer(_INERT, code) for edge in inert.span()]
    return [match for match in matches if bisect_right(edges, match.start()) % 2 == 0]


def _unquote(literal: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", literal[1:-1])
