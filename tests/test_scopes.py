"""Installs in projects."""

import shutil

from support import PACKS, decision


def blocks(home, scope, agent="claude"):
    env = {"CLAUDE_PROJECT_DIR": str(home.cwd)} if agent == "claude" else {}
    return bool(decision(home.bash("git reset --hard", agent, scope=scope, env=env)))


def test_each_project_and_the_user_keep_their_own_mode(home):
    home.run("install")
    strict = home.project("strict")
    home.run("install", "--scope", "project", "--mode", "enforce")
    home.cwd = shutil.copytree(strict, home / "copy")
    assert not blocks(home, "project")
    home.run("install", "--scope", "project")
    assert not blocks(home, "project") and not blocks(home, "user")
    home.run("uninstall", "--scope", "project", "-y")
    home.cwd = strict
    assert blocks(home, "project") and not blocks(home, "user")
    assert "--scope project there removes it" in home.run("uninstall", "-y").stdout
    assert blocks(home, "project")


def test_subfolders_and_worktrees_find_the_install(home):
    project = home.project()
    home.cwd = home.write("project/src/deep/x", "").parent
    home.run("install", "--scope", "project", "--mode", "enforce")
    assert blocks(home, "project") and blocks(home, "project", "codex")
    home.cwd = project
    home.sh("git add . && git -c user.name=t -c user.email=t@example.com commit -qm hooks && git worktree add ../tree")
    home.cwd = home / "tree"
    assert blocks(home, "project") and blocks(home, "project", "codex")
    home.run("install", "--scope", "project", "--check")
    assert home.findings("error") == []


def test_what_is_committed_names_no_path_and_is_harmless_elsewhere(home):
    project = home.project()
    own = home.write("own.yaml", "name: own\nvars: {data: ~/data}\nhooks:\n  - event: Stop\n    command: ls {{data}}\n")
    agents = [f"--agent={name}" for name in ("claude", "codex", "gemini", "copilot", "qwen", "droid", "cursor")]
    for pack in ("guard", PACKS / "lint", PACKS / "everywhere.yaml", own):
        home.run("install", pack, "--scope", "project", "--primers", *agents)
    for path in project.rglob("*"):
        assert ".git" in path.parts or not path.is_file() or str(home.path.parent) not in path.read_text()
    commands = {hook["command"] for hook in home.json("list")["hooks"]}
    shutil.rmtree(home.state)
    assert {(done.returncode, done.stdout, done.stderr) for done in map(home.sh, commands)} == {(0, "", "")}
    assert home.findings("error") == []
    for pack in ("guard", PACKS / "lint"):
        home.run("install", pack, "--scope", "project", "--check")
    home.write("project/.claude/settings.json", "{}")
    home.run("install", "--scope", "project", "--check", "--agent", "claude", code=1)
    assert not home.state.exists()


def test_primers_leave_every_project_from_anywhere(home):
    for name in ("one", "two"):
        home.project(name)
    home.write("one/AGENTS.md", "\ufeff# Notes\r\n")
    before = home.snapshot()
    for name in ("one", "two"):
        home.cwd = home / name
        home.run("install", "--primers")
        assert "hookwright:guard begin" in (home.cwd / "AGENTS.md").read_text()
    home.cwd = home.path
    assert "--primers removes it" in home.run("uninstall", "-y").stdout
    home.run("uninstall", "-y", "--primers")
    assert home.snapshot() == before


def test_an_uninstall_leaves_other_worktrees_and_profiles_working(home):
    project = home.project()
    home.run("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    home.sh("git add . && git -c user.name=t -c user.email=t@example.com commit -qm hooks && git worktree add ../tree")
    home.cwd = home / "tree"
    home.run("uninstall", "--scope", "project", "-y")
    home.cwd = project
    assert home.sh("git status --short").stdout == "" and blocks(home, "project")

    work = {"CLAUDE_CONFIG_DIR": str(home / "work")}
    for env in ({}, work):
        home.run("install", "--mode", "enforce", "--agent", "claude", env=env)
    assert "the pack guard in ~/.claude/settings.json" in home.run("uninstall", "-y", env=work).stdout
    assert not (home / "work").exists() and blocks(home, "user")


def test_git_skips_the_state_folder_when_home_is_a_repository(home):
    home.write(".gitignore", ".claude/\n")
    home.write(".claude/settings.json", {"env": {"API_KEY": "private-words"}})
    home.run("install", "--agent", "claude")
    assert home.sh("git init -q && git add -A && git ls-files").stdout == ".gitignore\n"
    (home.state / ".gitignore").write_text("cache")
    home.fire("UserPromptSubmit", prompt="private-words")
    assert home.sh("git add -A && git ls-files").stdout == ".gitignore\n"
