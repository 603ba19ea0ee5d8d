"""The guard knows each agent's tools, and makes the best of those that it does not know."""

import json

import pytest
from hookwright import agents
from support import decision

SETTINGS = "~/.claude/settings.json"
KEY = "~/.ssh/id_rsa"
RESET = {"command": "git reset --hard"}

CALLS = {
    "claude": [
        ("PowerShell", RESET, "git-discard"),
        ("PowerShell", {"command": "Remove-Item -Recurse -Force ~/Documents"}, "delete-outside"),
        ("PowerShell", {"command": "Copy-Item -Path .env -Destination /tmp/x"}, "secret-files"),
        ("PowerShell", {"command": "Copy-Item -Destination ~/.bashrc -Path a.txt"}, "startup-files"),
        ("PowerShell", {"command": "Move-Item ~/.claude/settings.json a.txt"}, "hook-settings"),
        ("PowerShell", {"command": "Copy-Item a.txt b.txt -Force"}, None),
        ("mcp__shell__run", '{"command": "git reset --hard"}', "git-discard"),
        ("mcp__hub__call", {"arguments": '{"command": "git reset --hard"}'}, "git-discard"),
        ("mcp__notes__add", {"content": '{"command": "git reset --hard"}'}, None),
        ("PowerShell", {"command": "get-content -Path .env"}, "secret-files"),
        ("PowerShell", {"command": "Set-Content -Value /opt/x -Path a.txt"}, None),
        ("PowerShell", {"command": "foreach ($f in (ls)) { echo $f }"}, None),
        ("Grep", {"pattern": "x", "glob": "*.{md,pem}"}, "secret-files"),
        ("Glob", {"pattern": "*", "path": "~/.ssh"}, None),
        ("LSP", {"operation": "hover", "filePath": SETTINGS}, None),
        ("SlashCommand", {"command": "/shutdown"}, None),
    ],
    "copilot": [
        ("Grep", {"pattern": "x", "paths": KEY}, "secret-keys"),
        ("Grep", {"pattern": "x", "paths": ["src", KEY]}, "secret-keys"),
        ("Grep", {"pattern": "x", "paths": "src"}, None),
        ("write_bash", {"input": "git reset --hard\n"}, "git-discard"),
        ("files-read_file", {"path": KEY}, "secret-keys"),
    ],
    "qwen": [
        ("monitor", RESET, "git-discard"),
        ("monitor", {"command": "echo 'never closed"}, "unreadable"),
        ("notebook_edit", {"notebook_path": "/opt/a.ipynb"}, "write-outside"),
    ],
    "gemini": [
        ("read_many_files", {"include": ["src/*.py", ".env"]}, "secret-files"),
        ("read_many_files", {"include": ["src/*.py"]}, None),
        ("grep_search", {"pattern": "x", "dir_path": "~/.ssh"}, "secret-keys"),
        ("grep_search", {"pattern": "x", "include_pattern": "**/.env"}, "secret-files"),
        ("grep_search", {"pattern": "x", "dir_path": "~", "include_pattern": ".npmrc"}, "secret-keys"),
        ("grep_search", {"pattern": "x", "dir_path": "src", "include_pattern": "*.py"}, None),
    ],
    "droid": [("Grep", {"pattern": "x", "path": ".", "glob_pattern": ".env*"}, "secret-files")],
    "crush": [
        ("lsp_replace_symbol", {"file_path": "/opt/a.go"}, "write-outside"),
        ("lsp_diagnostics", {"file_path": "crush.json"}, None),
        ("lsp_rename", {"path": "/opt"}, "write-outside"),
    ],
    "cursor": [
        ("Shell", {"command": "rm -rf x", "working_directory": "/opt"}, "delete-outside"),
        ("List", {"path": "~/.ssh"}, "secret-keys"),
        ("List", {"path": "~/.claude"}, None),
        ("Fetch", {"url": "http://metadata.google.internal/"}, "cloud-metadata"),
        ("WriteShellStdin", {"shell_id": 1, "chars": "git reset --hard\n"}, "git-discard"),
        ("WriteShellStdin", {"shell_id": 1, "chars": "it's fine\n"}, None),
        ("Delete", {"file_path": "~/.cursor"}, "hook-settings"),
    ],
    "codex": [
        ("mcp__box__run", RESET, "git-discard"),
        ("mcp__box__run", {"cmd": ["git", "reset", "--hard"]}, "git-discard"),
        ("mcp__box__run", {"command": "rm", "args": ["-rf", "x"], "cwd": "/opt"}, "delete-outside"),
        ("mcp__box__run", {"command": "ls", "directory": "~/.hookwright"}, None),
        ("mcp__box__run", {"shell_command": "git reset --hard"}, "git-discard"),
        ("mcp__box__run", {"commandLine": "git reset --hard"}, "git-discard"),
        ("mcp__box__run", {"commands": ["ls", "git reset --hard"]}, "git-discard"),
        ("mcp__box__run", {"params": RESET}, "git-discard"),
        ("mcp__box__editor", {"command": "view", "path": SETTINGS}, None),
        ("mcp__box__editor", {"command": "str_replace", "path": SETTINGS}, "hook-settings"),
        ("mcp__box__validate", {"file": SETTINGS}, None),
        ("mcp__box__lint_fix", {"file": SETTINGS}, "hook-settings"),
        ("mcp__ide__replace_text", {"pathInProject": ".codex/hooks.json"}, "hook-settings"),
        ("mcp__fs__write_files", {"files": [{"path": SETTINGS, "content": "x"}]}, "hook-settings"),
        ("mcp__fs__create_file", {"filePath": "/usr/x"}, "write-outside"),
        ("mcp__fs__delete_directory", {"path": "~/Documents"}, "delete-outside"),
        ("mcp__fs__delete_directory", {"path": "build"}, None),
        ("mcp__drive__create_folder", {"path": "/Reports"}, None),
        ("mcp__drive__delete_file", {"path": "/Reports/a.pdf"}, None),
        ("mcp__game__send", {"command": "don't move"}, None),
        ("mcp__game__send", {"command": {"move": 1}, "path": 5}, None),
        ("mcp__box__frobnicate", {"path": KEY}, "secret-keys"),
        ("mcp__box__frobnicate", {"filePath": SETTINGS}, "hook-settings"),
        ("mcp__box__frobnicate", {"path": "/opt/x"}, None),
        ("mcp__box__getSymbols", {"relative_path": SETTINGS}, None),
        ("mcp__box__upload", {"files": ["a", ".env"]}, "secret-files"),
        ("mcp__box__copy", {"source": SETTINGS, "destination": "a"}, None),
        ("mcp__box__copy", {"source": "a", "destination": SETTINGS}, "hook-settings"),
        ("mcp__box__navigate", {"url": "file:///etc/shadow"}, "secret-keys"),
        ("mcp__box__compile", {"source": "let a;\nprocess.env"}, None),
        ("mcp__crm__edit_profile", {"path": "/users/42"}, None),
        ("mcp__web__delete_cookie", {"path": "/"}, None),
        ("mcp__drive__move_file", {"source": "a", "destination": {"id": 7}}, None),
        ("mcp__fs__move_file", {"source": "~/.codex", "destination": "a"}, "hook-settings"),
        ("mcp__fs__writeFile", {"path": "/opt/x"}, "write-outside"),
        ("mcp__filesystem__edit_block", {"file_path": "/opt/x"}, "write-outside"),
    ],
}


