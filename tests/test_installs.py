"""One install does no damage to another: of another agent, profile, tool, HOME or folder."""

import json
import os
import shutil

import pytest
from hookwright import installer
from support import CLAUDE, CODEX, PACKS, decision, group

COMMIT = "git add . && git -c user.name=t -c user.email=t@example.com commit -qm hooks"


def pack(home, *hooks, **keys):
    hooks = [{"event": event, "command": command} for event, command in hooks]
    return home.write("pack/hookwright.yaml", {"name": "a", "hooks": hooks} | keys).parent


def outputs(home, **options):
    hooks = json.loads(home.run("list", "--json", **options).stdout)["hooks"]
    return [(hook["agent"], hook["event"], home.sh(hook["command"]).stdout.strip()) for hook in hooks]


def snippet(home, name, *commands, **keys):
    return home.write(name, {"hooks": {"Stop": [*map(group, commands)]}} | keys)


def in_backups(home, text):
    return any(text.encode() in path.read_bytes() for path in home.state.glob("backups/*/*"))


def test_an_upgrade_for_one_agent_reaches_all_that_share_the_stub(home):
    home.run("install", pack(home, ("Stop", "echo one"), env={"A": "b"}))
    home.run("install", pack(home, ("PreToolUse", "echo two"), env={"A": "b"}), "--agent", "claude")
    assert outputs(home) == [("claude", "PreToolUse", "two"), ("codex", "PreToolUse", "two")]


def test_a_value_for_one_agent_reaches_all(home):
    home.run("install", pack(home, ("Stop", "echo {{level}}"), vars={"level": "strict"}))
    home.run("install", "a", "--set", "level=lax", "--agent", "claude")
    assert outputs(home) == [("claude", "Stop", "lax"), ("codex", "Stop", "lax")] and home.findings("error") == []


def test_an_upgrade_reaches_the_other_profiles(home):
    work = {"CLAUDE_CONFIG_DIR": str(home / "work")}
    for env in (work, {}):
        home.run(
            "install", pack(home, ("Stop", "echo one"), ("Stop", "echo two"), env={"A": "b"}), "--agent=claude", env=env
        )
    home.run("install", pack(home, ("Stop", "echo two"), env={"A": "b"}))
    assert outputs(home, env=work) == [("claude", "Stop", "two")]


def test_an_entry_of_a_former_version_runs_nothing(home):
    home.run("install", pack(home, ("Stop", "echo one"), env={"A": "b"}), "--agent", "claude")
    former = (home / CLAUDE).read_bytes()
    home.run("install", pack(home, ("PreToolUse", "echo two"), env={"A": "b"}))
    home.write(CLAUDE, former)
    assert outputs(home) == [("claude", "Stop", "")] and home.json("list")["hooks"][0]["state"] == "off"


def test_another_agents_broken_file_holds_up_a_new_version_but_not_a_new_mode(home):
    home.run("install")
    home.run("install", pack(home, ("Stop", "echo one")))
    home.write(CODEX, "{")
    assert "Skipped Codex" in home.run("install", "--agent", "claude", "--mode", "enforce").stdout
    assert "hooks.json" in home.run("install", pack(home, ("Stop", "echo two")), "--agent", "claude", code=1).stderr


def test_lost_receipts_forget_no_agent(home):
    home.run("install", pack(home, ("Stop", "echo one")), "--agent", "codex", "--agent", "qwen")
    shutil.rmtree(home.state / "receipts")
    home.run("install", "pack", "--agent", "claude")
    home.run("install", pack(home, ("Stop", "echo two")))
    assert outputs(home) == [(agent, "Stop", "two") for agent in ("claude", "codex", "qwen")]


def test_a_hook_that_was_left_alone_stays_single(home):
    snippet(home, CLAUDE, "echo one")
    for _ in range(2):
        home.run("install", snippet(home, "tool.json", "echo one", "echo two"), "--agent", "claude")
        assert [text for *_, text in outputs(home)] == ["one", "two"]
    assert home.findings() == []


