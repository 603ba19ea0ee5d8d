"""The shell reader finds the words that a real shell does. All that runs here is `printf`, on generated text."""

import os
import random
import sys
from unittest.mock import ANY, Mock

import pytest
from hookwright import shell
from hookwright.shell import walker

FALSE_BLANKS = [c for c in map(chr, range(sys.maxunicode + 1)) if c.isspace() and c not in " \t\n"]
FALSE_BLANKS += ["\u180e", "\u200b", "\u2060", "\ufeff"]
VARIABLES = {"HOME": "/my\u3000home", "v": "a\xa0b\rc d\te", "empty": "", "edges": " a\nb ", "tilde": "~/a"}
PRINT = r"printf '%s\0' start"

# Any two of these make a harmless word, on which dash and bash agree.
QUOTES = ["a", "/", "=", "''", '""', "'a b'", '" "', '"\n"', "'\"'", '"\'"', "'$v'", "'#'"]
ESCAPES = [r"\\", r"\'", r"\"", r"\$", r"\ ", r"\#", r"'\'", r'"\a"', r'"\\"', r'"\""', r'"\$v"', "a\\\nb", '"a\\\nb"']
EXPANSIONS = ["${v}", '"$v"', '" $v "', "${empty}", '"$empty"', "${edges}", '"$edges"', "$(echo a b)", '"`echo a b`"']
DEFAULTS = ["${v:-a}", "${empty:-a b}", '${empty:-"a b"}', '"${empty:-a b}"', "${empty-a}", "${empty:-~/a}"]
TILDES = ["a~", "'~'", '"~/"', r"\~", "${tilde}", "$(echo '~')"]
PARTS = QUOTES + ESCAPES + EXPANSIONS + DEFAULTS + TILDES


def letters(rng, also=""):
    return "".join(rng.choice(rng.choice(["ab/.-é", FALSE_BLANKS, also or "x"])) for _ in range(rng.randint(1, 3)))


def plain_word(rng):
    return rng.choice([letters(rng), "'" + letters(rng, " \t") + "'", '"' + letters(rng, " \t") + '"'])


def any_word(rng):
    def part():
        quoted = letters(rng, " \t\n")
        escaped = "\\" + rng.choice([" ", "\t", rng.choice(FALSE_BLANKS)])
        return rng.choice([plain_word(rng), escaped, "${v}", f'"{quoted}${{v}}{quoted}"', f"$(echo x{letters(rng)})"])

    return "".join(part() for _ in range(rng.randint(1, 3)))


def read_words(text):
    script = shell.read(text, VARIABLES, "/")
    assert script.complete, text
    return next(command.args[1:] for command in script.commands if command.name == "printf")


def real_words(home, texts):
    done = home.sh("\nprintf '\\1'\n".join(texts), env=VARIABLES)
    assert done.stderr == ""
    return [printed.split("\0")[:-1] for printed in done.stdout.split("\1")]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 20))))
def test_generated_arguments_are_split_as_sh_splits_them(home, seed):
    rng = random.Random(seed)
    texts = []
    for word in [plain_word, any_word] * 15:
        arguments = "".join(rng.choice([" ", "\t", "  "]) + word(rng) for _ in range(rng.randint(1, 4)))
        texts += [PRINT + arguments, f"{PRINT}{arguments}; true"]  # only the first can do without the parser
    for text, expected in zip(texts, real_words(home, texts), strict=True):
        assert read_words(text) == expected, text


@pytest.mark.parametrize("ending", ["", "; true"])
def test_no_other_space_parts_words_or_opens_a_comment(home, ending):
    shapes = ["a_b", "_a", "a_", "_", "'a'_'b'", "a_#b", "~/a_b", '"$HOME/a_b"', '"_$HOME"', "`echo a_b`", "a\\_\ntrue"]
    texts = [f"{PRINT} {shape.replace('_', blank)}{ending}" for shape in shapes for blank in FALSE_BLANKS]
    assert [read_words(text) for text in texts] == real_words(home, texts)


@pytest.mark.parametrize("ending", ["", "; true"])
@pytest.mark.parametrize("first", ["", "~/", *PARTS])
def test_any_two_parts_of_a_word_join_as_sh_joins_them(home, first, ending):
    texts = [f"{PRINT} {first}{second} end{ending}" for second in PARTS]
    for text, expected in zip(texts, real_words(home, texts), strict=True):
        assert read_words(text) == expected, text


@pytest.mark.parametrize(
    "arguments", ["a  b\tc", "'a b' \"c d\" ''", "'$v' '\\'", "~ ~/a a~ '~' \"~/a\"", "a # b 'c", "a\xa0b \u3000"]
)
def test_both_ways_of_reading_are_taken_and_agree_with_sh(home, monkeypatch, arguments):
    parser = Mock(wraps=walker.parse_leniently)
    monkeypatch.setattr(walker, "parse_leniently", parser)
    plain = f"{PRINT} {arguments}"
    compound = f"true; {plain}"
    assert [read_words(plain), read_words(compound)] == real_words(home, [plain, compound])
    parser.assert_called_once_with(compound, ANY)


@pytest.mark.parametrize("ending", ["", "; true"])
def test_a_tilde_with_a_name_is_that_users_home(home, ending):
    text = f"{PRINT} ~root ~root/a{ending}"
    assert [read_words(text)] == real_words(home, [text])


@pytest.mark.parametrize("feed", ["echo 'a\xa0b c'", r"echo $'a\u00a0b\tc'"])
def test_xargs_splits_at_blanks_only(feed):
    assert shell.read(f"{feed} | xargs ls", {}, "/").commands[-1].args == ["a\xa0b", "c"]
