"""Random histories of installs, edits and restores, compared with a model of what should be wired."""

import json
import random
from contextlib import suppress

import pytest
from hookwright.installer import (
    Refusal,
    apply,
    build_pack,
    list_backups,
    load_pack,
    plan_install,
    plan_restore,
    plan_uninstall,
)
from hookwright.installer.editor import JsonDocument
from hookwright.installer.packs.marks import mark_of
from hookwright.installer.plan.draft import Draft
from hookwright.installer.state.receipts import all_receipts
from support import CLAUDE, CODEX, each_real_file, group
from test_laws import EVENTS, PLACES, SEEDS, document, foreign_hooks, pack

FILES = {"claude": CLAUDE, "codex": CODEX}
HISTORIES = SEEDS[: len(SEEDS) // 3]  # each takes many runs


def read(path):
    data = path.read_bytes() if path.exists() else b"{}"
    return JsonDocument(path, data).value


def positions(path):
    events = read(path).get("hooks", {})
    found = {}
    for event, groups in events.items():
        for index, each in enumerate(groups):
            for handler in each["hooks"]:
                found.setdefault((event, json.dumps(handler, sort_keys=True)), set()).add(index)
    return found


def edit_by_hand(rng, path, word):
    """Adds a setting or a hook, and may reformat the file and reorder its keys as an agent does."""
    settings = JsonDocument(path, path.read_bytes() if path.exists() else None)
    settings.begin_edit()
    if rng.random() < 0.4:
        settings.value[word] = [1, True]
    else:
        settings.value.setdefault("hooks", {}).setdefault(rng.choice(EVENTS), []).append(group(word))
    data = settings.render()
    if rng.random() < 0.5:
        data = json.dumps(settings.value, indent=rng.choice([None, 2, 4]), sort_keys=True).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)


def assert_packs_match_their_receipts(home):
    """Installing each pack as its receipt has it would change no entry and no stub, and no other is wired."""
    receipts = all_receipts(Draft(home.machine))
    for receipt in receipts:
        plan = plan_install(build_pack(receipt.pack), agents=list(receipt.agents))
        assert [change.path for change in plan.changes if change.role != "receipt"] == []
    for name in set("abc") - {receipt.key.name for receipt in receipts}:
        assert not any(f"hookwright:{name}" in str(read(home / file)) for file in FILES.values())


def act(rng, home):
    """Installs, upgrades, uninstalls or restores."""
    name, backups = rng.choice("abc"), list_backups()
    choice = rng.random()
    if choice < 0.45 or not backups:
        installed = [r.agents for r in all_receipts(Draft(home.machine)) if r.key.name == name]
        agents = {*rng.sample(list(FILES), rng.randint(1, 2)), *(agent for each in installed for agent in each)}
        apply(plan_install(pack(rng, name), agents=sorted(agents)))
    elif choice < 0.6:
        apply(plan_uninstall([name]))
    else:
        before = positions(home / CODEX)
        with suppress(Refusal):
            apply(plan_restore(rng.choice(backups).id))
        after = positions(home / CODEX)
        for hook in before.keys() & after.keys():
            assert before[hook] & after[hook] or "hookwright" in hook[1], "Codex trusts hooks by position"


@pytest.mark.parametrize("seed", sorted({*HISTORIES, 454, 476}))  # these two have mixed line ends
def test_any_generated_history_with_restores_ends_in_the_original_bytes(home, seed):
    rng = random.Random(seed)
    for file in FILES.values():
        if rng.random() < 0.7:
            home.write(file, document(rng))
    original = home.snapshot()
    for _ in range(rng.randint(4, 10)):
        act(rng, home)
        assert_packs_match_their_receipts(home)
    for name in rng.sample("abc", 3):
        apply(plan_uninstall([name]))
    assert home.snapshot() == original
    assert sorted(path.name for path in home.state.glob("*")) == [".gitignore", "backups", "lock"]


@pytest.mark.parametrize("seed", HISTORIES)
def test_no_generated_history_loses_or_moves_what_the_user_wrote(home, seed):
    rng = random.Random(seed)
    for file in FILES.values():
        home.write(file, document(rng))
    written = []
    for number in range(rng.randint(4, 8)):
        theirs = foreign_hooks(home / CODEX)
        act(rng, home)
        assert foreign_hooks(home / CODEX) == theirs
        assert_packs_match_their_receipts(home)
        for path, word in written:
            assert str(read(path)).count(f"'{word}'") == 1
        if rng.random() < 0.6:
            written.append((home / rng.choice(list(FILES.values())), f"mine{number}"))
            edit_by_hand(rng, *written[-1])


@pytest.mark.parametrize("seed", HISTORIES)
def test_a_generated_run_is_undone_beneath_other_packs_and_edits(home, seed):
    """Nothing here collides, so nothing may be refused."""
    rng = random.Random(seed)
    path = home.write(CLAUDE, document(rng))
    if rng.random() < 0.7:
        apply(plan_install(pack(rng, "a"), agents=["claude"]))
    wired = {hook for hook in positions(path) if "hookwright:a" in hook[1]}
    upgrade = plan_install(pack(rng, "a"), agents=["claude"])
    number = apply(upgrade if upgrade.changes and not (wired and rng.random() < 0.4) else plan_uninstall("a")).backup
    apply(plan_install(pack(rng, "b"), agents=["claude"]))
    edit_by_hand(rng, path, "mine")
    others = {hook for hook in positions(path) if "hookwright:a" not in hook[1]}
    apply(plan_restore(number))
    assert positions(path).keys() == wired | others
    assert "'mine'" in str(read(path))
    assert_packs_match_their_receipts(home)


@pytest.mark.parametrize("seed", HISTORIES)
def test_after_a_generated_forced_restore_every_entry_fits_its_pack(home, seed):
    rng = random.Random(seed)
    if rng.random() < 0.7:
        home.write(CLAUDE, document(rng))
    original = home.snapshot()
    for _ in range(rng.randint(3, 7)):
        act(rng, home)
    apply(plan_restore(rng.choice(list_backups()).id, force=True))
    receipts = {receipt.key.name: receipt for receipt in all_receipts(Draft(home.machine))}
    for agent, file in FILES.items():
        wired = {mark_of(json.loads(handler)["command"]) for _, handler in positions(home / file)}
        for name in sorted(wired - {None}):
            plan = plan_install(build_pack(receipts[name].pack), agents=[agent])
            assert {change.path for change in plan.changes}.isdisjoint(
                {home / file, home.state / "packs" / name / "run"}
            )
    apply(plan_uninstall(list("abc")))
    assert home.snapshot() == original


@each_real_file
def test_a_run_is_undone_beneath_another_in_a_real_file(home, sample):
    agent, original = sample.parent.name, sample.read_bytes()
    path = home.write(PLACES[agent], original)
    for name in "ab":
        hooks = [{"event": "PreToolUse", "command": f"{name}-hook"}]
        apply(plan_install(build_pack({"name": name, "hooks": hooks}), agents=[agent]))
    apply(plan_restore(1))
    assert b"hookwright:a" not in path.read_bytes() and b"hookwright:b" in path.read_bytes()
    apply(plan_uninstall("b"))
    assert path.read_bytes() == original

    number = apply(plan_install(load_pack("guard"), agents=[agent])).backup
    path.write_text(json.dumps(read(path) | {"later": True}, sort_keys=True))
    apply(plan_restore(number))
    assert read(path) == JsonDocument(path, original).value | {"later": True}