@pytest.mark.parametrize("lose_receipts", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("tool-a check", "tool-b check"),
        ("npx tool-a", "npx tool-b"),
        ("python3 ~/a/hook.py", "python3 ~/b/hook.py"),
        ("jq . | tool-a", "jq . | tool-b"),
        ("curl https://a.example", "curl https://b.example"),
        ("make lint", "make notify"),
        ("docker run --rm tool-a", "docker run --rm tool-b"),
        ("tool-a check\ntrue", "tool-b check\ntrue"),
    ],
)
def test_a_snippet_of_the_same_file_name_replaces_no_other_tool(home, first, second, lose_receipts):
    home.run("install", snippet(home, "a/claude-hooks.json", first))
    if lose_receipts:
        shutil.rmtree(home.state / "receipts")
    before = home.snapshot(state=True)[CLAUDE]
    assert "--name" in home.run("install", snippet(home, "b/claude-hooks.json", second), code=1).stderr
    assert home.snapshot()[CLAUDE] == before


@pytest.mark.parametrize(
    ("folder", "first", "second"),
    [("a", "echo one", "echo two"), ("b", "acme run", "acme run --fast"), ("b", "npx acme@1", "npx acme@2")],
)
def test_a_snippet_replaces_its_own_former_version(home, folder, first, second):
    home.run("install", snippet(home, "a/notify.json", first), "--agent", "claude")
    home.run("install", snippet(home, f"{folder}/notify.json", second))
    assert home.load(CLAUDE)["hooks"]["Stop"] == [group(f"HOOK_OWNER=hookwright:notify {second}")]


def test_a_snippets_other_keys_are_named(home):
    path = snippet(home, "tool.json", "echo hi", env={"A": "b"}, permissions={"deny": []}, description="x")
    assert home.json("install", path)["notes"][-1].startswith("Not installed: the snippet's `env` and `permissions`.")


def test_an_edited_copy_outlives_installs_upgrades_and_the_uninstall(home):
    folder = pack(home, ("Stop", "sh {{dir}}/c.sh; sh {{dir}}/d.sh"), files=["c.sh", "d.sh"])
    for name in "cd":
        home.write(f"pack/{name}.sh", f"echo {name}1")
    home.run("install", folder, "--agent", "claude")
    copy = home.write(".hookwright/packs/a/c.sh", "echo mine")
    home.run("install", "a")
    for name in "cd":
        home.write(f"pack/{name}.sh", f"echo {name}2")
    assert "c.sh has been edited" in home.run("install", folder).stdout
    assert outputs(home) == [("claude", "Stop", "mine\nd2")]
    assert "c.sh, which has been edited" in home.run("uninstall", "-y").stdout
    assert [path.name for path in copy.parent.iterdir()] == ["c.sh"]

    home.run("install", folder, "--agent", "claude")  # no record tells the edit from an old version now
    for _ in range(11):
        installer.apply(installer.plan_install(installer.load_pack(PACKS / "bell.yaml")))
        installer.apply(installer.plan_uninstall("bell"))
    assert outputs(home) == [("claude", "Stop", "c2\nd2")] and in_backups(home, "echo mine")


def test_an_empty_list_uninstalls_nothing(home):
    home.run("install")
    assert installer.plan_uninstall([]).changes == installer.plan_uninstall("guard", agents=[]).changes == ()
    assert installer.plan_uninstall().changes


def test_a_copied_home_keeps_to_itself(home):
    home.project()
    clean = home.snapshot()
    home.run("install", "--primers")
    home.run("install", "--scope", "project", "--mode", "enforce")
    home.run("install", "--agent", "claude", env={"CLAUDE_CONFIG_DIR": str(home / "work")})
    original, installed = home.path, home.snapshot(state=True)
    home.path = shutil.copytree(original, original.with_name("copy"), symlinks=True)
    home.cwd, home.env["HOME"] = home / "project", str(home.path)
    home.run("uninstall", "-y", "--scope", "project")
    home.run("uninstall", "-y", "--primers")
    assert home.snapshot() == clean
    home.path = original
    assert home.snapshot(state=True) == installed


