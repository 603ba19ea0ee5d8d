"""The library, and the examples in the manual."""

import re
import sys

import pytest
from hookwright import agents, installer
from support import CLAUDE, ROOT


def example(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())[1]


def test_the_example_tool_installs_mends_and_respects_an_uninstall(home):
    tool = home.write("../acme.py", example("library.md", "python"))
    home.write(CLAUDE, {"model": "opus"})
    before = home.snapshot()

    def acme(*arguments):
        done = home.call([sys.executable, tool, *arguments])
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert acme() == "" and home.snapshot(state=True) == before
    assert '+            "command": "HOOK_OWNER=hookwright:acme acme hook"' in acme("install")
    assert "`acme` is not on PATH" in acme("doctor")
    home.write(CLAUDE, {"model": "opus"})
    assert acme() == "" and "hooks" in home.load(CLAUDE)
    assert acme("uninstall") == "Removed acme.\n"
    assert acme() == "" and home.snapshot() == before


def test_it_acts_for_another_home_and_raises_its_own_errors(home, capsys):
    other = installer.Machine.detect({"HOME": str(home / "other")}, home.path)
    installer.apply(installer.plan_install(installer.load_pack(machine=other), agents=["claude"], machine=other))
    assert (home / "other" / CLAUDE).exists() and not (home / CLAUDE).exists()
    with pytest.raises(installer.InvalidFile, match="unknown event"):
        installer.build_pack({"name": "a", "hooks": [{"event": "Nope", "command": "x"}]})
    with pytest.raises(installer.Refusal, match="unknown agent"):
        installer.plan_install(installer.load_pack(), agents=["nope"])
    assert capsys.readouterr() == ("", "")


def test_the_manuals_pack_and_policy_work(home):
    home.script("bin/acme")
    home.write("acme/check.py", "")
    home.run("install", home.write("acme/hookwright.yaml", example("packs.md", "yaml")))
    home.write(".hookwright/policy.yaml", example("guard.md", "yaml"))
    assert home.json("check", "make deploy")["rule"] == "no-deploy"


def test_the_table_of_agents_counts_the_guards_events(home):
    rows = re.findall(r"(?m)^\| `(\w+)` \|.*?\| (\d+) \|", (ROOT / "docs/agents.md").read_text())
    home.run("install", *(f"--agent={name}" for name, _ in rows))
    wired = [
        hook["agent"]
        for hook in home.json("list")["hooks"]
        if ".claude" not in hook["file"] or hook["agent"] == "claude"
    ]
    assert {name for name, _ in rows} == set(agents.NAMES)
    assert rows == [(name, str(wired.count(name))) for name, _ in rows]


def test_a_refresh_keeps_the_users_edit_until_the_pack_changes(home):
    def pack(command):
        return installer.build_pack({"name": "a", "hooks": [{"event": "Stop", "command": command, "timeout": 5}]})

    installer.apply(installer.plan_install(pack("one"), agents="claude"))
    home.write(CLAUDE, (home / CLAUDE).read_text().replace(": 5", ": 60"))
    assert installer.plan_refresh(pack("one")).changes == ()
    assert 'hookwright:a two"' in installer.plan_refresh(pack("two")).diff()
