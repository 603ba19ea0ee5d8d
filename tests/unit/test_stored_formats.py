"""Receipts, origins and backups as typed records, and how their formats may change."""

import json
from typing import Literal, NamedTuple

import pytest
from hookwright.installer import Refusal, apply, list_backups, load_pack, plan_install, plan_uninstall
from hookwright.installer.plan.draft import Draft
from hookwright.installer.state import backups, origins, receipts
from hookwright.installer.state.stored import Format
from support import CLAUDE, PACKS


class Part(NamedTuple):
    size: int


class Thing(NamedTuple):
    name: str
    colour: Literal["red", "green"]
    parts: dict[str, list[Part]]
    note: str | None = None


THING = Thing("a", "red", {"left": [Part(1)]})
STORED = {"version": 1, "name": "a", "colour": "red", "parts": {"left": [{"size": 1}]}, "note": None}


def read(format, fields):
    return format.read(json.dumps(fields).encode(), "thing.json")


def test_a_record_comes_back_with_its_types():
    data = Format(Thing).write(THING)
    assert json.loads(data) == STORED
    assert Format(Thing).read(data, "thing.json").parts["left"][0].size == 1


def test_a_field_with_a_default_may_be_missing_and_an_unknown_one_is_ignored():
    fields = {key: value for key, value in STORED.items() if key != "note"}
    assert read(Format(Thing), fields | {"later": 1}) == THING


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 0},
        {"version": True},
        {"version": "1"},
        {"name": 5},
        {"colour": "blue"},
        {"colour": ["red"]},
        {"parts": []},
        {"parts": {"left": [{}]}},
        {"parts": {"left": [{"size": True}]}},
        {"note": 5},
    ],
    ids=str,
)
def test_a_record_of_another_shape_is_damaged(damage):
    assert read(Format(Thing), STORED | damage) is None


@pytest.mark.parametrize("data", [None, b"", b"\xff{", b"[]", b"5", b"{}", b'{"version": 1}', b"[" * 100_000])
def test_what_is_no_record_is_damaged(data):
    assert Format(Thing).read(data, "thing.json") is None


def test_an_optional_field_may_hold_any_stored_type():
    class Loose(NamedTuple):
        part: Part | None
        names: list[str] | None

    for record in (Loose(Part(1), ["a"]), Loose(None, None)):
        assert Format(Loose).read(Format(Loose).write(record), "loose.json") == record


def test_a_field_of_a_type_that_json_lacks_is_a_bug_and_not_damage():
    class Odd(NamedTuple):
        names: tuple[str, ...]

    with pytest.raises(NotImplementedError):
        read(Format(Odd), {"version": 1, "names": []})


def test_each_older_version_passes_through_the_migrations_that_follow_it():
    format = Format(
        Thing,
        migrations=[
            lambda fields: fields | {"name": fields["title"]},
            lambda fields: fields | {"colour": fields["colour"].lower()},
        ],
    )
    assert read(format, STORED | {"version": 1, "name": None, "title": "a", "colour": "RED"}) == THING
    assert read(format, STORED | {"version": 2, "colour": "RED"}) == THING
    assert json.loads(format.write(THING)) == STORED | {"version": 3}
    with pytest.raises(Refusal, match="newer hookwright"):
        read(format, STORED | {"version": 4})


def test_raising_every_version_damages_nothing(home, monkeypatch):
    home.write(CLAUDE, '{"hooks": { }}')
    before = home.snapshot()
    home.run("install", PACKS / "lint", "--agent", "claude", "--agent", "codex")

    def stored():
        draft = Draft(home.machine)
        return receipts.all_receipts(draft), origins.all_origins(draft), list_backups()

    in_version_1 = stored()
    for format in (receipts.RECEIPT, origins.FILE_ORIGIN, backups.BACKUP):
        monkeypatch.setattr(format, "migrations", [dict])
    assert all(in_version_1) and stored() == in_version_1
    apply(plan_install(load_pack("lint")))
    assert json.loads((home.state / "receipts/pack-lint.json").read_bytes())["version"] == 2
    apply(plan_uninstall())
    assert home.snapshot() == before