def test_a_stale_primer_is_reported_and_mended(home):
    project = home.project()
    home.run("install", PACKS / "acme.yaml", "--primers", "--agent", "claude")
    home.cwd = home.path
    assert "~/project/CLAUDE.md is out of date" in home.run("install", PACKS / "acme-2.yaml").stdout
    assert [found["code"] for found in home.findings("warning")] == ["outdated-primer"]
    home.cwd = project
    home.run("install", "acme", "--primers")
    assert home.findings("warning") == []
    home.run("install", pack(home, ("Stop", "true"), name="acme"), "--primers")
    assert not (project / "CLAUDE.md").exists()


def test_home_gets_no_primer(home):
    assert "not a project" in home.run("install", "--primers", code=1).stderr
    assert home.snapshot(state=True) == {}


def test_env_has_the_placeholders_of_each_call(home):
    project = home.project()
    env = {"WHO": "it's {{agent}} on {{event}} in {{project}}"}
    home.run("install", pack(home, ("Stop", 'echo "$WHO"'), env=env))
    for agent in ("claude", "codex"):
        done = home.sh(home.entry("Stop", agent), env={"CLAUDE_PROJECT_DIR": str(project)})
        assert done.stdout == f"it's {agent} on Stop in {project}\n"


def test_an_installed_packs_mistake_keeps_its_line(home):
    home.write("lint/hookwright.yaml", (PACKS / "lint/hookwright.yaml").read_text())
    files = [home.write(f"lint/{name}", "") for name in ("check.py", "words.txt")]
    home.run("install", "./lint")
    files[0].unlink()
    assert "hookwright.yaml:2: `check.py` does not exist" in home.run("install", "./lint", code=1).stderr


def blocks(home, agent="claude"):
    reply = home.bash("git reset --hard", agent, scope="project", env={"CLAUDE_PROJECT_DIR": str(home.cwd)})
    return decision(reply) == "deny"


def states(home):
    return {hook["state"] for hook in home.json("list")["hooks"]}


def test_a_moved_project_is_reported_and_comes_back_as_it_was(home):
    for name, mode in (("strict", "enforce"), ("lax", "shadow")):
        home.project(name)
        home.run("install", "--scope", "project", "--mode", mode, "--agent", "claude")
    (home / "lax").rename(home / "one")
    home.cwd = shutil.copytree(home / "strict", home / "two")  # as a move to another disk does
    shutil.rmtree(home / "strict")
    assert states(home) == {"off"} and not blocks(home)
    (fix,) = {found["fix"] for found in home.findings("error")}
    home.run(*fix.split()[1:])
    assert states(home) == {"on"} and blocks(home)
    home.cwd = home / "one"
    home.run("uninstall", "--scope", "project", "-y")
    assert sorted(path.name for path in home.cwd.iterdir()) == [".git", "README.md"]
    assert home.findings() == []


def test_a_moved_projects_own_pack_is_installed_by_name_with_its_secret(home):
    folder = pack(home, ("Stop", "echo {{token}}"), vars={"token": None})
    home.project()
    home.run("install", folder, "--scope", "local", "--agent", "claude", "--set", "token=private-words")
    shutil.rmtree(folder)
    home.cwd = home.cwd.rename(home / "moved")
    home.run("install", "a", "--scope", "local")
    assert outputs(home) == [("claude", "Stop", "private-words")]


