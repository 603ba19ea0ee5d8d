"""Recorded decisions as test cases for the policy."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from .. import agents
from ..agents.tools import CHATTER
from ..common.errors import InvalidFile, Refusal
from ..common.files import read_if_present
from ..common.redact import MASK
from ..common.values import Object, as_object, as_text
from ..journal.reader import Record
from .intents.calls import BadInput, ParsedCall
from .policy.judge import NO_ANSWER, Verdict, judge, no_answer
from .policy.load import load_policy
from .policy.rules import Policy
from .workspace import Workspace

VERSION = 1

_RISK = ("deny", "ask", "allow")


class Fixture(NamedTuple):
    agent: str
    tool: str
    input: Object
    home: str
    project: str
    cwd: str
    verdict: str
    rule: str

    @property
    def identity(self) -> str:
        given = {key: value for key, value in self.input.items() if key not in CHATTER}
        kind = agents.get(self.agent).protocol.tool_kind(self.tool)
        return hashlib.sha256(json.dumps([kind, given, self.verdict], sort_keys=True).encode()).hexdigest()[:12]


class Replayer:
    """Judges cases by today's policy, each in the folders where it took place."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.here = Workspace(env, "/")
        self._policies: dict[str, Policy] = {}

    def verdict(self, case: Fixture) -> Verdict:
        if case.project not in self._policies:
            self._policies[case.project] = load_policy(self.here.state, case.project)
        if broken := self._policies[case.project].broken:
            raise broken
        workspace = Workspace({**self.here.env, "HOME": case.home}, case.cwd, case.project)
        try:
            action = ParsedCall.of(agents.get(case.agent), case.tool, case.input, workspace)
        except BadInput as error:
            return no_answer(str(error))
        return judge(action, self._policies[case.project])


def choose(records: Iterable[Record], limit: int, replayer: Replayer) -> list[Fixture]:
    """The riskiest first; within a verdict, one of each rule and tool before a second of any."""
    found: dict[str, tuple[int, int, Fixture]] = {}
    taken = Counter[tuple[str, str, str]]()
    for record in records:
        kind = record.verdict, record.rule, record.tool
        if (
            record.verdict not in _RISK
            or record.rule == NO_ANSWER
            or record.agent not in agents.NAMES
            or taken[kind] >= limit
        ):
            continue
        where = replayer.here.home, record.project or "/", record.cwd or "/"
        case = Fixture(record.agent, record.tool, as_object(record.input), *where, record.verdict, record.rule)
        # What the journal masked or cut may have been what the verdict rested on.
        altered = MASK in str(case.input) or "…" in str(case.input)
        if case.identity not in found and not (altered and replayer.verdict(case).verdict != case.verdict):
            found[case.identity] = _RISK.index(case.verdict), taken[kind], case
            taken[kind] += 1
    return [case for *_, case in sorted(found.values(), key=lambda item: item[:2])[:limit]]


def save(cases: list[Fixture], folder: Path) -> list[Path]:
    """A case that the folder already holds is left as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.stem.rpartition("-")[2]: path for path in folder.glob("*.json")}
    paths: list[Path] = []
    for number, case in enumerate(cases, 1):
        paths.append(path := present.get(case.identity) or folder / f"{number:03}-{case.verdict}-{case.identity}.json")
        if case.identity not in present:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
                file.write(json.dumps({"version": VERSION, **case._asdict()}, indent=2) + "\n")
    return paths


def load(folder: Path) -> Iterator[tuple[Path, Fixture]]:
    if not (paths := sorted(folder.glob("*.json"))):
        raise Refusal(f"there are no cases in {folder}", f"make some with `hookwright fixtures --out {folder}`")
    for path in paths:
        try:
            fields = as_object(json.loads(read_if_present(path) or b""))
        except (ValueError, RecursionError) as error:
            raise InvalidFile(path, "not valid JSON", getattr(error, "lineno", 0)) from None
        if fields.get("version") != VERSION:
            raise InvalidFile(path, f"this is not a case of format {VERSION}", hint="remove it, or upgrade hookwright")
        texts = {key: as_text(fields.get(key)) for key in Fixture._fields if key != "input"}
        if texts["verdict"] not in _RISK or texts["agent"] not in agents.NAMES:
            raise InvalidFile(path, "its `verdict` or `agent` is not a known one")
        yield path, Fixture(input=as_object(fields.get("input")), **texts)
