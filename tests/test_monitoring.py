"""status, wait, watch and live."""

import json
import os
import signal
import subprocess
import time

import pytest
from hookwright import agents
from hookwright.guard.approvals import client
from hookwright.guard.workspace import Workspace
from hookwright.journal import writer
from support import eventually
from terminal import Terminal


@pytest.fixture
def guard(home):
    home.project()
    home.run("install", "--agent", "claude", "--agent", "codex", "--set", "interrupt=on")


def record(home, event, session="s1", age=0, **fields):
    fields = {"agent": "claude", "event": event, "session": session, "project": str(home.cwd)} | fields
    writer.append(str(home.state), fields, time.time() - age)


BASH = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
STORY = [
    ("SessionStart", {}, "waiting", None),
    ("UserPromptSubmit", {"prompt": "go"}, "working", None),
    ("PreToolUse", BASH, "working", "Bash"),
    ("PermissionRequest", BASH, "approval", "Bash"),
    ("PostToolUseFailure", BASH, "working", None),
    ("PermissionDenied", BASH, "denied", None),
    ("PreToolUse", {"tool_name": "AskUserQuestion", "tool_input": {}}, "question", "AskUserQuestion"),
    ("Stop", {"last_assistant_message": "Fine. " * 900 + "Should I push it?\n\n" + "Fine. " * 900}, "question", None),
    ("Notification", {"notification_type": "idle_prompt"}, "question", None),
    ("UserPromptSubmit", {"prompt": "yes"}, "working", None),
    ("SubagentStart", {"agent_id": "a"}, "working", None),
    ("Stop", {"last_assistant_message": "Started."}, "working", None),
    ("SubagentStop", {"agent_id": "a"}, "done", None),
    ("UserPromptSubmit", {"prompt": "more"}, "working", None),
    ("Stop", {"background_tasks": [{}]}, "working", None),
    ("Stop", {"last_assistant_message": "Log in, then tell me."}, "waiting", None),
    ("UserPromptSubmit", {"prompt": "again"}, "working", None),
    ("SubagentStart", {"agent_id": "lost"}, "working", None),
    ("PermissionRequest", BASH, "approval", None),
    ("PostToolUse", BASH | {"agent_id": "lost"}, "approval", None),
    ("UserPromptSubmit", {"prompt": "never mind"}, "working", None),
    ("Stop", {"background_tasks": [{}], "last_assistant_message": "Which port do you want?"}, "question", None),
    ("UserPromptSubmit", {"prompt": "any"}, "working", None),
    ("Stop", {"background_tasks": [{}]}, "working", None),
    ("Notification", {"notification_type": "idle_prompt"}, "working", None),
    ("Stop", {"background_tasks": []}, "done", None),
    ("StopFailure", {"error": "rate_limit"}, "failed", None),
    ("Interrupt", {"reason": "stop"}, "interrupted", None),
    ("Interrupt", {"reason": "permission_denied"}, "denied", None),
    ("SessionEnd", {}, "ended", None),
]


def test_a_session_goes_through_every_state(home, guard):
    for event, fields, state, tool in STORY:
        home.fire(event, **fields)
        assert [(s["state"], s["tool"]) for s in home.json("status")["sessions"]] == [(state, tool)], event


def test_status_puts_first_who_needs_you_and_marks_silence(home):
    record(home, "UserPromptSubmit", "long-ago", age=3 * writer.DAY)
    record(home, "UserPromptSubmit", "quiet", age=3600)
    record(home, "Stop", "asks", ending="question")
    record(home, "Stop", "finished", ending="done")
    rows = home.run("status").stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["asks", "quiet", "finished"]
    assert "working, silent 1h" in rows[1]


def test_claude_codes_interrupt_is_wired_only_on_request(home, guard):
    home.run("install", "--set", "interrupt=off")
    assert [hook["agent"] for hook in home.json("list")["hooks"] if hook["event"] == "Interrupt"] == ["codex"]


@pytest.mark.parametrize(("wanted", "code"), [([], 0), (["question", "done"], 0), (["done"], 1)])
def test_wait_returns_when_the_next_turn_ends(home, wanted, code):
    home.project()
    record(home, "Stop", "earlier", age=60, ending="done")
    record(home, "UserPromptSubmit")
    waiting = home.start("wait", *wanted, "--project", ".", "--timeout", "60")

    def end_a_turn():
        record(home, "Stop", "elsewhere", project="/other", ending="waiting")
        record(home, "Stop", ending="question")
        return waiting.poll() is not None

    eventually(end_a_turn)
    assert (waiting.communicate()[0], waiting.returncode) == ("question\n", code)


def test_a_failure_that_is_recorded_after_the_sessions_end_still_counts(home):
    for event in ("UserPromptSubmit", "SessionEnd", "StopFailure"):
        record(home, event, age=5)
    assert [(s["state"], s["last_turn"]) for s in home.json("status")["sessions"]] == [("ended", "failed")]
    assert home.run("wait", "done", "--session", "s1", code=1).stdout == "failed\n"


