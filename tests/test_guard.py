"""The guard, through the entry that an agent runs."""

import json
import os
import re
import subprocess
import sys

import pytest
from hookwright import agents
from support import SHARED, decision, needs_shared

EVERY_AGENT = [f"--agent={name}" for name in agents.NAMES]


@pytest.fixture
def enforcing(home):
    home.project()
    home.run("install", "--mode", "enforce", *EVERY_AGENT)


def test_shadow_records_and_stays_silent_and_the_mode_is_not_in_the_entry(home):
    home.project()
    home.run("install")
    before = home.snapshot()
    assert home.bash("git reset --hard") is None
    assert home.fire("PreToolUse", stdin=b"junk") is None
    home.run("install", "--mode", "enforce")
    home.run("install")
    assert home.snapshot() == before
    assert decision(home.bash("git reset --hard")) == "deny"
    assert home.bash("git status") is None
    recorded = [(r["mode"], r["verdict"], r.get("rule"), "stopped" in r) for r in home.records()]
    assert recorded == [
        ("shadow", "deny", "git-discard", False),
        ("shadow", "ask", "no-answer", False),
        ("enforce", "deny", "git-discard", True),
        ("enforce", "allow", None, False),
    ]


def test_each_agent_gets_its_own_reply(home, enforcing):
    def shape(value):
        """With an R for each reason."""
        if isinstance(value, dict):
            return {key: shape(item) for key, item in value.items()}
        return "R" if " " in value else value

    def claude(verdict):
        return {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": verdict,
                "permissionDecisionReason": "R",
            }
        }

    replies = {
        "claude": claude("ask"),
        "copilot": claude("ask"),
        "qwen": claude("ask"),
        "codex": claude("deny"),
        "droid": claude("deny"),
        "crush": {"decision": "deny", "reason": "R"},
        "gemini": {"decision": "deny", "reason": "R"},
        "cursor": {"permission": "deny", "user_message": "R", "agent_message": "R"},
    }
    for agent, expected in replies.items():
        reply = home.bash("cat .env", agent)
        assert shape(reply) == expected
        assert ("cannot ask" in str(reply)) == (decision(reply) == "deny")
        assert decision(home.bash("git reset --hard", agent)) == "deny"
        assert home.bash("ls", agent) is None


@pytest.mark.parametrize(
    ("agent", "tool", "given", "rule"),
    [
        ("claude", "Read", {"file_path": "~/.ssh/id_rsa"}, "secret-keys"),
        ("claude", "Grep", {"pattern": "KEY", "glob": "**/.env*"}, "secret-files"),
        ("claude", "Edit", {"file_path": "../.claude/settings.json"}, "hook-settings"),
        ("claude", "Write", {"file_path": "src/app.py", "content": "rm -rf /"}, None),
        ("claude", "WebFetch", {"url": "http://metadata.google.internal/"}, "cloud-metadata"),
        ("claude", "mcp__fs__read_file", {"path": ".env"}, "secret-files"),
        (
            "codex",
            "apply_patch",
            {"command": "*** Begin Patch\n*** Update File: a\n*** Move to: ../.zshrc\n*** End Patch"},
            "startup-files",
        ),
        ("codex", "Bash", {"command": "apply_patch <<'E'\n*** Delete File: .git/config\nE"}, "git-folder"),
        ("copilot", "Write", {"path": "/opt/x", "file_text": "x"}, "write-outside"),
        ("crush", "bash", {"command": "rm -rf x", "working_dir": "/opt"}, "delete-outside"),
        ("gemini", "replace", {"file_path": ".gemini/settings.json"}, "hook-settings"),
        ("droid", "Create", {"file_path": "/opt/x"}, "write-outside"),
        ("cursor", "Delete", {"file_path": "/opt/x"}, "write-outside"),
    ],
)
def test_one_path_rule_covers_every_tool(home, enforcing, agent, tool, given, rule):
    reply = home.fire("PreToolUse", agent, tool_name=tool, tool_input=given)
    assert (home.records()[-1].get("rule"), bool(reply)) == (rule, bool(rule))


BAD_PAYLOADS = [
    b"",
    bytes(range(256)),
    b"[1]",
    b'{"tool_name": 5}',
    b'{"tool_name": "Bash", "tool_input": "ls", "cwd": [], "session_id": {}}',
    b'{"tool_name": "Bash", "tool_input": {"command": ["ls"]}}',
    b'{"tool_name": "Write", "tool_input": {"file_path": 5}}',
    b'{"a":' * 100_000,
    b'{"tool_name": "Bash", "tool_input": {"command": "%s"}}' % (b"x" * (33 << 20)),
]


def assert_no_answer(home, **options):
    reply = home.fire("PreToolUse", **options)
    assert decision(reply) == "ask"
    assert decision(home.fire("PreToolUse", "codex", **options)) == "deny"
    assert home.fire("PostToolUse", **options) is None
    return reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_bad_payload_gets_no_answer(home, enforcing):
    for payload in BAD_PAYLOADS:
        assert "could not check" in assert_no_answer(home, stdin=payload)


LISTING = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


def test_a_broken_policy_gets_no_answer_but_a_project_cannot_loosen_by_it(home, enforcing):
    home.write("project/.hookwright/policy.yaml", "rules: [")
    assert "policy.yaml" in assert_no_answer(home, **LISTING)
    assert decision(home.bash("git reset --hard")) == "deny"
    home.write("project/.hookwright/policy.yaml", "").rename(home.state / "policy.yaml").write_text("rules: 5")
    assert "policy.yaml:1" in assert_no_answer(home, **LISTING)
    (home.state / "policy.yaml").write_text("")
    assert home.bash("ls") is None


