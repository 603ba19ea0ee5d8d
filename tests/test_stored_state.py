"""A state folder that release 0.1 (commit d4994e8) wrote opens whole. Never write it again with a later release.

In data/stored-state, `record.sh` took a HOME from `before/` to what `after/` adds and changes. Names and checksums
depend on HOME's path, so it ran in a mount namespace where HOME really was /home/user and the release lay in
/opt/hookwright. No byte was edited afterwards. Left out are the project's .git, the disposable cache, and the state's
.gitignore, which would hide the rest from git. Here it is opened elsewhere, as a copied HOME.
"""

import shutil
from pathlib import Path

import pytest
from hookwright import installer
from support import CLAUDE, decision

DATA = Path(__file__).parent / "data/stored-state"
EVER = "--since=2000-01-01"


def lay_out(home, name):
    """With the modes that the files had. Git keeps only whether one is executable."""
    shutil.copytree(DATA / name, home.path, dirs_exist_ok=True)
    for path in home.path.rglob("*"):
        mode = 0o755 if path.stat().st_mode & 0o100 else 0o644
        if path.is_relative_to(home.state):
            mode &= 0o700
        path.chmod(mode)


def users_files(home):
    return {name: file for name, file in home.snapshot().items() if not name.startswith("fixtures")}


@pytest.fixture(autouse=True)
def original(home):
    """Lays the recorded HOME out, and returns the files as they were before the first install."""
    lay_out(home, "before")
    original = users_files(home)
    lay_out(home, "after")
    home.write(".hookwright/.gitignore", "*\n", 0o600)
    home.cwd = home / "shop"
    assert home.sh("git init -q").returncode == 0
    return original


def said_by(home, pack, event, scope="user"):
    """What a pack's entry in Claude Code prints."""
    hooks = home.json("list")["hooks"]
    wanted = (pack, "claude", scope, event)
    [hook] = [hook for hook in hooks if (hook["pack"], hook["agent"], hook["scope"], hook["event"]) == wanted]
    return home.sh(hook["command"], env={"CLAUDE_PROJECT_DIR": str(home.cwd)}).stdout


def test_no_receipt_is_damaged(home):
    def damaged():
        return {Path(found["file"]) for found in home.findings() if found["code"] == "damaged-state"}

    assert damaged() == set()

    # The doctor's silence counts only if it reads each of them.
    receipts = set((home.state / "receipts").iterdir())
    for receipt in receipts:
        receipt.write_text("{")
    assert len(receipts) == 7
    assert damaged() == receipts


def test_every_backup_is_listed(home):
    assert [(backup.id, backup.action) for backup in installer.list_backups()] == [
        (1, "install guard"),
        (2, "install lint"),
        (3, "install bell"),
        (4, "install lint"),
    ]
    assert "~/.claude/settings.json, ~/.codex/hooks.json, ~/shop/AGENTS.md" in home.run("restore", "--list").stdout


def test_a_backup_restores(home):
    before_the_snippet = (home.state / "backups/3/2-settings.json").read_bytes()
    assert (home / CLAUDE).read_bytes() != before_the_snippet
    home.run("restore", "3", "-y")
    assert (home / CLAUDE).read_bytes() == before_the_snippet


def test_all_backups_restore_in_turn(home, original):
    for number in (4, 3, 2, 1):
        home.run("restore", number, "-y")
    assert users_files(home) == original


def test_a_pack_keeps_its_value_and_its_files_without_its_source(home):
    shutil.rmtree(home / "lint")
    home.run("install", "lint")
    assert said_by(home, "lint", "PostToolUse") == "lax: colour\n"
    assert (home / CLAUDE).read_text().count("Is the spelling right?") == 1


def test_a_project_keeps_its_own_value(home):
    home.run("install", home / "lint", "--scope", "project")
    assert said_by(home, "lint", "PostToolUse", "project") == "picky: colour\n"


def test_a_snippet_is_installed_again_by_its_name(home):
    (home / "bell.json").unlink()
    home.run("install", "bell")
    assert said_by(home, "bell", "Notification") == "ding\n"


def test_the_guard_stays_in_enforce_with_the_users_policy(home):
    home.run("install", "guard")
    assert decision(home.bash("git reset --hard", agent="codex")) == "deny"
    assert decision(home.bash("make deploy")) == "deny"
    assert home.bash("make test") is None


def test_the_timeline_shows_every_turn_and_call(home):
    turns = home.json("timeline", EVER)["turns"]
    assert [(turn["agent"], turn["prompt"], turn["answer"]) for turn in turns] == [
        ("claude", "Ship the new basket", "The tests pass, and CI will deploy."),
        ("codex", "Start over", "I left your changes alone."),
    ]
    assert [(call["input"]["command"], call["rule"], call["outcome"]) for turn in turns for call in turn["calls"]] == [
        ("make test", "", "ok"),
        ("make deploy", "no-deploy", "stopped"),
        ("git reset --hard", "git-discard", "stopped"),
    ]


def test_the_report_counts_every_verdict(home):
    report = home.json("report")
    assert report["verdicts"] == {"allow": 1, "ask": 0, "deny": 2}
    assert report["bad_lines"] == 0


def test_the_status_knows_every_session(home):
    sessions = home.json("status", EVER)["sessions"]
    assert {session["id"]: session["last_turn"] for session in sessions} == {"claude-1": "done", "codex-1": "done"}


def test_the_fixtures_replay_against_the_policy(home):
    assert home.json("replay", home / "fixtures", code=0) == {"cases": 3, "changed": []}
    (home.state / "policy.yaml").unlink()
    assert len(home.json("replay", home / "fixtures", code=1)["changed"]) == 1


@pytest.mark.parametrize("upgraded", [False, True])
def test_uninstall_gives_the_original_bytes_back(home, original, upgraded):
    if upgraded:
        for name in ("guard", "lint", "bell"):
            home.run("install", name)
        home.run("install", home / "lint", "--scope", "project")
    home.run("uninstall", "-y", "--scope", "project")
    home.run("uninstall", "-y", "--primers")
    assert users_files(home) == original


def test_a_project_in_the_copy_is_installed_again_by_its_name(home):
    shutil.rmtree(home / "lint")
    home.run("install", "lint", "--scope", "project")
    assert said_by(home, "lint", "PostToolUse", "project") == "picky: colour\n"


def test_uninstalling_a_project_in_the_copy_leaves_nothing_of_it(home):
    said = home.run("uninstall", "-y", "--scope", "project").stdout
    assert "~/shop/.claude/settings.json" not in said.partition("Removed lint.")[2]
    assert [
        *home.state.glob("receipts/*.project-*"),
        *home.state.glob("projects"),
        *home.state.glob("in-project"),
    ] == []


def test_an_uninstall_that_finds_nothing_writes_nothing(home):
    assert home.json("uninstall", "-y", "--agent", "gemini")["changes"] == []
