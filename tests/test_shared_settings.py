"""`doctor --fix -y` where the settings also serve other machines and people."""

import shutil
import sys

import pytest
from hookwright import doctor
from hookwright.installer import apply
from support import CLAUDE, PACKS, group

DEAD = "~/.claude/hooks/gone.sh"


def settings(*commands):
    return {"hooks": {"Stop": [*map(group, commands)]}}


def repairs(home):
    return [found["repair"] for found in home.findings("error", "warning")]


def tick_all(home):
    apply(doctor.plan_fixes(doctor.examine(machine=home.machine), machine=home.machine))


@pytest.mark.parametrize("command", [DEAD, 'python3 "$HOME/.claude/gone.py"', f"timeout 5 {DEAD} --fast"])
def test_a_script_that_is_gone_from_the_agents_own_folder_is_certain(home, command):
    home.write(CLAUDE, settings(command))
    assert repairs(home) == ["certain"]


@pytest.mark.parametrize(
    "command",
    [
        "/workspaces/app/.claude/hooks/check.sh",
        "/opt/homebrew/bin/gitleaks protect",
        "/data/drive/hook.sh",
        "~/.local/share/mise/shims/tool",
        "~/tools/hook.sh",
        "~/.codex/hooks/gone.sh",
        "~/.claude/../gone.sh",
        "sh ~/.claude/plugins/cache/a/hook.sh",
        "~/.claude/node_modules/.bin/tool",
        "~/.claude/linked/gone.sh",
        f"{DEAD}; /opt/other/tool",
    ],
)
def test_what_may_work_elsewhere_needs_a_tick(home, command):
    home.write(CLAUDE, settings(command))
    (home / ".claude/linked").symlink_to(home.write("dotfiles/README", "").parent)
    assert set(repairs(home)) == {"ticked"}


@pytest.mark.parametrize(
    "sharing",
    [
        "mv .claude/settings.json mine.json && ln -s ../mine.json .claude/settings.json",
        "mv .claude dotfiles && ln -s dotfiles .claude",
        "ln .claude/settings.json mine.json",
        "git init -q && git add .claude",
        "cd .claude && git init -q && git add .",
        "git init -q --bare .dotfiles && git --git-dir=.dotfiles --work-tree=. add .claude",
        "mkdir -p .local/share/chezmoi/dot_claude && touch .local/share/chezmoi/dot_claude/settings.json.tmpl",
        "mkdir .git",
    ],
)
def test_nothing_is_removed_unasked_from_settings_that_travel(home, sharing):
    home.write(CLAUDE, settings(DEAD, "echo twice", "echo twice"))
    assert repairs(home) == ["certain", "certain"]
    assert home.sh(sharing).returncode == 0
    assert repairs(home) == ["ticked", "ticked"]


def test_a_repository_that_does_not_track_the_settings_does_not_count(home):
    home.write(CLAUDE, settings(DEAD))
    home.sh("touch .zshrc && git init -q && git add .zshrc")
    assert repairs(home) == ["certain"]


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_nothing_is_removed_unasked_from_a_project(home, name):
    home.project()
    home.write(
        f"project/.claude/{name}", settings(DEAD, '"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh', "echo a", "echo a")
    )
    assert repairs(home) == ["ticked"] * 3


@pytest.mark.parametrize("space", ["\u3000", "\u00a0", "\u2003"])
def test_a_path_with_an_unusual_space_is_one_word(home, space):
    home.script(f".claude/my{space}tools/a.sh")
    home.write(CLAUDE, settings(f'"$HOME/.claude/my{space}tools/a.sh"', f"~/.claude/my{space}tools/a.sh; true"))
    assert home.findings() == []


@pytest.mark.parametrize(
    "command",
    [
        "/Users/other/bin/a.sh",
        'sh "/home/other/bin/a.sh"',
        "sh '/var/home/other/bin/a.sh'",
        "/data/other/.claude/a.sh && true",
    ],
)
def test_another_homes_path_is_offered_a_tilde(home, command):
    for name in ("bin/a.sh", ".claude/a.sh"):
        home.script(name, "echo ran")
    home.write(CLAUDE, settings(command))
    (found,) = home.findings("error")
    assert found["repair"] == "ticked" and found["fix"].startswith("write ~/")
    tick_all(home)
    assert home.sh(home.entry("Stop")).stdout == "ran\n"


def test_our_entries_from_another_machine_are_offered_an_install(home):
    home.run("install", "--agent", "claude")
    home.run("install", PACKS / "lint", "--agent", "claude")
    shutil.rmtree(home.state)
    before = home.snapshot()
    assert {hook["state"] for hook in home.json("list")["hooks"]} == {"off"}
    assert {found["fix"] for found in home.findings()} == {
        "hookwright install guard",
        "hookwright install path/to/lint",
    }
    home.run("doctor", "--fix", "-y", code=1)
    apply(doctor.plan_fixes(doctor.examine(pack="guard")))
    home.bash("ls")
    assert home.snapshot() == before and len(home.records()) == 1


def test_a_working_guard_keeps_its_python(home):
    home.run("install", "--agent", "claude")
    stub, other = home.state / "packs/guard/run", home.script("other/bin/python3", f'exec {sys.executable} "$@"')
    ours = next(word for word in stub.read_text().split() if word.endswith("/python3"))
    stub.write_text(stub.read_text().replace(ours, str(other)) + "# mine\n")
    home.write(CLAUDE, "{}")
    tick_all(home)
    assert str(other) in stub.read_text() and "# mine" not in stub.read_text() and home.findings() == []
    other.unlink()
    home.run("doctor", "--fix", "-y")
    assert ours in stub.read_text()


def test_a_chosen_repair_survives_an_entry_that_is_added_above_it(home):
    home.write(CLAUDE, settings(f"{DEAD} --token private-words"))
    findings = doctor.examine()
    assert "private-words" not in repr(findings)
    plan = doctor.plan_fixes(findings)
    home.write(CLAUDE, settings("echo new", f"{DEAD} --token private-words"))
    apply(plan)
    assert home.load(CLAUDE) == settings("echo new")


def test_what_another_machine_took_out_of_linked_settings_is_not_put_back_unasked(home):
    (home / ".claude").symlink_to(home.write("dotfiles/README", "").parent)
    home.run("install", PACKS / "lint", "--agent", "claude")
    home.write(CLAUDE, "{}")
    (home.state / "packs/lint/run").unlink()
    home.run("doctor", "--fix", "-y", code=1)
    assert home.load(CLAUDE) == {}
