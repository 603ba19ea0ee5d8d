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

_STRING = r"""(?:"(?:[^"\\\n]|\\.|(?!)){0,2000}+"|'(?:[^'\\\n]|\\.|(?!)){0,2000}+'|`[^`\n]{0,2000}+`)"""
_FIRST = rf"\s?\(?\s*+(?:(?:os\.path\.)?expanduser\(|Path\()?[rfb]?({_STRING})"
_RUNS = r"\b(?:system|popen|Popen|run|call|check_call|check_output|getoutput|exec|execSync|spawn|spawnSync|shell_exec)"
_ACCESSES = (
    (r"\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree)", "delete", True),
    (r"\b(?:os\.remove|unlink|unlinkSync)", "delete", False),
    (r"\b(?:writeFile|appendFile|File\.write)(?:Sync)?", "write", False),
    (r"\b(?:readFile|File\.read)(?:Sync)?", "read", False),
)
_INERT = rf"""(?s)\"\"\".*?\"\"\"|'''.*?'''|{_STRING}|(?:#|//)[^\n]*+"""  # strings and comments
MAX_CALLS = 100


def commands_in(code: str) -> list[str | list[str]]:
    texts = [_unquote(call[1]) for call in _calls(_RUNS + _FIRST, code)]
    lists = _calls(rf"{_RUNS}\(\s*+((?:{_STRING},\s*+)?\[[^\]]{{0,2000}}+)\]", code)
    return [*texts, *([_unquote(word) for word in re.findall(_STRING, call[1])] for call in lists)]


def intents_in(code: str, cwd: str, home: str) -> Iterator[Intent]:
    def intent(access: str, text: str, recursive: bool = False) -> Intent:
        return Intent(access, resolve(expand_home(_unquote(text), home), cwd), recursive, spelling=_unquote(text))

    for name, access, recursive in _ACCESSES:
        yield from (intent(access, call[1], recursive) for call in _calls(name + _FIRST, code))
    for call in _calls(rf"""\bopen{_FIRST}\)?(?:,\s*+(?:mode=)?["'](\w))?""", code):
        yield intent("write" if call[2] in ("w", "a", "x") else "read", call[1])
    for call in _calls(rf"\bPath\(({_STRING})\)(?:\.expanduser\(\))?\.(read|write)_", code):
        yield intent(call[2], call[1])
    yield from fetches((_unquote(call[1]) for call in _calls(rf"\b(?:urlopen|get|fetch|Request){_FIRST}", code)), True)


def _calls(pattern: str, code: str) -> list[re.Match[str]]:
    """The matches that are code, and not text inside a string or a comment."""
    matches = list(islice(re.finditer(pattern, code), MAX_CALLS))
    edges = [edge for inert in re.finditer(_INERT, code) for edge in inert.span()] if matches else []
    return [match for match in matches if bisect_right(edges, match.start()) % 2 == 0]


def _unquote(literal: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", literal[1:-1])
