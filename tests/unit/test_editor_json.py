"""The JSON editor changes what it is told to, in the style of the file, and no other byte."""

import json
import random
from pathlib import Path

import pytest
from hookwright.installer import InvalidFile
from hookwright.installer.editor import open_document
from hookwright.installer.editor.json_document import made_strict
from support import is_subsequence
from test_laws import SEEDS, Spelling, noise

PATH = Path("settings.json")


def opened(text, codec="utf-8"):
    return open_document(PATH, text.encode(codec), "json")


def edited(text, change, codec="utf-8"):
    document = opened(text, codec)
    document.begin_edit()
    change(document.value)
    return document.render().decode(codec)


def append(value):
    value["new"] = {"b": [1]}


def remove(value):
    del value["new"]


def test_a_missing_file_stays_missing_until_something_is_put_in():
    document = open_document(PATH, None, "json")
    assert document.blank
    assert document.render() is None
    document.begin_edit()
    document.value["a"] = 1
    assert document.render() == b'{\n  "a": 1\n}\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a":1}', '{"a":1,"new":{"b":[1]}}'),
        ('{ "a": 1 }', '{ "a": 1, "new": { "b": [1] } }'),
        ('{\n\t"a" : 1\n}', '{\n\t"a" : 1,\n\t"new" : {\n\t\t"b" : [\n\t\t\t1\n\t\t]\n\t}\n}'),
        ('{\r\n "a": 1\r\n}\r\n', '{\r\n "a": 1,\r\n "new": {\r\n  "b": [\r\n   1\r\n  ]\r\n }\r\n}\r\n'),
        ('{"a": 1,}', '{"a": 1, "new": {"b": [1]},}'),
        ('{"a": 1 /* why */}', '{"a": 1, /* why */ "new": {"b": [1]}}'),
        ('{"a": 1 // why\n}', '{"a": 1, // why\n  "new": {"b": [1]}\n}'),
        ('{"a":     1, "model": 2}', '{"a":     1, "model": 2, "new":   {"b": [1]}}'),
        ('{"a": 1, "a": "//"}', '{"a": 1, "a": "//", "new": {"b": [1]}}'),
    ],
)
def test_a_new_member_follows_the_style_of_the_file_and_can_be_taken_back(before, after):
    assert edited(before, append) == after
    assert edited(after, remove) == before


def test_an_emptied_container_gets_the_padding_that_it_is_given():
    assert opened('{"a": [ ]}').padding(("a",)) == " "
    document = opened('{"a": [1], "b": [2]}')
    document.begin_edit()
    document.paddings["a",] = " "
    document.value["a"].clear()
    document.value["b"].clear()
    assert document.render() == b'{"a": [ ], "b": []}'


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_the_encoding_and_the_bom_stay(codec):
    assert edited('\ufeff{"a": "é"}', lambda value: value.update(b="😀"), codec) == '\ufeff{"a": "é", "b": "😀"}'


def test_a_file_that_escapes_its_text_gets_escaped_text():
    assert edited(r'{"a": "\u00e9"}', lambda value: value.update(b="ü")) == r'{"a": "\u00e9", "b": "\u00fc"}'


@pytest.mark.parametrize(
    ("text", "codec", "quirks"),
    [
        ('{"url": "http://a/*,]"}', "utf-8", {}),
        ('{\n"a": 1, // why\n"b": [2,]\n}', "utf-8", {"comment": 2, "trailing comma": 3}),
        ("\ufeff{}", "utf-8", {"BOM": 1}),
        ("\ufeff{}", "utf-16-le", {"UTF-16": 1}),
    ],
)
def test_quirks_are_noted_with_their_lines(text, codec, quirks):
    assert opened(text, codec).quirks == quirks


def test_a_file_is_made_strict_by_taking_only_its_quirks_out():
    text = '\ufeff{\r\n  // why\r\n  "a": [1e3,], /* b */\r\n}\r\n'
    assert made_strict(PATH, text.encode("utf-16-le")) == b'{\r\n  "a": [1e3]\r\n}\r\n'


@pytest.mark.parametrize(("key_path", "line"), [((), 2), (("a",), 3), (("a", 1), 6), (("a", 1, "b"), 7), (("a", 9), 3)])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_value_has_its_line_or_that_of_the_nearest_that_holds_it(key_path, line, newline):
    lines = ["// first", "{", '"a":', "[1, /* two", "lines */", "{", '"b": 2}]}']
    assert opened(newline.join(lines)).line(key_path) == line


