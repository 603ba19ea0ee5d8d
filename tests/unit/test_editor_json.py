"""The JSON editor, for edits that no install makes."""

import json
import random

import pytest
from hookwright.installer.editor import JsonDocument
from support import is_subsequence
from test_laws import SEEDS, Spelling, noise


def edited(text, change):
    document = JsonDocument("x.json", text.encode())
    document.begin_edit()
    change(document.value)
    return document.render().decode()


@pytest.mark.parametrize(("old", "new"), [("1", True), ("0", False), ("true", 1), ("false", 0)])
def test_a_boolean_is_not_a_number(old, new):
    text = '{"a": {"b": [%s], "c": 1e3}}'
    assert edited(text % old, lambda value: value["a"].update(b=[new])) == text % json.dumps(new)


@pytest.mark.parametrize(
    ("text", "index", "expected"),
    [
        ('{"a": [1e3, 2.50, 1]}', 0, '{"a": [1, 1e3, 2.50, 1]}'),
        ('{"a":[1e3,2.50]}', 1, '{"a":[1e3,1,2.50]}'),
        (
            '{"a": [\n  1e3, // first\n  // second\n  2.50\n]}',
            1,
            '{"a": [\n  1e3, // first\n  1,\n  // second\n  2.50\n]}',
        ),
    ],
)
def test_an_item_in_the_middle_leaves_the_others_and_their_comments(text, index, expected):
    assert edited(text, lambda value: value["a"].insert(index, 1)) == expected


def test_comments_outlive_the_value_that_held_them():
    assert "/* mine */" in edited('{"a": [1 /* mine */]}', lambda value: value.update(a=False))


@pytest.mark.parametrize("seed", SEEDS)
def test_inserting_into_a_generated_list_only_adds_and_can_be_taken_back(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 5)
    text, index = Spelling(rng).spell({"a": [noise(rng) for _ in range(size)]}), rng.randrange(size)
    longer = edited(text, lambda value: value["a"].insert(index, {"new": [1]}))
    assert is_subsequence(text, longer)
    assert edited(longer, lambda value: value["a"].pop(index)) == text
