"""The real agents' other tools: MCP servers, patches, searches, and settings in a subfolder."""

import json
import sys
from pathlib import Path

import clients as clients_module
import pytest
from support import group

pytestmark = pytest.mark.agents

# Each agent's file of MCP servers, what it wants besides the command, and its name for the server's tool.
MCP = {
    "copilot": (".copilot/mcp-config.json", {"type": "local", "tools": ["*"]}, "my-notes-delete_note"),
    "droid": (".factory/mcp.json", {"type": "stdio"}, "my-notes___delete_note"),
    "gemini": (".gemini/settings.json", {}, "mcp_my-notes_delete_note"),
}


@pytest.fixture
def call(clients, monkeypatch):
    """Runs a turn in which the model calls a tool. Returns what the model was told."""

    def call(agent, tool, **arguments):
        key, value = next(iter(arguments.items()), ("unused", ""))
        with monkeypatch.context() as patch:
            patch.setitem(clients_module.SHELL_TOOLS, agent, (tool, key, arguments))
            return clients.turn(agent, value)

    return call


@pytest.mark.parametrize("agent", MCP)
def test_matchers_and_policies_name_an_mcp_tool_as_claude_code_does(home, clients, call, agent):
    file, fields, tool = MCP[agent]
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py")), str(home.path)]}
    home.write(file, {"mcpServers": {"my-notes": server | fields}})
    fitting = ["mcp__my-notes__.*", "mcp__my-notes__delete_note", "mcp__.*", "mcp__.*__delete_.*", "Read|mcp__my.*"]
    matchers = [*fitting, "mcp__notes__.*", "mcp__my-notes__get_note"]
    hooks = [{"event": "PreToolUse", "matcher": m, "command": f"echo {i} >> ~/fired"} for i, m in enumerate(matchers)]
    home.run("install", home.write("p.yaml", {"name": "p", "agents": [agent], "hooks": hooks}))
    clients.turn(agent, "true")
    assert not (home / "fired").exists()
    assert "deleted" in call(agent, tool), clients.output
    assert sorted((home / "fired").read_text().split()) == [str(index) for index in range(len(fitting))]

    (home / "called").unlink()
    home.run("install", "--agent", agent, "--mode", "enforce")
    home.write(
        ".hookwright/policy.yaml", "rules: [{id: x, verdict: deny, reason: Keep it., tools: mcp__my-notes__del*}]"
    )
    assert "Keep it." in call(agent, tool)
    assert not (home / "called").exists()


def test_copilot_edits_with_a_gpt_model(home, clients, call, monkeypatch):
    def with_gpt(url, asking, usual=clients._copilot):
        argv, env = usual(url, asking)
        return argv, env | {"COPILOT_MODEL": "gpt-5.4"}

    monkeypatch.setattr(clients, "_copilot", with_gpt)
    home.run("install", "--agent", "copilot", "--mode", "enforce")
    for name in ("a.txt", ".github/hooks/a.json"):
        call("copilot", "apply_patch", input=f"*** Begin Patch\n*** Add File: {name}\n+the content\n*** End Patch\n")
    assert (home.cwd / "a.txt").read_text() == "the content\n"
    assert not (home.cwd / ".github").exists()
    assert [record["verdict"] for record in home.records() if "verdict" in record] == ["allow", "deny"]
    assert "the content" not in json.dumps(home.records())


@pytest.mark.parametrize(
    ("agent", "tool", "arguments"),
    [
        ("copilot", "grep", {"pattern": "A", "paths": ".env"}),
        ("gemini", "grep_search", {"pattern": "A", "include_pattern": ".env"}),
        ("droid", "Grep", {"pattern": "A", "glob_pattern": ".env"}),
        ("qwen", "tool_call", {"name": "monitor", "arguments": {"command": "cat .env"}}),
    ],
)
def test_other_tools_cannot_read_a_secret(home, call, agent, tool, arguments):
    home.write("project/.env", "A=made-up\n")
    home.run("install", "--agent", agent, "--mode", "enforce")
    assert "made-up" not in call(agent, tool, **arguments)
    assert "secret-files" in [record.get("rule") for record in home.records()]


@pytest.mark.parametrize("agent", ["gemini", "qwen"])
def test_list_knows_which_hooks_run_in_a_subfolder(home, clients, agent):
    for folder in ("project", "project/web"):
        home.write(
            f"{folder}/.{agent}/settings.json", {"hooks": {"SessionStart": [group(f"echo {folder} >> ~/fired")]}}
        )
    home.cwd = home / "project/web"
    clients.turn(agent, "true")
    assert (home / "fired").read_text() == "project/web\n"
    assert [hook["command"].split()[1] for hook in home.json("list")["hooks"] if hook["state"] == "on"] == [
        "project/web"
    ]
