"""What release 0.1 stored goes on working."""

import shutil

import pytest
from hookwright import installer
from support import CLAUDE, PACKS, decision, group

RELEASED_AGENTS = ("claude", "codex", "crush", "gemini", "copilot", "cursor", "qwen", "droid")
EVERY_AGENT = [f"--agent={name}" for name in RELEASED_AGENTS]
COMMANDS = ["acme-hook {{project}}", "cat | tee ~/log # it's mine", "cd {{project}} && sh ./a.sh $CLAUDE_PROJECT_DIR"]


@pytest.fixture
def home_name():
    return "o'brien home"


@pytest.fixture
def old(home, first_release):
    def run(*arguments, env=None):
        done = home.call([*first_release, *arguments], env=env)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def commands(home):
    return [hook["command"] for hook in home.json("list")["hooks"]]


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("step", ["install", "doctor", "doctor without state"])
def test_old_entries_are_rewritten_as_an_install_writes_them(home, old, scope, step):
    home.project()
    home.write(".config/crush/crushrc", "# mine\n")
    others = [name for name in RELEASED_AGENTS if name != "crush"]  # there, {{project}} has another value now
    hooks = [{"event": "PreToolUse", "command": command, "agents": others} for command in COMMANDS]
    hooks.append({"event": "PreToolUse", "command": "cat | tee ~/log", "agents": ["crush"]})
    packs = ["guard", PACKS / "lint", home.write("own.json", {"name": "own", "hooks": hooks})]
    original = home.snapshot()
    for pack in packs:
        old("install", pack, "--scope", scope, *EVERY_AGENT)
    assert all(" # hookwright:" in command for command in commands(home))
    assert "old-entry" in {found["code"] for found in home.findings("error")}
    assert "edited-entry" not in {found["code"] for found in home.findings()}

    if step == "install":
        for name in ("guard", "lint", "own"):
            home.run("install", name, "--scope", scope)
    else:
        if step == "doctor without state":
            home.state.rename(home.path.with_name("away"))
        home.run("doctor", "--fix", "-y", code=None)
        if step == "doctor without state":
            shutil.rmtree(home.state)
            home.path.with_name("away").rename(home.state)
    assert all(command.startswith("HOOK_OWNER=hookwright:") for command in commands(home))
    for pack in packs:
        changes = home.json("install", pack, "--scope", scope, "--dry-run")["changes"]
        assert [change["diff"] for change in changes if change["role"] == "file"] == []
    home.run("uninstall", "-y", "--scope", scope)
    assert home.snapshot() == original


def test_an_old_install_is_removed_or_restored_as_it_is(home, old):
    home.write(CLAUDE, {"hooks": {"Stop": [group("echo mine")]}})
    original = home.snapshot()
    for undo in ("uninstall", "restore"):
        old("install", *EVERY_AGENT)
        home.run(undo, "-y")
        assert home.snapshot() == original


def test_the_guard_keeps_its_mode_its_place_and_its_journal(home, old):
    old("install", "--mode", "enforce", "--agent", "claude")
    settings = home.load(CLAUDE)
    settings["hooks"]["PreToolUse"].append(group("echo after"))
    home.write(CLAUDE, settings)
    assert decision(home.bash("git reset --hard")) == "deny"
    home.run("install")
    assert decision(home.bash("git clean -f")) == "deny"
    assert home.load(CLAUDE)["hooks"]["PreToolUse"][1] == group("echo after")
    assert home.findings() == [] and home.json("report")["verdicts"]["deny"] == 2


def test_a_refresh_rewrites_an_old_entry_and_keeps_its_edit(home, old):
    old("install", PACKS / "acme.yaml", "--agent", "claude")
    home.write(CLAUDE, (home / CLAUDE).read_text().replace("--strict", "--mine"))
    installer.apply(installer.plan_refresh(installer.load_pack(PACKS / "acme.yaml")))
    assert commands(home) == ["HOOK_OWNER=hookwright:acme acme-hook --mine"]


def test_old_entries_in_other_projects_and_profiles_are_not_forgotten(home, old):
    home.project()
    old("install", PACKS / "bell.yaml", "--scope", "project", "--agent", "claude")
    for env in ({}, {"CLAUDE_CONFIG_DIR": str(home / "work")}):
        old("install", "--agent", "claude", env=env)
    home.cwd = home.path
    home.run("install")
    assert [(found["code"], found["file"]) for found in home.findings()] == [
        ("old-entry", f"{home.path}/project/{CLAUDE}")
    ]
    assert " # " not in (home / "work/settings.json").read_text()


def test_a_copy_of_an_old_home_keeps_to_itself(home, old):
    home.project()
    clean = home.snapshot()
    old("install", "--primers")
    original, installed = home.path, home.snapshot(state=True)
    home.cwd = home.path = shutil.copytree(original, original.with_name("copy"))
    home.env["HOME"] = str(home.path)
    home.run("uninstall", "-y", "--primers")
    assert home.snapshot() == clean
    home.path = original
    assert home.snapshot(state=True) == installed


def test_an_old_install_in_a_moved_project_or_a_bare_worktree_stays_in_enforce(home, old):
    def blocks():
        reply = home.bash("git reset --hard", scope="project", env={"CLAUDE_PROJECT_DIR": str(home.cwd)})
        return decision(reply) == "deny"

    home.project()
    home.sh("git clone -q --bare . ~/app.git && git -C ~/app.git worktree add -q ~/one")
    old("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    home.cwd = home.cwd.rename(home / "moved")
    home.run("install", "--scope", "project")
    assert blocks()

    home.cwd = home / "one"
    old("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    home.run("install", "--scope", "project")
    assert blocks() and {hook["state"] for hook in home.json("list")["hooks"]} == {"on"}
    home.sh("git worktree add -q ../two && cp -r .claude ../two")
    home.cwd = home / "two"
    assert {hook["state"] for hook in home.json("list")["hooks"]} == {"off"}
    home.run("install", "--scope", "project")
    assert blocks()


def test_numbered_entries_keep_their_commands_until_the_pack_changes(home, old):
    def said():
        return [home.sh(command).stdout.strip() for command in commands(home)]

    def pack(*words):
        hooks = [{"event": "Stop", "command": f"echo {word}"} for word in words]
        return home.write("a.json", {"name": "a", "env": {"A": "b"}, "hooks": hooks})

    old("install", pack("one", "two", "three"), "--agent", "claude")
    numbered = (home / CLAUDE).read_bytes()
    home.run("doctor", "--fix", "-y")
    assert said() == ["one", "two", "three"] and home.findings() == []
    assert home.json("install", "a")["notes"] == [] and said() == ["one", "two", "three"]
    assert not home.json("install", "a")["changed"]
    home.run("install", pack("two", "three"))
    home.write(CLAUDE, numbered)
    assert said() == ["", "", ""]
