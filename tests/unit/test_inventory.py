"""The one model of the hooks that exist, and comparing against it."""

import copy
import json

from hookwright.installer import load_pack
from hookwright.installer.inventory import take_inventory
from hookwright.installer.items import KINDS, hooks
from hookwright.installer.operations.wanted import as_installed
from hookwright.installer.state.receipts import InstallKey
from support import CLAUDE, CODEX, PACKS, group


def ids(home):
    return {hook.entry.command: hook.id for hook in take_inventory(home.machine).hooks}


def test_an_id_survives_moves_and_reformatting(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group("a", timeout=5), group("b")]}})
    before = ids(home)
    joined = {"hooks": [*group("b")["hooks"], *group("a", timeout=5)["hooks"]]}
    home.write(CLAUDE, json.dumps({"model": "opus", "hooks": {"Stop": [group("c"), joined]}}, sort_keys=True))
    assert ids(home).items() > before.items()


def test_no_two_hooks_share_an_id(home):
    groups = [group("a"), group("a"), group("a", "Bash"), group("a", timeout=5)]
    home.project()
    for name in (CLAUDE, CODEX, f"project/{CLAUDE}"):
        home.write(name, {"hooks": {"PreToolUse": groups, "PostToolUse": groups}})
    assert len({hook.id for hook in take_inventory(home.machine).hooks}) == 3 * 2 * 4


def test_comparing_finds_the_drift_and_changes_nothing(home):
    home.run("install", PACKS / "bell.yaml", "--agent", "claude")
    home.write(CLAUDE, {"hooks": {"Stop": [group("echo dong # hookwright:bell")]}})
    inventory = take_inventory(home.machine)
    wanted = as_installed(load_pack("bell"), InstallKey("bell", "user", ""), ["claude"], inventory)
    (file,) = inventory.files
    as_read = copy.deepcopy(file.document.value)

    drifts = {kind: kind.compare(wanted, inventory) for kind in KINDS}

    (found,) = drifts[hooks][0].files
    assert [old.id for old, _ in found.edited] == [hook.id for hook in found.renewed] == [inventory.hooks[0].id]
    assert [hook.event for hook in found.missing] == ["PreToolUse"]
    assert file.document.value == as_read
    plan = inventory.draft.plan("compare", again=None)
    assert (plan.changes, plan.notes, plan.next_steps) == ((), (), ())
