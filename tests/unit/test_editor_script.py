"""Settings that are `hook add` lines in a shell script. No script is run here."""

import random
import sys
from pathlib import Path

import pytest
from hookwright.installer import InvalidFile
from hookwright.installer.editor import open_document

PATH = Path("crushrc")
NEW = "hook add Stop --command new"


def opened(text):
    return open_document(PATH, text.encode(), "script")


def edited(data, change):
    document = open_document(PATH, data, "script")
    document.begin_edit()
    change(document.value.setdefault("hooks", {}))
    return document.render()


def append(events):
    events.setdefault("Stop", []).append({"command": "new"})


def remove(events):
    events["Stop"].remove({"command": "new"})


def test_lines_read_as_a_table_of_events():
    document = opened(
        "# hook add Stop --command no\n"
        "hook add Stop --name a --command 'echo \"hi\"' --timeout 5\n"
        "if true; then\n"
        '  hook add Start --matcher ^bash$ \\\n    --command "$HOME/a.sh"\n'
        "fi\n"
    )
    assert document.value == {
        "hooks": {
            "Stop": [{"name": "a", "command": 'echo "hi"', "timeout": 5}],
            "Start": [{"matcher": "^bash$", "command": "$HOME/a.sh"}],
        }
    }
    assert document.conditional == {("hooks", "Start", 0)}
    assert document.line(("hooks", "Stop", 0, "command")) == 2
    assert document.line(("hooks", "Start")) == 4
    assert document.line(("hooks", "Other")) == 1


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("hook add Stop --command=a\n", ["ignored-file"]),
        ("hook add Stop --name a --command b\nhook remove Stop\n", ["switched-off"]),
        ("hook add Stop --name a --command b\nhook rm Stop --name a\n", ["switched-off"]),
        ("hook add Stop --name a --command b\nhook rm Stop --name other\n", []),
        ("hook add Stop --name a --command b\ntest -f c && hook remove Stop\n", []),
    ],
)
def test_a_line_that_does_not_work_is_a_flaw(text, codes):
    assert [flaw.code for flaw in opened(text).flaws] == codes


def test_a_broken_script_is_refused_with_its_line():
    with pytest.raises(InvalidFile, match="not a valid shell script") as error:
        opened("# fine\n\nif true; then\n")
    assert error.value.line == 3


def test_a_missing_file_is_an_empty_script():
    document = open_document(PATH, None, "script")
    assert document.value == {}
    assert document.blank
    assert document.render() is None
    assert edited(None, append) == f"{NEW}\n".encode()


def test_a_missing_file_is_opened_without_the_parser(home):
    code = (
        "import sys; from hookwright.installer.editor import open_document; "
        "open_document('crushrc', None, 'script'); print('tree_sitter' in sys.modules)"
    )
    assert home.call([sys.executable, "-c", code]).stdout == "False\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{NEW}\n"),
        ("# mine\n", f"# mine\n{NEW}\n"),
        ("# mine", f"# mine\n{NEW}"),
        ("a\r\nb\r\n", f"a\r\nb\r\n{NEW}\r\n"),
        ("a\nexit 0\nb\n", f"a\n{NEW}\nexit 0\nb\n"),
        ("a; exit 0\n", f"{NEW}\na; exit 0\n"),
        ("a\ntest -f b && . b\n", f"a\n{NEW}\ntest -f b && . b\n"),
        ("test -f a || exit\nhook remove Stop\n", f"test -f a || exit\nhook remove Stop\n{NEW}\n"),
        ("f() { return; }\n", f"f() {{ return; }}\n{NEW}\n"),
    ],
)
def test_a_new_line_stands_where_it_will_run_and_can_be_taken_back(before, after):
    assert edited(before.encode(), append) == after.encode()
    assert edited(after.encode(), remove) == before.encode()


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["\ufeff# é\n", "\ufeff# é", "\ufeff"])
def test_the_encoding_and_the_bom_stay(text, codec):
    longer = edited(text.encode(codec), append)
    assert longer.startswith("\ufeff".encode(codec))
    assert NEW.encode(codec) in longer
    assert edited(longer, remove) == text.encode(codec)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"a\n  {NEW}\nb\n", "a\nb\n"),
        ("a\nhook add Stop \\\n  --command new\nb\n", "a\nb\n"),
        (f"{NEW}  # why\n", ":  # why\n"),
        (f"if a; then\n  {NEW}\nfi\n", "if a; then\n  :\nfi\n"),
        (f"echo é && {NEW}\r\n", "echo é && :\r\n"),
        (f"{NEW}; {NEW}; b\n", ":; :; b\n"),
    ],
)
def test_removing_leaves_a_valid_script_with_its_comments(before, after):
    assert edited(before.encode(), dict.clear) == after.encode()


@pytest.mark.parametrize("own_end", ["\n", "\r\n"])
@pytest.mark.parametrize("other_end", ["\n", "\r\n"])
def test_a_changed_line_keeps_its_place_and_its_end(own_end, other_end):
    script = f"a{other_end}  hook add Stop --command %s # why{own_end}b{other_end}"
    result = edited((script % "old").encode(), lambda events: events["Stop"][0].update(command="it's new"))
    assert result.decode() == script % """'it'"'"'s new'"""


STATEMENTS = [
    "",
    "# it's a comment",
    "export A=é",
    "hook add Stop --command 'theirs; too'",
    "hook add Start \\\n  --command a",
    "hook remove Start",
    "test -f a || exit 0",
    "exit",
    "a; b",
    "if a; then\n  hook add Stop --command b\nfi",
    "cat <<EOF\nhook add Stop --command text\nEOF\ntrue",
]


@pytest.mark.parametrize("seed", range(40))
def test_append_and_remove_are_inverses_in_generated_scripts(seed):
    rng = random.Random(seed)
    for _ in range(10):
        text = "\n".join(rng.choices(STATEMENTS, k=rng.randrange(6))) + rng.choice(["", "\n"])
        original = text.replace("\n", rng.choice(["\n", "\r\n"])).encode()
        assert edited(original, lambda events: None) == original
        assert edited(edited(original, append), remove) == original
