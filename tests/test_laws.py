"""The laws, over generated documents and over other people's real files."""

import json
import os
import random

import json5
import pytest
from hookwright.installer import InvalidFile, apply, build_pack, load_pack, plan_install, plan_uninstall
from hookwright.installer.editor import JsonDocument
from support import CLAUDE, CODEX, each_real_file, group, is_subsequence

# CI runs these few; FUZZ_SEEDS=5000 scripts/test -k generated runs many.
SEEDS = range(int(os.environ.get("FUZZ_SEEDS", 120)))
EVENTS = ["PreToolUse", "PostToolUse", "Stop", "SessionStart"]
SCALARS = [
    "1.0",
    "-0",
    "1e3",
    "true",
    "null",
    '"caf\\u00e9"',
    '"é 😀"',
    '"a//b /* c */"',
    '"\\"}],"',
    '"\\ud83d\\ude00"',
]


class Spelling:
    """Writes a value in one random style, or with a little of every style."""

    def __init__(self, rng):
        self.rng = rng
        self.unit, self.newline = rng.choice(["  ", "    ", "\t", "", None]), rng.choice(["\n", "\r\n"])
        self.colon, self.lenient, self.messy = rng.choice([":", ": ", " : "]), rng.random() < 0.3, rng.random() < 0.4

    def gap(self, depth):
        gap = "" if self.unit is None else self.newline + self.unit * depth
        if self.messy and self.rng.random() < 0.3:
            gap = self.rng.choice(["", " ", "\n", " \n\n\t"])
        if self.lenient and self.rng.random() < 0.15:
            gap = self.rng.choice([' /* a, "b" ] */', f" // it's {{ , {self.newline}"]) + gap
        return gap

    def spell(self, value, depth=0):
        if not isinstance(value, dict | list):
            return self.rng.choice(SCALARS) if value is ... else json.dumps(value)
        keyed = isinstance(value, dict)
        members = value.items() if keyed else enumerate(value)
        items = []
        for key, item in members:
            name = json.dumps(key) + self.colon if keyed else ""
            items.append(self.gap(depth + 1) + name + self.spell(item, depth + 1))
            if self.messy and self.rng.random() < 0.1:
                items[-1] += " "
        comma = "," if items and self.lenient and self.rng.random() < 0.3 else ""
        inner = ",".join(items) + comma + (self.gap(depth) if items or self.rng.random() < 0.5 else "")
        return f"{{{inner}}}" if keyed else f"[{inner}]"


def noise(rng, depth=0):
    if depth > 2 or rng.random() < 0.5:
        return ...
    size = range(rng.randrange(4))
    return (
        {f"k{i}": noise(rng, depth + 1) for i in size} if rng.random() < 0.5 else [noise(rng, depth + 1) for _ in size]
    )


def document(rng):
    members = [(f"key{i}", noise(rng)) for i in range(rng.randrange(3))]
    if rng.random() < 0.8:
        groups = [group("theirs"), group("other", "Bash"), {"hooks": []}]
        members.append(
            (
                "hooks",
                {event: rng.choices(groups, k=rng.randrange(3)) for event in rng.sample(EVENTS, rng.randrange(4))},
            )
        )
    rng.shuffle(members)
    spelling = Spelling(rng)
    text = rng.choice(["", "", "\ufeff"]) + spelling.gap(0) + spelling.spell(dict(members)) + spelling.gap(0)
    return text.encode(rng.choice(["utf-8", "utf-16-le"]) if text.startswith("\ufeff") else "utf-8")


def pack(rng, name):
    hooks = [
        {"event": rng.choice(EVENTS), "matcher": rng.choice(["", "Bash"]), "command": f"{name} é {rng.randrange(3)}"}
        for _ in range(rng.randint(1, 3))
    ]
    return build_pack({"name": name, "hooks": hooks} | ({"env": {"A": "b"}} if rng.random() < 0.3 else {}))


def foreign_hooks(path):
    """With their positions, read by a parser that is not ours."""
    events = json5.loads(path.read_bytes().decode(json.detect_encoding(path.read_bytes()))).get("hooks", {})
    return {
        (e, i): g
        for e, groups in events.items()
        for i, g in enumerate(groups)
        if g["hooks"] and "hookwright" not in str(g)
    }


@pytest.mark.parametrize("seed", sorted({*SEEDS, 146, 297}))  # these two have an empty group in the middle
def test_any_order_of_packs_in_generated_documents(home, seed):
    rng = random.Random(seed)
    files = [home.write(name, document(rng)) for name in (CLAUDE, CODEX) if rng.random() < 0.9]
    original, theirs = home.snapshot(), [foreign_hooks(path) for path in files]
    for _ in range(rng.randint(1, 7)):
        name, agents = rng.choice("abc"), rng.sample(["claude", "codex"], rng.randint(1, 2))
        if rng.random() < 0.65:
            chosen = pack(rng, name)
            apply(plan_install(chosen, agents=agents))
            assert not plan_install(chosen, agents=agents).changes
        else:
            apply(plan_uninstall([name], agents=agents))
        assert [foreign_hooks(path) for path in files] == theirs
    for name in rng.sample("abc", 3):
        apply(plan_uninstall([name]))
    assert home.snapshot() == original
    assert sorted(path.name for path in home.state.glob("*")) in ([], [".gitignore", "backups", "lock"])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_scanner_agrees_with_json_and_json5_on_generated_damage(home, seed):
    rng = random.Random(seed)
    original = Spelling(rng).spell({"a": noise(rng), "b": [noise(rng)], "c": {"d": noise(rng)}})
    for _ in range(20):
        at = rng.randrange(len(original))
        text = (
            original[:at]
            + rng.choice(["", ",", '"', "/", "/*", "]", "}", "\\", "\n"])
            + original[at + rng.randrange(2) :]
        )
        try:
            ours = JsonDocument(home / "x.json", text.encode()).value
        except InvalidFile:
            with pytest.raises(ValueError):
                json.loads(text)
        else:
            assert ours == json.loads(json.dumps(json5.loads(text)))


PLACES = {
    "claude": CLAUDE,
    "codex": CODEX,
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "crush": ".config/crush/crush.json",
}


@each_real_file
def test_a_real_file_comes_back_byte_for_byte(home, sample):
    agent, original = sample.parent.name, sample.read_bytes()
    path = home.write(PLACES[agent], original)
    apply(plan_install(load_pack("guard"), agents=[agent]))
    assert b"hookwright:guard" in path.read_bytes()
    assert is_subsequence(original, path.read_bytes())
    assert not plan_install(load_pack("guard")).changes
    apply(plan_uninstall())
    assert path.read_bytes() == original