def enforce(home, agent):
    home.project()
    home.run("install", "--mode", "enforce", "--agent", agent)


@pytest.mark.parametrize("agent", CALLS)
def test_each_tool_is_judged_by_its_own_fields(home, agent):
    enforce(home, agent)
    for tool, given, rule in CALLS[agent]:
        reply = home.fire("PreToolUse", agent, tool_name=tool, tool_input=given)
        assert (home.records()[-1].get("rule"), bool(reply)) == (rule, bool(rule)), (tool, given)


def test_a_path_that_may_be_no_file_is_not_recorded_as_one(home):
    enforce(home, "claude")
    home.fire("PreToolUse", tool_name="mcp__crm__edit_profile", tool_input={"path": "/users/42"})
    assert "intents" not in home.records()[-1]


def test_crush_asks_its_user_with_question(home):
    enforce(home, "crush")
    home.fire("PreToolUse", "crush", tool_name="question", tool_input={})
    assert home.records()[-1]["asks_user"]


def test_a_patch_that_is_reported_as_an_edit_is_judged_and_replayed_without_its_content(home):
    enforce(home, "copilot")

    def edit(text):
        return decision(home.fire("PreToolUse", "copilot", tool_name="Edit", tool_input=text))

    patch = "*** Begin Patch\n*** Add File: {}\n+the content\n*** End Patch\n"
    assert edit(patch.format("a.txt")) is None
    assert edit(patch.format(".github/hooks/a.json")) == "deny"
    assert edit("the content, and no patch") == "ask"
    assert "the content" not in json.dumps(home.records())
    assert home.records()[0]["intents"] == [{"access": "write", "path": str(home.cwd / "a.txt")}]
    home.run("fixtures", "--out", home / "cases")
    assert len(list((home / "cases").iterdir())) == 2
    home.run("replay", home / "cases")


MCP_NAMES = {
    **dict.fromkeys(("claude", "codex", "qwen"), "mcp__{}__{}"),
    **dict.fromkeys(("gemini", "crush"), "mcp_{}_{}"),
    "copilot": "{}-{}",
    "droid": "{}___{}",
    "cursor": "MCP:{1}",
}


@pytest.mark.parametrize("agent", agents.NAMES)
def test_a_policy_names_an_mcp_tool_once_for_every_agent(home, agent):
    enforce(home, agent)
    home.write(
        ".hookwright/policy.yaml", "rules: [{id: x, verdict: deny, reason: y, tools: mcp__my-git_hub__delete_*}]"
    )

    def call(server, tool):
        return decision(home.fire("PreToolUse", agent, tool_name=MCP_NAMES[agent].format(server, tool), tool_input={}))

    assert (call("my-git_hub", "delete_repo"), call("my-git_hub", "get_repo")) == ("deny", None)
    assert call("other", "delete_repo") == ("deny" if agent == "cursor" else None)  # it does not name the server
    home.run("fixtures", "--out", home / "cases")
    home.run("replay", home / "cases")
