"""Recorded decisions as test cases for the policy."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import agents
from ..agents.tools import CHATTER
from ..common.errors import InvalidFile, Refusal
from ..common.files import read_if_present
from ..common.redact import MASK
from ..common.values import Object, as_object, as_text, migrated
from ..journal.record import NO_ANSWER, Record
from ..journal.scrub import scrub_input
from .intents.calls import BadInput, ParsedCall
from .policy.judge import Verdict, judge, no_answer
from .policy.load import load_policy
from .policy.rules import Policy
from .workspace import Workspace

if TYPE_CHECKING:
    from ..journal.record import VerdictName

VERSION = 1
# For each earlier version whose fields differ, what turns them into those of the next.
MIGRATIONS: dict[int, Callable[[Object], Object]] = {}

_RISKIEST_FIRST: tuple[VerdictName, ...] = ("deny", "ask", "allow")


class Fixture(NamedTuple):
    agent: str
    tool: str
    input: Object
    home: str
    project: str
    cwd: str
    verdict: VerdictName
    rule: str

    @property
    def identity(self) -> str:
        given = {key: value for key, value in self.input.items() if key not in CHATTER}
        kind = agents.get(self.agent).protocol.tool_kind(self.tool)
        return hashlib.sha256(json.dumps([kind, given, self.verdict], sort_keys=True).encode()).hexdigest()[:12]


class Replayer:
    """Judges fixtures by today's policy, each in the folders where it took place."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.here = Workspace(env, "/")
        self._policies: dict[str, Policy] = {}

    def verdict(self, fixture: Fixture) -> Verdict:
        policy = self._policy_of(fixture.project)
        env = {**self.here.env, "HOME": fixture.home or self.here.home}
        workspace = Workspace(env, fixture.cwd, fixture.project)
        try:
            call = ParsedCall.of(agents.get(fixture.agent), fixture.tool, fixture.input, workspace)
        except BadInput as error:
            return no_answer(str(error))
        return judge(call, policy)

    def confirms(self, fixture: Fixture) -> bool:
        return self.verdict(fixture).verdict == fixture.verdict

    def _policy_of(self, project: str) -> Policy:
        if project not in self._policies:
            self._policies[project] = load_policy(self.here.state, project)
        policy = self._policies[project]
        if policy.broken:
            raise policy.broken
        return policy


def choose(records: Iterable[Record], limit: int, replayer: Replayer) -> list[Fixture]:
    """The riskiest first; within a verdict, one of each rule and tool before a second of any."""
    found: dict[str, Fixture] = {}
    ranks: dict[str, tuple[int, int]] = {}
    taken = Counter[tuple[str, str, str]]()
    for record in records:
        kind = record.verdict, record.rule, record.tool
        if taken[kind] >= limit:
            continue
        fixture = _fixture_of(record, replayer.here.home)
        if fixture is None or (identity := fixture.identity) in found:
            continue
        # What the journal masked or cut may have been what the verdict rested on.
        is_whole = MASK not in str(fixture.input) and "…" not in str(fixture.input)
        if is_whole or replayer.confirms(fixture):
            found[identity] = fixture
            ranks[identity] = _RISKIEST_FIRST.index(fixture.verdict), taken[kind]
            taken[kind] += 1
    best = sorted(found, key=lambda identity: ranks[identity])[:limit]
    return _rescrubbed([found[identity] for identity in best], replayer)


def _fixture_of(record: Record, home: str) -> Fixture | None:
    if record.verdict not in _RISKIEST_FIRST or record.rule == NO_ANSWER or record.agent not in agents.NAMES:
        return None
    return Fixture(
        agent=record.agent,
        tool=record.tool,
        input=as_object(record.input),
        home=home,
        project=record.project or "/",
        cwd=record.cwd or "/",
        verdict=record.verdict,
        rule=record.rule,
    )


def _rescrubbed(fixtures: list[Fixture], replayer: Replayer) -> list[Fixture]:
    """An earlier release may have recorded a secret that it did not know for one."""
    kept: dict[str, Fixture] = {}
    for fixture in fixtures:
        clean = fixture._replace(input=as_object(scrub_input(fixture.input, fixture.tool)))
        if clean == fixture or replayer.confirms(clean):
            kept.setdefault(clean.identity, clean)
    return list(kept.values())


def save(fixtures: list[Fixture], folder: Path) -> list[Path]:
    """One that the folder already holds is left as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    present = {path.stem.rpartition("-")[2]: path for path in folder.glob("*.json")}
    paths: list[Path] = []
    for number, fixture in enumerate(fixtures, 1):
        path = present.get(fixture.identity)
        if path is None:
            path = folder / f"{number:03}-{fixture.verdict}-{fixture.identity}.json"
            _write(path, fixture)
        paths.append(path)
    return paths


def _write(path: Path, fixture: Fixture) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
        file.write(json.dumps({"version": VERSION, **fixture._asdict()}, indent=2) + "\n")


def load(folder: Path) -> Iterator[tuple[Path, Fixture]]:
    paths = sorted(folder.glob("*.json"))
    if not paths:
        raise Refusal(f"there are no cases in {folder}", f"make some with `hookwright fixtures --out {folder}`")
    for path in paths:
        yield path, _read(path)


def _read(path: Path) -> Fixture:
    try:
        fields = as_object(json.loads(read_if_present(path) or b""))
    except (ValueError, RecursionError) as error:
        raise InvalidFile(path, "not valid JSON", getattr(error, "lineno", 0)) from None
    written_in: Any = fields.get("version")
    if written_in not in range(1, VERSION + 1):
        raise InvalidFile(path, f"this is not a case of format {VERSION}", hint="remove it, or upgrade hookwright")
    fields = migrated(fields, written_in, MIGRATIONS)
    if fields.get("verdict") not in _RISKIEST_FIRST or fields.get("agent") not in agents.NAMES:
        raise InvalidFile(path, "its `verdict` or `agent` is not a known one")
    values: Object = {name: as_text(fields.get(name)) for name in Fixture._fields}
    values["input"] = as_object(fields.get("input"))
    return Fixture(**values)
