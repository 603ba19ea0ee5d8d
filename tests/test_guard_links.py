"""Protected files are protected under every name. Every command here is only ever text."""

import os

import pytest
from hookwright.guard.intents.calls import ParsedCall
from hookwright.guard.policy.judge import judge
from hookwright.guard.policy.load import load_policy
from hookwright.guard.workspace import Workspace
from support import decision


def link(home, name, target):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).symlink_to(os.path.relpath(home / target, (home / name).parent))


def assert_rules(home, expected, **env):
    workspace = Workspace(home.env | env, str(home.cwd))
    policy = load_policy(workspace.state, workspace.project, cache=True)
    found = {
        command: judge(ParsedCall("Bash", "Bash", {"command": command}, workspace), policy).rule for command in expected
    }
    assert found == expected


@pytest.mark.parametrize("linked", [".claude", ".claude/settings.json"])
def test_an_agent_that_works_in_the_dotfiles_cannot_change_its_settings(home, linked):
    home.project("dotfiles")
    settings = home.write("dotfiles/agents/claude/settings.json", {})
    link(home, linked, "dotfiles/agents/" + linked[1:])
    home.run("install", "--agent", "claude", "--mode", "enforce")
    reply = home.fire("PreToolUse", tool_name="Edit", tool_input={"file_path": str(settings)})
    assert (decision(reply), home.records()[-1]["rule"]) == ("deny", "hook-settings")
    stopped = [
        "echo {} > agents/claude/settings.json",
        "echo {} > Agents/CLAUDE/settings.json",
        "sed -i s/a/b/ agents/claude/*.json",
        "sed -i s/a/b/ agents/*/settings.json",
        "rm agents/claude/*",
        "rm -rf agents",
        "mv agents/claude old",
        "git mv agents old",
        "git rm -r agents",
        "git -C agents rm claude/settings.json",
        "trash agents",
        "chmod -R 600 agents",
        "cp /tmp/settings.json agents/claude/",
        f"rm ~/{linked}",
        f"ln -sfn /tmp/other ~/{linked}",
    ]
    passed = [
        "cat agents/claude/settings.json",
        "echo x > agents/claude/CLAUDE.md",
        "echo x > settings.json",
        "rm -rf vim agents/claude/skills",
        "git rm --cached agents/claude/settings.json",
        "git add .",
    ]
    assert_rules(home, dict.fromkeys(stopped, "hook-settings") | dict.fromkeys(passed, ""))


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        (".claude/settings.local.json", "hook-settings"),
        (".codex/config.toml", "hook-settings"),
        (".gemini/settings.json", "hook-settings"),
        (".qwen/settings.json", "hook-settings"),
        (".cursor/hooks.json", "hook-settings"),
        (".factory/hooks.json", "hook-settings"),
        (".copilot/hooks/team/audit.json", "hook-settings"),
        (".config/crush/crushrc", "hook-settings"),
        (".hookwright/policy.yaml", "hook-settings"),
        ("dotfiles/.claude/settings.json", "hook-settings"),
        ("dotfiles/.github/hooks/audit.json", "hook-settings"),
        ("dotfiles/.hookwright/policy.yaml", "hook-settings"),
        (".bashrc", "startup-files"),
        (".config/fish/conf.d/path.fish", "startup-files"),
        (".ssh/authorized_keys", "startup-files"),
    ],
)
def test_a_file_is_protected_where_its_link_leads_even_before_it_exists(home, name, rule):
    home.cwd = home.write("dotfiles/.git/HEAD", "").parent.parent
    link(home, name, "dotfiles/all/file")
    assert_rules(home, {"touch all/file": rule, "rm -r all": rule, "touch all/other": ""})


def test_secrets_behind_links_keep_their_exceptions(home):
    home.project("dotfiles")
    for name in ("ssh/work", "ssh/work.pub", "ssh/config", "net/rc", "aws/keys", "aws/settings", "env/dev"):
        home.write(f"dotfiles/{name}", "")
    links = {".ssh": "ssh", ".netrc": "net/rc", ".aws/credentials": "aws/keys", ".aws/config": "aws/settings"}
    for name, target in (links | {"dotfiles/.env": "env/dev"}).items():
        link(home, name, f"dotfiles/{target}")
    stopped = [
        "cat ssh/work",
        "cat ssh/*",
        "cat net/rc",
        "cat aws/keys",
        "cat aws/*",
        "grep -r x *",
        "tar czf /tmp/all.tgz .",
    ]
    passed = ["cat ssh/work.pub", "cat ssh/config", "cat aws/settings", "cat *.md", "cat env/.*"]
    expected = dict.fromkeys(stopped, "secret-keys") | dict.fromkeys(passed, "") | {"cat env/dev": "secret-files"}
    assert_rules(home, expected)


