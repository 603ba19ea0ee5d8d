"""TOML files are read, with the line of each value, and never edited."""

from pathlib import Path

import pytest
from hookwright.installer import InvalidFile, Refusal
from hookwright.installer.editor import open_document

PATH = Path("config.toml")
HOOKS = """\
model = "o3"  # [not.a.table]

[[hooks.Stop]]
[[hooks.Stop.hooks]]
command = "one"

[[hooks.Stop]]
matcher = "x"
  [[hooks.Stop.hooks]]
  command = "two"
  [[hooks.Stop.hooks]]
  command = "three"

[projects."/home/user/a.b"]
trust.level = 'trusted'
"""


def opened(text, codec="utf-8"):
    return open_document(PATH, text.encode(codec), "toml")


@pytest.mark.parametrize("data", [None, b"", b"# a comment\n"])
def test_a_missing_or_empty_file_holds_nothing(data):
    document = open_document(PATH, data, "toml")
    assert document.value == {}
    assert document.quirks == {}
    assert document.line(("hooks",)) == 1


@pytest.mark.parametrize("data", [None, b"", b"a = 1\n"])
@pytest.mark.parametrize("step", ["begin_edit", "render"])
def test_an_edit_is_refused(data, step):
    document = open_document(PATH, data, "toml")
    with pytest.raises(Refusal, match=r"config\.toml is TOML") as refusal:
        getattr(document, step)()
    assert refusal.value.hint


@pytest.mark.parametrize(
    ("key_path", "line"),
    [
        (("model",), 1),
        (("hooks",), 3),
        (("hooks", "Stop", 0, "hooks", 0, "command"), 5),
        (("hooks", "Stop", 1), 7),
        (("hooks", "Stop", 1, "matcher"), 8),
        (("hooks", "Stop", 1, "hooks", 0, "command"), 10),
        (("hooks", "Stop", 1, "hooks", 1, "command"), 12),
        (("hooks", "Stop", 1, "hooks", 1, "timeout"), 11),
        (("projects", "/home/user/a.b", "trust", "level"), 15),
        (("elsewhere",), 1),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_value_has_its_line_or_that_of_the_nearest_that_holds_it(key_path, line, newline):
    assert opened(HOOKS.replace("\n", newline)).line(key_path) == line


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_bom_does_not_hide_the_first_table(codec):
    document = opened('\ufeff[features]\nname = "é"\n', codec)
    assert document.value == {"features": {"name": "é"}}
    assert document.line(("features", "name")) == 2


@pytest.mark.parametrize(
    "value",
    [
        '"""\n[ -f a ] && b\n"""',
        "'''\ntimeout=1\n'''",
        '"""a \\""" "\n[b]\n""""',
        "[\n[1]\n]",
        "[  # it's [open\n\"]\", '\\',\n]",
    ],
)
def test_a_line_within_a_value_is_no_table_or_key(value):
    document = opened(f"[hook]\ncommand = {value}\ntimeout = 5\n")
    assert document.line(("hook", "timeout")) == 5


@pytest.mark.parametrize(("text", "line"), [("a = 1\nb = \n", 2), ("a = 1\n\na = 2\n", 3), ('{"a": 1}', 1)])
def test_a_mistake_or_a_duplicate_key_is_refused_with_its_line(text, line):
    with pytest.raises(InvalidFile, match="not valid TOML") as error:
        opened(text)
    assert error.value.line == line
