"""With the guard in two scopes, an event is still one event."""

import json
import select
import socket
import subprocess
import time

import pytest
from hookwright.guard.approvals import queue as queue_module
from hookwright.journal import writer
from hookwright.journal.record import Record
from terminal import Terminal

RESET = "git reset --hard"


@pytest.fixture
def scopes(home):
    home.project()
    home.run("install", "--agent", "claude", "--mode", "enforce")
    home.run("install", "--agent", "claude", "--scope", "project", "--mode", "shadow")
    home.env["CLAUDE_PROJECT_DIR"] = str(home.cwd)


def counted(home):
    """The calls and those let through by the report, and each call's outcome by the timeline."""
    report = home.json("report")
    outcomes = [call["outcome"] for turn in home.json("timeline")["turns"] for call in turn["calls"]]
    return report["calls"], sum(rule["let_through"] for rule in report["rules"]), outcomes


@pytest.mark.parametrize("order", [("user", "project"), ("project", "user")])
@pytest.mark.parametrize("call", [{"tool_use_id": "t"}, {}])
def test_every_view_shows_one_call_that_was_stopped(home, scopes, order, call):
    with Terminal(home, "live") as live:
        live.expect("None yet")
        for scope in order:
            home.fire("UserPromptSubmit", scope=scope, prompt="go")
        for scope in order:
            home.bash(RESET, scope=scope, **call)
            live.expect("git-discard")
        home.fire("Notification", notification_type="last")
        live.expect("last")
        assert "1 call " in live.text and live.text.count("git-discard") == 1 and "shadow" not in live.text
    assert counted(home) == (1, 0, ["stopped"])
    assert [(s["state"], s["tool"]) for s in home.json("status")["sessions"]] == [("denied", None)]
    assert home.run("wait", "denied", "--session", "s1").stdout == "denied\n"
    assert len(home.json("fixtures", "--out", "cases")["cases"]) == 1


@pytest.mark.parametrize("order", ["upup", "uppu", "puup", "uupp", "ppuu"])
def test_two_equal_calls_are_two(home, scopes, order):
    for command in (RESET, "ls"):
        for letter in order:
            home.bash(command, scope={"u": "user", "p": "project"}[letter])
    assert counted(home) == (4, 0, ["stopped", "stopped", None, None])


def test_entries_that_race_count_each_call_once(home, scopes):
    entries = [home.entry(scope=scope) for scope in ("user", "project")]
    hooks = []
    for number in range(6):
        payload = {"session_id": "s", "transcript_path": "t", "cwd": str(home.cwd), "tool_use_id": str(number)}
        home.write(f"{number}.json", payload | {"tool_name": "Bash", "tool_input": {"command": RESET}})
    home.bash("ls")  # fills the policy's cache, so that no hook overruns its deadline
    for number in range(6):
        for entry in entries:
            with (home / f"{number}.json").open() as payload:
                options = {"stdin": payload, "stdout": subprocess.DEVNULL, "env": home.env, "cwd": home.cwd}
                hooks.append(subprocess.Popen(["sh", "-c", entry], **options))
    assert [hook.wait() for hook in hooks] == [0] * 12
    assert counted(home) == (7, 0, [None, *["stopped"] * 6])


def test_equal_reports_on_both_sides_of_midnight_are_one(home):
    midnight = time.time() // writer.DAY * writer.DAY - writer.DAY
    call = {"agent": "claude", "event": "PreToolUse", "session": "s", "tool": "Bash", "verdict": "allow"}
    writer.append(str(home.state), call | {"key": "00000001-0000000a"}, midnight - 0.01)
    writer.append(str(home.state), call | {"key": "00000001-0000000b"}, midnight + 0.01)
    assert len(home.records()) == 2 and counted(home) == (1, 0, [None])


def test_records_without_a_key_or_far_apart_all_count(home):
    call = {"agent": "claude", "event": "PreToolUse", "session": "s", "tool": "Bash", "verdict": "allow"}
    for key, age in (("00000001-0000000a", 900), ("00000002-0000000b", 600), ("", 1), ("", 1)):
        writer.append(str(home.state), call | {"key": key}, time.time() - age)
    assert counted(home)[0] == 4