def test_another_repository_inherits_nothing_from_one_that_is_gone(home):
    first = home.project("first")
    home.run("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    shutil.copytree(first / ".claude", home.project("second") / ".claude")
    shutil.rmtree(first)
    assert "Mode: shadow" in home.run("install", "--scope", "project").stdout


def test_where_a_move_is_ambiguous_the_install_asks_for_the_value(home):
    for name, mode in (("strict", "enforce"), ("lax", "shadow")):
        home.cwd = home.write(f"{name}/file", "").parent
        home.run("install", "--scope", "project", "--mode", mode, "--agent", "claude")
    unknown, namesake = (shutil.copytree(home / "strict", home / name) for name in ("renamed", "drive/strict"))
    for name in ("strict", "lax"):
        shutil.rmtree(home / name)
    home.cwd = unknown
    assert "--set mode=" in home.run("install", "--scope", "project", code=1).stderr
    home.cwd = namesake
    home.run("install", "--scope", "project")
    assert blocks(home)


@pytest.mark.parametrize("bare", ["app.git", "app/.bare"])
def test_the_worktrees_of_a_bare_repository_share_an_install(home, bare):
    home.project()
    assert home.sh(f"git clone -q --bare . ~/{bare} && git -C ~/{bare} worktree add -q ~/app/one").returncode == 0
    home.cwd = home / "app/one"
    home.run("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    assert home.sh(f"{COMMIT} && git worktree add -q ../two").returncode == 0
    for name in ("one", "two"):
        home.cwd = home / "app" / name
        assert blocks(home) and states(home) == {"on"} and home.findings() == []


def test_list_names_a_file_that_it_cannot_read(home):
    home.write(CLAUDE, '{\n"hooks": {')
    text = home.run("list").stdout
    assert "~/.claude/settings.json" in text and "No hooks" not in text
    assert [(file["agent"], file["line"]) for file in home.json("list")["unreadable"]] == [("claude", 2)]


def test_a_file_name_that_is_used_again_replaces_no_other_tool(home):
    home.run("install", snippet(home, "snippet.json", "curl https://a.example"))
    home.run("install", snippet(home, "snippet.json", "afplay done.wav"), code=1)


@pytest.mark.parametrize("matchers", [("Bash", "Write", "Edit"), ("", "", "")])
def test_an_entry_of_another_version_runs_its_own_command_or_none(home, matchers):
    hooks = [
        {"event": "PreToolUse", "matcher": m, "command": f"echo {n}"} for n, m in zip("abc", matchers, strict=True)
    ]

    def install(version):
        path = home.write("a.json", {"name": "a", "env": {"A": "b"}, "hooks": version})
        home.run("install", path, "--scope", "project", "--agent", "claude")

    project = home.project()
    install(hooks)
    home.sh(f"{COMMIT} && git worktree add -q ../tree")
    home.cwd = home / "tree"
    install(hooks[1:])
    home.cwd = project
    assert [text for *_, text in outputs(home)] == ["", "b", "c"]
    assert [hook["state"] for hook in home.json("list")["hooks"]] == ["off", "on", "on"]


def test_an_entry_that_was_edited_by_hand_stays_in_the_backups(home):
    home.run("install", pack(home, ("Stop", "echo one")))
    assert home.json("install", pack(home, ("Stop", "echo two")))["notes"] == []
    home.write(CLAUDE, (home / CLAUDE).read_text().replace("two", "mine"))
    assert "may have been edited" in home.run("install", pack(home, ("Stop", "echo three"))).stdout
    assert [backup.keep for backup in installer.list_backups()] == [False, False, True]


def test_a_plain_commands_values_outlive_the_receipts(home):
    folder = pack(home, ("Stop", "echo {{level}} for {{agent}}"), vars={"level": "lax"})
    home.run("install", folder, "--set", "level=strict", "--agent", "claude", "--agent", "gemini")
    shutil.rmtree(home.state)
    home.run("install", folder, "--check", code=1)
    home.run("install", folder)
    assert [text for *_, text in outputs(home)] == ["strict for claude", "strict for gemini"]


@pytest.mark.parametrize("afterwards", ["true", "mkdir project"])
def test_a_repository_keeps_its_guard_as_it_moves(home, afterwards):
    for name, mode in (("lax", "shadow"), ("project", "enforce")):
        home.project(name)
        home.run("install", "--scope", "project", "--mode", mode, "--agent", "claude")
    assert home.sh(f'cd && mv lax away && mv project "it\'s moved" && {afterwards}').returncode == 0
    home.cwd = home / "away"
    assert not blocks(home)
    home.cwd = home / "it's moved"
    assert blocks(home) and states(home) == {"on"} and home.findings("error") == []
    home.run("install", "--scope", "project")
    assert blocks(home)


def test_a_clone_that_takes_a_projects_place_keeps_enforce(home):
    home.project()
    home.run("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    assert home.sh(f"{COMMIT} && cd && git clone -q project moved && rm -rf project").returncode == 0
    home.cwd = home / "moved"
    assert {found["code"] for found in home.findings("error")} == {"not-wired"}
    home.run("install", "--scope", "project")
    assert blocks(home)


def test_a_checkout_whose_git_folder_lies_apart_shares_its_install(home):
    home.project()
    assert home.sh("git init -q --separate-git-dir ~/apart").returncode == 0
    home.run("install", "--scope", "project", "--mode", "enforce", "--agent", "claude")
    assert home.sh(f"{COMMIT} && git worktree add -q ../tree").returncode == 0
    for name in ("project", "tree"):
        home.cwd = home / name
        assert blocks(home) and states(home) == {"on"}


def test_the_hooks_of_a_copied_or_moved_home_use_its_own_files(home):
    home.run("install", "--mode", "enforce", "--agent", "claude")
    home.run("install", PACKS / "lint", "--agent", "claude")
    home.cwd = home.path = home.path.rename(home.path.with_name("moved"))
    home.state, home.env["HOME"] = home / ".hookwright", str(home.path)
    assert home.bash("ls") is None and len(home.records()) == 1
    lint = next(hook["command"] for hook in home.json("list")["hooks"] if hook["pack"] == "lint")
    assert home.sh(lint).stdout.startswith(f"{home.path}/.lint\n")
    assert home.findings("error") == []


@pytest.mark.parametrize("last", [["install"], ["uninstall", "-y"]])
def test_restore_does_not_act_on_a_projects_former_folder(home, last):
    home.project()
    for arguments in (["install"], last):
        home.run(*arguments, "--scope", "project")
    home.cwd = home.cwd.rename(home / "moved")
    before = home.snapshot(state=True)
    assert "~/project, which has moved" in home.run("restore", "-y", code=1).stderr
    assert home.snapshot(state=True) == before


def test_a_copied_homes_link_into_the_original_is_refused(home):
    (home / ".claude").mkdir()
    real = home.write("dotfiles/settings.json", "{}")
    (home / CLAUDE).symlink_to(real)
    home.run("install")
    copy = shutil.copytree(home.path, home.path.with_name("copy"), symlinks=True)
    assert "is a copy" in home.run("uninstall", "-y", env={"HOME": str(copy)}, code=1).stderr
    assert "hookwright:guard" in real.read_text()


@pytest.mark.skipif(os.geteuid() == 0, reason="root may enter any folder")
def test_list_and_doctor_name_a_folder_that_they_cannot_enter(home):
    folder = home.write(CLAUDE, "{}").parent
    folder.chmod(0)
    try:
        assert [file["agent"] for file in home.json("list")["unreadable"]] == ["claude"]
        assert [found["code"] for found in home.findings()] == ["unreadable-file"]
    finally:
        folder.chmod(0o700)


def test_list_does_not_call_a_hook_on_whose_program_is_gone(home):
    program = home.script("bin/gensee")
    home.run("install", "gensee", "--agent", "claude")
    assert states(home) == {"on"}
    program.unlink()
    assert states(home) == {"off"}


def test_an_uninstall_that_finds_nothing_in_an_agent_says_where_it_looked(home):
    home.run("install", "--agent", "claude")
    assert home.json("uninstall", "--agent", "codex", "-y")["summary"] == "Nothing is installed in Codex."
    summary = home.json("uninstall", "guard", "--agent", "codex", "-y")["summary"]
    assert summary == "Nothing is installed in Codex under the name guard."
