"""Looks into `python -c`, `node -e` and the like, for calls whose first argument is written out.

This is no interpreter: it catches the plain ways of doing from a script what the policy stops in a shell.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..common.folders import expand_home
from ..common.shell.programs import resolve
from .file_commands import fetches
from .intents import Intent

_STRING = r"""(?:"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'|`[^`\n]{0,2000}+`)"""
_FIRST = rf"\s?\(?\s*+(?:(?:os\.path\.)?expanduser\(|Path\()?[rfb]?({_STRING})"
_RUNS = r"\b(?:system|popen|Popen|run|call|check_call|check_output|getoutput|exec|execSync|spawn|spawnSync|shell_exec)"
_ACCESSES = (
    (r"\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree)", "delete", True),
    (r"\b(?:os\.remove|unlink|unlinkSync)", "delete", False),
    (r"\b(?:writeFile|appendFile|File\.write)(?:Sync)?", "write", False),
    (r"\b(?:readFile|File\.read)(?:Sync)?", "read", False),
)
MAX_CALLS = 100


def commands_in(code: str) -> list[str | list[str]]:
    texts = [_unquote(text) for text in re.findall(_RUNS + _FIRST, code)]
    lists = re.findall(rf"{_RUNS}\(\s*+((?:{_STRING},\s*+)?\[[^\]]{{0,2000}}+)\]", code)
    return [*texts, *([_unquote(word) for word in re.findall(_STRING, items)] for items in lists)][:MAX_CALLS]


def intents_in(code: str, cwd: str, home: str) -> Iterator[Intent]:
    def intent(access: str, text: str, recursive: bool = False) -> Intent:
        return Intent(access, resolve(expand_home(_unquote(text), home), cwd), recursive, spelling=_unquote(text))

    for call, access, recursive in _ACCESSES:
        yield from (intent(access, text, recursive) for text in re.findall(call + _FIRST, code)[:MAX_CALLS])
    for text, mode in re.findall(rf"""\bopen{_FIRST}\)?(?:,\s*+(?:mode=)?["'](\w))?""", code)[:MAX_CALLS]:
        yield intent("write" if mode in ("w", "a", "x") else "read", text)
    for text, verb in re.findall(rf"\bPath\(({_STRING})\)(?:\.expanduser\(\))?\.(read|write)_", code)[:MAX_CALLS]:
        yield intent(verb, text)
    yield from fetches(map(_unquote, re.findall(rf"\b(?:urlopen|get|fetch|Request){_FIRST}", code)[:MAX_CALLS]), True)


def _unquote(literal: str) -> str:
    return re.sub(r"""\\(["'\\])""", r"\1", literal[1:-1])