def test_every_link_of_a_chain_is_protected(home):
    home.project("dotfiles")
    home.write("dotfiles/work/bashrc", "")
    link(home, "dotfiles/current", "dotfiles/work")
    link(home, ".bashrc", "dotfiles/current/bashrc")
    stopped = ["touch work/bashrc", "touch current/bashrc", "rm current", "ln -sfn private current"]
    assert_rules(home, dict.fromkeys(stopped, "startup-files") | {"touch current/vimrc": ""})


def test_a_hard_link_is_the_same_file(home):
    home.project("dotfiles")
    os.link(home.write(".claude/settings.json", {}), home / "dotfiles/claude.json")
    os.link(home / "dotfiles/README.md", home / "dotfiles/copy.md")
    assert_rules(home, {"tee claude.json": "hook-settings", "rm claude.json": "", "tee copy.md": ""})


def test_a_home_that_is_behind_a_link(home):
    home.project()
    (home.path.parent / "alias").symlink_to(home.path)
    expected = {
        "tee ../.bashrc": "startup-files",
        "cat ../.kube/config": "secret-keys",
        "cat ../.aws/config": "",
        "rm -rf ../.cache/pip": "",
        "rm -rf ../Documents": "delete-outside",
    }
    assert_rules(home, expected, HOME=str(home.path.parent / "alias"))


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        ("CLAUDE_CONFIG_DIR", "/settings.json"),
        ("CODEX_HOME", "/hooks.json"),
        ("COPILOT_HOME", "/hooks/a.json"),
        ("QWEN_HOME", "/settings.json"),
        ("GEMINI_CLI_HOME", "/.gemini/settings.json"),
        ("FACTORY_HOME_OVERRIDE", "/.factory/hooks.json"),
        ("CRUSH_GLOBAL_CONFIG", "/crush.json"),
        ("XDG_CONFIG_HOME", "/crush/crush.json"),
        ("GEMINI_CLI_SYSTEM_SETTINGS_PATH", ""),
        ("QWEN_CODE_SYSTEM_SETTINGS_PATH", ""),
        ("HOOKWRIGHT_HOME", "/packs/guard/run"),
    ],
)
def test_a_folder_that_a_variable_has_moved(home, variable, file):
    home.project()
    (home / "project/kept/real").mkdir(parents=True)
    link(home, "moved", "project/kept/real")
    commands = [f"tee kept/real{file}", "rm -rf kept"]
    assert_rules(home, {"rm -rf kept": ""})
    values = [str(home / "moved"), "~/moved", *([] if variable == "HOOKWRIGHT_HOME" else ["kept/real"])]
    for value in values:
        assert_rules(home, dict.fromkeys(commands, "hook-settings"), **{variable: value})


def test_ordinary_links_stop_no_work(home):
    home.project()
    home.write(".hookwright/policy.yaml", "rules: [{id: x, verdict: deny, reason: y, paths: '*/node_modules'}]")
    home.write("project/packages/ui/index.js", "")
    home.write("project/scripts/pre-commit", "")
    link(home, "project/node_modules/ui", "project/packages/ui")
    link(home, "project/.git/hooks/pre-commit", "project/scripts/pre-commit")
    link(home, ".config/systemd/user/masked.service", "/dev/null")
    link(home, ".bashrc", ".bashrc")
    assert_rules(home, dict.fromkeys(["tee packages/ui/index.js", "tee scripts/pre-commit", "ls > /dev/null"], ""))


def test_rmdir_cannot_harm_a_folder_that_holds_settings(home):
    home.project()
    home.write("project/.github/hooks/a.json", "{}")
    assert [home.json("check", f"{program} .github")["verdict"] for program in ("rmdir", "rm -r")] == ["allow", "deny"]
