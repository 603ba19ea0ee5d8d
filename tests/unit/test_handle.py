"""The guard as a function. Every command here is only ever text."""

import json
import os
import pwd
import select
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hookwright.guard.approvals.queue import open_queue
from hookwright.guard.handle import Request, handle
from hookwright.guard.policy.load import LARGE
from hookwright.guard.workspace import Workspace
from hookwright.shell import UNKNOWN
from support import Home, decision


class User:
    """Somebody with a HOME, a project and a policy that have nothing to do with the test's own process."""

    def __init__(self, path, tools):
        self.home = Home(path, tools)
        self.project = self.home.write("project/.git/HEAD", "").parent.parent
        self.env = self.home.env | {"PRIVATE": str(path / "private")}
        rules = [
            {"id": "own-tool", "verdict": "deny", "reason": "No.", "commands": path.name},
            {"id": "own-folder", "verdict": "deny", "reason": "No.", "paths": "$PRIVATE/*"},
        ]
        self.home.write(".hookwright/policy.yaml", {"rules": rules})

    def request(self, command, event="PreToolUse", mode="enforce", entry="user", **fields):
        payload = {"session_id": "s", "transcript_path": "t", "tool_name": "Bash", "tool_input": {"command": command}}
        return Request(
            mode=mode,
            wired_in="claude",
            event=event,
            payload=json.dumps(payload | fields).encode(),
            env=self.env,
            folder=str(self.project),
            entry=entry,
            began=time.time(),
        )

    def run(self, command, **options):
        """The replies, once all has been done."""
        response = handle(self.request(command, **options))
        replies = [response.reply]
        while response.follow_up:
            response = response.follow_up()
            replies.append(response.reply)
        return [json.loads(reply) for reply in replies if reply]

    def verdict(self, command, **options):
        return [decision(reply) for reply in self.run(command, **options)]


@pytest.fixture
def ann(tmp_path, tools):
    return User(tmp_path.resolve() / "ann", tools)


@pytest.fixture
def bob(tmp_path, tools):
    return User(tmp_path.resolve() / "bob", tools)


class Forbidden:
    """Notes every use, since the guard would swallow an error that is raised while it writes the journal."""

    def __init__(self, name, uses):
        self._name = name
        self._uses = uses

    def _use(self, *_):
        self._uses.append(self._name)
        raise AssertionError(f"{self._name} belongs to the process")

    __call__ = __getattr__ = __getitem__ = __setitem__ = __contains__ = __iter__ = _use


PROCESS = {
    os: ("environ", "getenv", "putenv", "getcwd", "chdir", "fchdir", "fork", "_exit"),
    sys: ("argv", "stdin", "stdout", "stderr"),
    time: ("process_time",),
}


def test_nothing_of_the_process_is_used_or_changed(home, ann, monkeypatch, capfd):
    def work():
        ann.run("ann")
        ann.run("cd src && git checkout docs; cp ~/.ssh/* ../x $PRIVATE/y", cwd="relative")
        ann.run("make", event="PermissionRequest")
        ann.run("", event="Stop", last_assistant_message="Shall I?")

    work()  # importing a library may well look at the environment
    (ann.home.state / "cache").rename(ann.home / "former cache")
    before = os.getcwd(), dict(os.environ), home.snapshot(state=True)
    uses = []
    with monkeypatch.context() as patch:
        for module, names in PROCESS.items():
            for name in names:
                patch.setattr(module, name, Forbidden(name, uses))
        work()
    assert uses == []
    assert [record["event"] for record in ann.home.records()[4:]] == [
        "PreToolUse",
        "PreToolUse",
        "PermissionRequest",
        "Stop",
    ]
    assert (os.getcwd(), dict(os.environ), home.snapshot(state=True)) == before
    assert capfd.readouterr() == ("", "")