def test_wait_for_a_named_session_that_is_done_returns_at_once(home):
    record(home, "Stop", age=60, ending="done")
    record(home, "SessionEnd", age=59)
    assert home.run("wait", "done", "--session", "s1").stdout == "done\n"
    assert "within 0.1 seconds" in home.run("wait", "--timeout", "0.1", code=1).stderr


def test_watch_puts_changes_under_the_call_that_was_running(home, guard):
    home.write("project/.gitignore", "*.log\n")
    (home / "shared").mkdir()

    def changed():
        return sorted({r["path"].removeprefix(f"{home.path}/") for r in home.records() if "path" in r})

    with home.start("watch", "--watch-root", home / "shared") as watch:
        try:
            assert "Watching" in watch.stdout.readline()
            home.write("shared/by-hand.txt", "private words")
            eventually(changed)
            home.bash("make", tool_use_id="1")
            home.sh("echo x > noise.log; git tag v1; mkdir src; echo x > src/built.c")
            eventually(lambda: len(changed()) > 1)
            home.fire("PostToolUse", **BASH)
        finally:
            watch.terminate()
    assert watch.returncode == 0
    assert changed() == ["project/src/built.c", "shared/by-hand.txt"] and "private words" not in str(home.records())
    during, apart = home.run("timeline").stdout.split("Changed while no tool call was running")
    assert "while it ran: src/built.c" in during and "by-hand.txt" in apart


def request(home, command, session="s1", agent="claude"):
    payload = {
        "session_id": session,
        "transcript_path": "t",
        "cwd": str(home.cwd),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    hook = subprocess.Popen(
        ["sh", "-c", home.entry("PermissionRequest", agent)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=home.env,
        start_new_session=True,
    )
    hook.stdin.write(json.dumps(payload).encode())
    hook.stdin.close()
    return hook


def answer_to(hook):
    assert hook.wait(timeout=30) == 0
    with hook.stdout:
        reply = hook.stdout.read()
    return reply and json.loads(reply)["hookSpecificOutput"]["decision"]["behavior"]


@pytest.fixture
def queue(home, guard):
    with Terminal(home, "live", "--approve") as terminal:
        terminal.expect("hookwright live")
        yield terminal


def test_live_shows_events_but_no_input_and_restores_the_terminal(home, guard):
    with Terminal(home, "live") as terminal:
        terminal.expect("None yet")
        home.bash("git reset --hard private-words")
        home.fire("Notification", notification_type="permission_prompt", message="private-words")
        terminal.expect("permission prompt")
        assert "git-discard (shadow)" in terminal.text and "1 deny" in terminal.text and "p95" in terminal.text
        assert not answer_to(request(home, "private-words"))
        terminal.send("\x03")
        assert terminal.wait() == 0 and terminal.is_restored
        assert "private-words" not in terminal.raw


def test_one_key_answers_one_request(home, queue):
    first = request(home, "echo one \x1b[2J\u202e\nfolder: fake")
    queue.expect("echo one \\x1b[2J\\u202e")
    assert "↳ folder: fake" in queue.text
    second = request(home, "echo two", "s2", "codex")
    queue.expect("1 more")
    queue.answer("y")
    assert answer_to(first) == "allow"
    queue.expect("echo two")
    eventually(lambda: queue.send("n") or time.sleep(0.1) or second.poll() is not None)
    assert answer_to(second) == "deny"
    assert {s["id"]: s["state"] for s in home.json("status")["sessions"]} == {"s1": "working", "s2": "denied"}


def test_what_is_hidden_or_unread_cannot_be_allowed(home, queue):
    hook = request(home, "echo start\n" + "echo filler\n" * 20 + "echo the-end")
    queue.expect("(1/2)")
    for key, words in (("h", "(hidden)"), ("h", "echo start"), (" ", "the-end")):
        queue.send("y")
        time.sleep(0.1)
        queue.send(key)
        queue.expect(words)
        assert hook.poll() is None
    queue.answer("y")
    assert answer_to(hook) == "allow"


def test_a_card_goes_with_its_hook_or_its_sessions_next_result(home, queue):
    hook = request(home, "echo one")
    queue.expect("echo one")
    os.killpg(hook.pid, signal.SIGTERM)
    hook.wait()
    hook.stdout.close()
    queue.expect("echo one", present=False)
    hook = request(home, "echo two")
    queue.expect("echo two")
    home.fire("PostToolUse", **BASH)
    assert not answer_to(hook)
    hook = request(home, "echo three")
    queue.expect("echo three")
    queue.send("s")
    assert not answer_to(hook)


def test_when_live_dies_the_agents_own_dialog_decides(home, queue):
    assert (home.state / "approvals").stat().st_mode & 0o077 == 0
    with Terminal(home, "live", "--approve") as second:
        assert second.wait() == 1 and "another" in second.raw
    hook = request(home, "echo one")
    queue.expect("echo one")
    queue.process.kill()
    assert not answer_to(hook)
    assert not answer_to(request(home, "echo two"))


def test_an_unanswered_request_expires(home, queue, monkeypatch):
    monkeypatch.setattr(client, "WAIT", 0.3)
    event = agents.get("claude").protocol.read_event("PermissionRequest", BASH)
    assert client.ask_person(Workspace(home.env, str(home.cwd)), "claude", event, "entry") is None
    assert "asks to use Bash" in queue.raw