class Hooks:
    """Stands in for the hooks' end, so that the order of their arrival is the test's to choose."""

    def __init__(self, queue):
        self.queue = queue
        self.lines = []

    def ask(self, entry, **fields):
        line = socket.socket(socket.AF_UNIX)
        self.lines.append(line)
        line.connect("socket")
        request = {"agent": "claude", "session": "s", "tool": "Bash", "input": {"command": "make"}, "entry": entry}
        line.sendall(json.dumps(request | fields).encode() + b"\n")
        self.settle()
        return line

    def settle(self):
        while ready := select.select(self.queue.sockets, [], [], 0)[0]:
            self.queue.attend(ready)

    def heard(self):
        return [line.recv(16) if select.select([line], [], [], 0)[0] else None for line in self.lines]


@pytest.fixture
def hooks(home, monkeypatch):
    monkeypatch.setattr(queue_module, "LATE", 3600)
    with queue_module.open_queue(home.state) as queue:
        monkeypatch.chdir(home.state / "approvals")
        hooks = Hooks(queue)
        yield hooks
        for line in hooks.lines + queue.sockets[1:]:
            line.close()


@pytest.mark.parametrize(("allow", "reply"), [(True, b"allow\n"), (False, b"deny\n"), (None, b"")])
def test_one_card_and_one_answer_serve_both_hooks_even_a_late_one(hooks, allow, reply):
    hooks.ask("user")
    hooks.ask("project")
    (pending,) = hooks.queue.pending
    hooks.queue.answer(pending, allow)
    hooks.ask("local")
    assert hooks.heard() == [reply] * 3 and hooks.queue.pending == []


@pytest.mark.parametrize(
    "other", [{"session": "t"}, {"subagent": "a"}, {"input": {}}, {"entry": "user"}, {"entry": ""}]
)
def test_an_answer_reaches_no_other_request(hooks, other):
    hooks.ask("user")
    hooks.ask(**{"entry": "project"} | other)
    hooks.queue.answer(hooks.queue.pending[0], True)
    assert hooks.heard() == [b"allow\n", None]


def test_the_same_request_again_needs_its_own_answer(hooks):
    hooks.ask("user")
    hooks.queue.answer(hooks.queue.pending[0], True)
    hooks.ask("user")
    hooks.ask("project")
    (pending,) = hooks.queue.pending
    hooks.queue.answer(pending, False)
    hooks.queue.notice(Record({"agent": "claude", "session": "s", "event": "PreToolUse"}))
    hooks.ask("local")
    assert hooks.heard() == [b"allow\n", b"deny\n", b"deny\n", None]


@pytest.mark.parametrize(("together", "cards", "answered"), [(0, 2, 2), (3600, 4, 1)])
def test_equal_requests_share_no_answer_when_their_hooks_cannot_be_told_apart(
    hooks, monkeypatch, together, cards, answered
):
    monkeypatch.setattr(queue_module, "TOGETHER", together)
    for entry in ("user", "project", "project", "user"):
        hooks.ask(entry)
    assert len(hooks.queue.pending) == cards
    hooks.queue.answer(hooks.queue.pending[0], True)
    assert hooks.heard() == [b"allow\n"] * answered + [None] * (4 - answered)


def test_a_card_stays_while_one_of_its_hooks_waits(hooks):
    lines = [hooks.ask("user"), hooks.ask("project")]
    for line, cards in zip(lines, (1, 0), strict=True):
        line.close()
        hooks.settle()
        assert len(hooks.queue.pending) == cards


def test_one_key_in_live_answers_the_hooks_of_both_scopes(home, scopes):
    payload = {"session_id": "s", "transcript_path": "t", "tool_name": "Bash", "tool_input": {"command": "make all"}}
    request = home.write("request.json", payload)
    entries = [home.entry("PermissionRequest", scope=scope) for scope in ("user", "project")]
    with Terminal(home, "live", "--approve") as live:
        live.expect("hookwright live")
        started = []
        for entry in entries:
            with request.open() as given:
                options = {"stdin": given, "stdout": subprocess.PIPE, "env": home.env, "cwd": home.cwd}
                started.append(subprocess.Popen(["sh", "-c", entry], **options))
        live.expect("make all")
        live.answer("y")
        replies = [json.loads(hook.communicate(timeout=30)[0]) for hook in started]
        assert [reply["hookSpecificOutput"]["decision"]["behavior"] for reply in replies] == ["allow", "allow"]
        assert "1 more" not in live.raw
    assert [record["event"] for record in home.records()] == ["PermissionRequest", "PermissionAnswer"]