def test_threads_serve_each_user_by_their_own_policy_environment_and_folder(home, ann, bob):
    home.write(".hookwright/policy.yaml", "rules: [{id: all, verdict: deny, reason: No., commands: '*'}]")
    expected = [
        (ann, "ann", ["deny"]),
        (bob, "ann", []),
        (ann, "bob", []),
        (bob, "bob", ["deny"]),
        (ann, f"ls > {ann.home.path}/private/a", ["deny"]),
        (bob, f"cat {ann.home.path}/private/a", []),
        (ann, "rm -rf ~/project/build", []),
        (bob, "rm -rf ../build", ["deny"]),
    ]
    jobs = expected * 10
    with ThreadPoolExecutor(8) as pool:
        verdicts = [pool.submit(user.verdict, command) for user, command, _ in jobs]
    assert [verdict.result() for verdict in verdicts] == [verdict for *_, verdict in jobs]
    for user in (ann, bob):
        assert [record["cwd"] for record in user.home.records()] == [str(user.project)] * 40
    assert home.records() == []


def test_relative_folders_start_at_the_requests(ann):
    ann.env |= {"HOME": "..", "HOOKWRIGHT_HOME": "../.hookwright", "CLAUDE_PROJECT_DIR": "."}
    assert ann.verdict("cat ~/.netrc", cwd="src") == ["deny"]
    (record,) = ann.home.records()
    assert (record["project"], record["cwd"]) == (str(ann.project), str(ann.project / "src"))
    assert record["intents"] == [{"access": "read", "path": str(ann.home / ".netrc")}]


def test_without_a_home_the_accounts_is_meant_and_not_that_of_the_process(ann, monkeypatch):
    account = pwd.struct_passwd(("ann", "x", 1, 1, "", str(ann.home.path), "/bin/sh"))
    monkeypatch.setattr(pwd, "getpwuid", lambda _: account)
    assert Workspace({}, str(ann.project)).state == str(ann.home.state)


def test_the_reply_comes_before_the_journal(ann):
    response = handle(ann.request("git reset --hard"))
    assert decision(json.loads(response.reply)) == "deny" and ann.home.records() == []
    assert response.follow_up().reply == b""
    assert [record["rule"] for record in ann.home.records()] == ["git-discard"]


def test_the_request_says_which_entry_reports_and_in_which_mode(ann):
    assert ann.run("ann", mode="shadow", entry="user") == ann.run("ann", mode="shadow", entry="project") == []
    assert len(ann.home.records()) == 1
    ann.run("ann", mode="shadow", entry="user")
    assert len(ann.home.records()) == 2


def test_only_a_large_policy_is_handed_to_the_caller_to_parse(ann):
    handed = []

    def run_detached(work):
        handed.append(work)
        work()

    handle(ann.request("ls"), run_detached)
    assert handed == []
    rule = "rules: [{id: x, verdict: deny, reason: No., commands: ls}]\n"
    ann.home.write("project/.hookwright/policy.yaml", rule + "#" * LARGE)
    for _ in range(2):
        assert decision(json.loads(handle(ann.request("ls"), run_detached).reply)) == "deny"
    assert len(handed) == 1


@pytest.mark.parametrize("name", ["short", "long" * 50])
def test_a_request_is_recorded_and_then_put_to_the_person(tmp_path_factory, tools, name):
    user = User(tmp_path_factory.mktemp("a").resolve() / name, tools)
    folder = os.getcwd()
    with ThreadPoolExecutor() as pool, open_queue(user.home.state) as queue:
        response = handle(user.request("make", event="PermissionRequest"))
        assert response.reply == b"" and select.select(queue.sockets, [], [], 0)[0] == []
        asking = pool.submit(response.follow_up)
        while not queue.pending:
            ready, _, _ = select.select(queue.sockets, [], [], 20)
            assert ready
            queue.attend(ready)
        assert os.getcwd() == folder
        assert [record["event"] for record in user.home.records()] == ["PermissionRequest"]
        queue.answer(queue.pending[0], allow=True)
        answer = asking.result()
    assert json.loads(answer.reply)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
    assert len(user.home.records()) == 1
    answer.follow_up()
    assert user.home.records()[-1]["event"] == "PermissionAnswer"


def test_a_path_that_is_not_known_is_not_looked_for_in_the_folder_of_the_process(home, ann):
    ann.run("cp notes $(pick)")
    (home / UNKNOWN).mkdir()
    ann.run("cp notes $(pick)", session_id="another")
    first, second = ann.home.records()
    assert first["intents"] == second["intents"] != []