def test_a_crash_and_a_deleted_interpreter_get_no_answer(home, enforcing):
    (home.state / "packs/guard/hook.py").write_text("print('half a reply'); raise SystemExit(2)")
    assert_no_answer(home, **LISTING)
    stub = home.state / "packs/guard/run"
    stub.write_text(re.sub(r"\S+ -I -S", "/opt/gone/python3 -I -S", stub.read_text()))
    assert f"deleting {stub}" in assert_no_answer(home, **LISTING)
    stub.unlink()
    assert home.bash("git reset --hard") is None


def test_a_hang_gets_no_answer(home, enforcing):
    with subprocess.Popen(
        ["sh", "-c", home.entry()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=home.env
    ) as hook:
        assert hook.wait(timeout=60) == 0  # its input never ends
        assert decision(json.load(hook.stdout)) == "ask"


@pytest.mark.parametrize("obstacle", ["file", "pipe"])
def test_a_journal_that_cannot_be_written_changes_no_verdict(home, enforcing, obstacle):
    home.bash("ls")
    day = next((home.state / "journal").iterdir())
    day.unlink()
    if obstacle == "pipe":
        os.mkfifo(day)
    else:
        day.parent.rmdir()
        day.parent.touch()
    assert home.bash("ls") is None
    assert decision(home.bash("git reset --hard")) == "deny"


def test_a_borrowed_entry_answers_its_real_caller_and_is_recorded_once(home, enforcing):
    home.run("install", "--scope", "project", "--agent", "claude", "--mode", "enforce")
    call = {"session_id": "s", "cwd": str(home.cwd), "tool_input": {"command": "git reset --hard"}}
    cursor = b"\xef\xbb\xbf" + json.dumps(call | {"tool_name": "Shell", "cursor_version": "3"}).encode()
    copilot = json.dumps(call | {"tool_name": "Bash", "timestamp": "now"}).encode()
    env = {"COPILOT_CLI": "1", "CLAUDE_PROJECT_DIR": str(home.cwd)}
    for _ in range(2):
        for agent in ("claude", "cursor"):
            assert home.fire("PreToolUse", agent, stdin=cursor)["permission"] == "deny"
        home.fire("PreToolUse", "copilot", stdin=copilot, env=env)
        home.fire("PreToolUse", "claude", "project", stdin=copilot, env=env)
    home.bash("ls", env=env)  # Claude Code, started from inside Copilot
    assert [record["agent"] for record in home.records()] == ["cursor", "copilot", "cursor", "copilot", "claude"]


@needs_shared
def test_every_captured_payload_is_recorded_without_a_reply(home):
    home.run("install", "--mode", "enforce", "--set", "interrupt=on", *EVERY_AGENT)
    wired = {(hook["agent"], hook["event"]) for hook in home.json("list")["hooks"]}
    tried = set()
    for path in sorted(SHARED.glob("agents/payloads/*/*.json")):
        agent = agents.get(path.parent.name)
        native = path.name.split(".")[0]
        if (agent.name, native) in wired:
            count = len(home.records())
            assert home.fire(agent.protocol.event_named(native), agent.name, stdin=path.read_bytes()) is None, path
            assert [(r["agent"], bool(r["session"])) for r in home.records()[count:]] == [(agent.name, True)], path
            tried.add(agent.name)
    assert tried >= set(agents.DEFAULT_NAMES), f"{SHARED} lacks the captured payloads"


def test_a_hook_whose_folder_was_deleted_goes_by_the_payloads(home, enforcing):
    payload = {
        "transcript_path": "t",
        "cwd": str(home.cwd),
        "tool_name": "Bash",
        "tool_input": {"command": "rm -r .git"},
    }
    done = home.sh(f"mkdir gone; cd gone; rmdir ../gone; {home.entry()}", stdin=json.dumps(payload).encode())
    assert "git-folder" in done.stdout


def test_a_plain_command_loads_none_of_the_slow_modules(home, enforcing):
    home.bash("ls")
    hook = home.state / "packs/guard/hook.py"
    libraries = re.search(r"hook\.py (\S+)", (home.state / "packs/guard/run").read_text())[1]
    # An editable install needs `site` and an import hook; a folder of links is like an installed wheel.
    (home / "site/hookwright").mkdir(parents=True)
    for folder in ("guard", "journal", "agents", "shell", "common", "templates"):
        (home / "site/hookwright" / folder).symlink_to(
            os.path.dirname(__import__(f"hookwright.{folder}", fromlist=["x"]).__file__)
        )
    argv = [
        sys.executable,
        "-I",
        "-S",
        "-X",
        "importtime",
        hook,
        f"{home / 'site'}:{libraries}",
        "enforce",
        "claude",
        "PreToolUse",
    ]
    payload = {"transcript_path": "t", "tool_name": "Bash", "tool_input": {"command": "git commit -m 'a b'"}}
    loaded = set(re.findall(r"\| +(\S+)\n", home.call(argv, stdin=json.dumps(payload).encode()).stderr))
    assert "hookwright.guard.policy.judge" in loaded
    assert loaded.isdisjoint({"re", "json", "typing", "pathlib", "tree_sitter", "ruamel", "collections"})
