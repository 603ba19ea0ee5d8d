"""A new kind of item is one module. This one makes a pack's `note` the agent's status line."""

import json
import sys

import pytest
from hookwright.common.values import as_text, dig
from hookwright.installer import Refusal, apply, build_pack, plan_install, plan_refresh, plan_restore, plan_uninstall
from hookwright.installer.items import KINDS
from hookwright.installer.operations import install, uninstall
from hookwright.installer.packs.marks import mark_of, marked
from support import CLAUDE

KEY = ("statusLine",)


def present_in(file):
    return as_text(dig(file.document.value, *KEY, "command"))


def compare(wanted, inventory):
    """The command that each file should have, or None."""
    drift = {}
    for agent in wanted.agents:
        if agent.name == "claude":  # a real kind would ask `agent.locations`
            file = inventory.file(agent, inventory.setup(agent).own_sources(wanted.key.scope)[0])
            wanted.renderer.refuse_what_is_private("the status line", {"command": wanted.pack.note})
            command = wanted.renderer.shell_text(wanted.pack.note, agent)
            drift[file] = marked(command, wanted.pack.name) if command else None
    return drift


def stage(drift, wanted, staging):
    for file, command in drift.items():
        present = present_in(file)
        is_ours = mark_of(present) == wanted.pack.name
        if command and (is_ours or not present):
            if not present or (present != command and not wanted.keep_edits):
                staging.editor(file).set(KEY, {"type": "command", "command": command})
            staging.record(wanted.key, file.agent, file.source)
            staging.served.add(file.agent)
        elif is_ours:
            staging.editor(file).unset(KEY)


def unstage(removal, inventory, staging):
    packs = set()
    for file in removal.settings_files:
        if removal.means(pack := mark_of(present_in(file))):
            staging.editor(file).unset(KEY)
            packs.add(pack)
    return packs


@pytest.fixture(autouse=True)
def with_this_kind(monkeypatch):
    for operation in (install, uninstall):
        monkeypatch.setattr(operation, "KINDS", (*KINDS, sys.modules[__name__]))


def pack(name="acme", note="acme status {{level}}", hook_in=("claude", "codex")):
    hook = {"event": "Stop", "command": f"{name} hook", "agents": list(hook_in)}
    return build_pack({"name": name, "vars": {"level": "a b"}, "note": note, "hooks": [hook]})


LINE_ALONE = {"hook_in": ["codex"]}
HOOK_ALONE = {"note": ""}
NEITHER = LINE_ALONE | HOOK_ALONE


def test_it_is_installed_once_and_restore_takes_it_out(home):
    before = home.snapshot()
    plan = apply(plan_install(pack(**LINE_ALONE))).plan
    assert plan.summary == "acme is installed in Claude Code and Codex."
    assert home.load(CLAUDE) == {"statusLine": {"type": "command", "command": marked("acme status 'a b'", "acme")}}
    assert plan_install(pack(**LINE_ALONE)).changes == ()
    apply(plan_restore())
    assert home.snapshot() == before


@pytest.mark.parametrize("original", [None, "", "{ }\n", '{"hooks": {}}', '{\n\t"model": "opus"\n}'])
@pytest.mark.parametrize("second", [{}, LINE_ALONE, HOOK_ALONE, NEITHER], ids=str)
@pytest.mark.parametrize("first", [{}, LINE_ALONE, HOOK_ALONE], ids=str)
def test_it_shares_a_file_with_hooks_and_the_bytes_come_back(home, original, first, second):
    if original is not None:
        home.write(CLAUDE, original)
    before = home.snapshot()
    apply(plan_install(pack(**first), agents=["claude", "codex"]))
    apply(plan_install(pack(**second)))
    apply(plan_install(pack("other", **HOOK_ALONE), agents="claude"))
    apply(plan_uninstall("other"))
    apply(plan_uninstall("acme"))
    assert home.snapshot() == before


def test_it_stays_with_its_receipt_when_the_pack_leaves_another_agent(home):
    apply(plan_install(pack(**LINE_ALONE)))
    apply(plan_uninstall(agents="codex"))
    assert "statusLine" in home.load(CLAUDE)
    assert list(json.loads((home.state / "receipts/pack-acme.json").read_text())["agents"]) == ["claude"]
    assert apply(plan_uninstall()).plan.summary == "Removed acme."
    assert home.snapshot() == {}


def test_a_refresh_keeps_an_edit(home):
    apply(plan_install(pack()))
    home.write(CLAUDE, (home / CLAUDE).read_text().replace("acme status", "acme status --mine"))
    assert plan_refresh(pack()).changes == ()


def test_no_secret_goes_into_a_project(home):
    home.project()
    with pytest.raises(Refusal, match="the status line would put a secret into the project"):
        plan_install(pack(), scope="project", values={"level": "ghp_" + "a1" * 18}, machine=home.machine)
