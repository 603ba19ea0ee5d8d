"""What the guard stores: the bytes of a record, and what a later version makes of today's data."""

import json
import time

import pytest
from hookwright.common.errors import InvalidFile, Refusal
from hookwright.guard import fixtures
from hookwright.guard.policy import parse
from hookwright.guard.policy.load import load_policy
from hookwright.guard.policy.rules import KEYS
from hookwright.journal import reader, record, writer
from hookwright.journal.reader import Journal
from support import ROOT

CALL = {"verdict": "deny", "rule": "old", "session": "abc", "event": "PreToolUse", "agent": "claude", "text": ""}


def renaming(old, new):
    """A migration that changes the name of a rule."""
    return lambda fields: fields | {"rule": fields["rule"].replace(old, new)}


def test_a_line_has_the_order_of_the_record_whatever_it_is_given():
    assert record.encode(CALL, 0) == (
        b'{"v":1,"time":"1970-01-01T00:00:00.000Z","agent":"claude","event":"PreToolUse","session":"abc",'
        b'"verdict":"deny","rule":"old"}\n'
    )


def test_the_searches_for_bytes_find_what_was_written(home):
    now = time.time()
    writer.append(str(home.state), CALL, now - 1)
    writer.append(str(home.state), {"agent": "codex", "event": "Stop", "input": {"a": "b", "agent": "claude"}}, now)
    journal = Journal(home.state)
    assert journal.last_seen(["claude", "qwen"]) == {"claude": record.timestamp(now - 1)}
    assert journal.span_of("ab")[1] == record.day_of(record.timestamp(now - 1))
    assert [found.agent for found in journal.read(only_verdicts=True)] == ["claude"]
    assert [found.agent for found in Journal(home.state).read(record.timestamp(now))] == ["codex"]


def test_the_manual_names_every_field_of_a_record_and_every_key_of_a_rule():
    manual = (ROOT / "docs/guard.md").read_text()
    assert [name for name in (*record.FIELDS, *KEYS) if f"`{name}`" not in manual and f"{name}:" not in manual] == []


def test_a_later_journal_reads_each_earlier_version_and_no_later_one(home, monkeypatch):
    def become(version):
        monkeypatch.setattr(record, "VERSION", version)
        monkeypatch.setattr(reader, "VERSION", version)

    now = time.time()
    for version in (1, 2, 3):
        become(version)
        writer.append(str(home.state), CALL, now)
    monkeypatch.setattr(reader, "MIGRATIONS", {2: renaming("old", "new"), 1: renaming("old", "very old")})
    journal = Journal(home.state)
    found = journal.read(record.timestamp(now), only_verdicts=True)
    assert [call.rule for call in found] == ["very new", "new", "old"] and journal.bad_lines == 0
    become(2)
    with pytest.raises(Refusal, match="newer hookwright"):
        list(Journal(home.state).read())


def test_later_fixtures_read_each_earlier_version_and_no_later_one(home, monkeypatch):
    for version in (1, 2, 3):
        home.write(f"cases/{version}.json", json.dumps({"version": version, **CALL}))
    with pytest.raises(InvalidFile, match=r"2\.json: this is not a case of format 1"):
        list(fixtures.load(home / "cases"))
    monkeypatch.setattr(fixtures, "VERSION", 3)
    assert [fixture.rule for _, fixture in fixtures.load(home / "cases")] == ["old", "old", "old"]
    monkeypatch.setattr(fixtures, "MIGRATIONS", {2: renaming("old", "new"), 1: renaming("old", "very old")})
    assert [fixture.rule for _, fixture in fixtures.load(home / "cases")] == ["very new", "new", "old"]


def test_a_later_policy_reads_todays(home, monkeypatch):
    home.write(".hookwright/policy.yaml", "version: 1\nkeep_days: 7\n")
    monkeypatch.setattr(parse, "VERSION", 2)
    assert load_policy(str(home.state), None).keep_days == 7