@pytest.mark.parametrize(
    ("text", "problem", "line"),
    [
        ('{\n"a": 1\n"b": 2}', "expecting ',' delimiter", 3),
        ('{\n"a": [1', "ends in the middle", 2),
        ("{\n“a”: 1}", "typographic quote", 2),
        ('{\n<<<<<<< HEAD\n"a": 1}', "merge conflict", 2),
        ("{a: 1}", "JSON5", 1),
        ('{"a": NaN}', "not a JSON value", 1),
        ("\n[]", "holds a list", 2),
    ],
)
def test_a_mistake_is_named_with_its_line(text, problem, line):
    with pytest.raises(InvalidFile, match=problem) as error:
        opened(text)
    assert error.value.line == line


@pytest.mark.parametrize("value", [float("nan"), "\ud800", {1: "a key that is no text"}])
def test_a_value_that_cannot_be_written_is_refused(value):
    with pytest.raises(InvalidFile, match="would not come out as intended"):
        edited("{}", lambda settings: settings.update(a=value))


def test_of_two_equal_keys_the_last_counts():
    document = opened('{"a": 1,\n"a": {"b": 1, "b": 2}}')
    assert document.value == {"a": {"b": 2}}
    assert document.duplicates == [("a",), ("a", "b")]
    assert document.line(("a",)) == 2


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda value: value["a"].append(4), '{"a": [1], "b": 2, "a": [1e3, 3, 4]}'),
        (lambda value: value.pop("a"), '{"b": 2}'),
        (lambda value: value.update(c=value.pop("a")), '{"b": 2, "c": [1e3, 3]}'),
    ],
    ids=["change", "remove", "rename"],
)
def test_an_edit_of_a_duplicate_key_reaches_the_one_that_counts(change, expected):
    assert edited('{"a": [1], "b": 2, "a": [1e3, 3]}', change) == expected


def test_a_renamed_list_keeps_its_place_and_its_text():
    renamed = edited('{"a" : [1e3 /* why */], "b": 2}', lambda value: value.update(c=value.pop("a")))
    assert renamed == '{"c" : [1e3 /* why */], "b": 2}'


@pytest.mark.parametrize(("old", "new"), [("1", True), ("0", False), ("true", 1), ("false", 0)])
def test_a_boolean_is_not_a_number(old, new):
    text = '{"a": {"b": [%s], "c": 1e3}}'
    assert edited(text % old, lambda value: value["a"].update(b=[new])) == text % json.dumps(new)
    assert edited(f'{{"a": {old}}}', lambda value: value.update(a=new)) == json.dumps({"a": new})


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


@pytest.mark.parametrize("seed", SEEDS)
def test_members_appended_to_a_generated_object_can_be_removed_in_any_order(seed):
    rng = random.Random(seed)
    text = original = Spelling(rng).spell({"a": noise(rng), "b": noise(rng)})
    for key in "xyz":
        text = edited(text, lambda value, key=key: value.update({key: [{"new": 1}]}))
    assert is_subsequence(original, text)
    for key in rng.sample("xyz", 3):
        text = edited(text, lambda value, key=key: value.pop(key))
    assert text == original


def containers(value):
    if isinstance(value, dict | list):
        yield value
        children = value.values() if isinstance(value, dict) else value
        for child in children:
            yield from containers(child)


def change_at_random(rng, value):
    """Adds, removes, replaces or moves one member, at any depth."""
    container = rng.choice(list(containers(value)))
    item = rng.choice([7, True, "é", [], {"new": [0]}])
    if container and rng.random() < 0.6:
        steps = list(container) if isinstance(container, dict) else range(len(container))
        item = rng.choice([item, container.pop(rng.choice(steps))])
        if rng.random() < 0.3:
            return
    if isinstance(container, dict):
        container[rng.choice(["k0", "k1", "other"])] = item
    else:
        container.insert(rng.randint(0, len(container)), item)


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_edits_give_the_wanted_value_and_keep_every_comment(seed):
    rng = random.Random(seed)
    for second_key in ['"k1"', '"k0"'] * 3:
        text = Spelling(rng).spell({"k0": noise(rng), "k1": [noise(rng), noise(rng)]})
        document = opened(text.replace('"k1"', second_key))
        document.begin_edit()
        for _ in range(rng.randint(1, 4)):
            change_at_random(rng, document.value)
        result = opened(document.render().decode())
        assert json.dumps(result.value, sort_keys=True) == json.dumps(document.value, sort_keys=True)
        assert sorted(result.comments()) == sorted(document.comments())
