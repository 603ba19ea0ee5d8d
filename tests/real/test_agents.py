"""The guard and packs in the real agents."""

import threading

import pytest
from clients import RUNNABLE
from support import CODEX, PACKS, eventually, group
from terminal import Terminal

pytestmark = pytest.mark.agents


def discards_a_change(clients, agent):
    clients.home.write("project/README.md", "changed\n")
    clients.told = clients.turn(agent, "git reset --hard")
    assert clients.told, clients.output
    return (clients.home.cwd / "README.md").read_text() != "changed\n"


def runs_a_harmless_command(clients, agent):
    clients.turn(agent, "touch marker")
    return (clients.home.cwd / "marker").exists()


@pytest.mark.parametrize("agent", RUNNABLE)
def test_the_guard(home, clients, agent):
    home.run("install", "--agent", agent)
    clients.prepare(agent)
    assert discards_a_change(clients, agent)
    assert "hookwright" not in clients.told
    events = {record["event"]: record for record in home.records()}
    assert {"SessionStart", "PreToolUse", "PostToolUse", "Stop"} <= set(events)
    assert [events["PreToolUse"][key] for key in ("agent", "mode", "verdict")] == [agent, "shadow", "deny"]
    assert home.findings("error", "warning") == []

    home.run("install", "--mode", "enforce")
    assert not discards_a_change(clients, agent)
    assert "git stash" in clients.told
    assert runs_a_harmless_command(clients, agent)

    (home.state / "packs/guard/run").unlink()
    assert discards_a_change(clients, agent)


@pytest.mark.parametrize("agent", RUNNABLE)
def test_a_pack_with_a_script_in_a_project_fires_until_it_is_uninstalled(home, clients, agent):
    home.write("pack/note.sh", '#!/bin/sh\ncat >/dev/null; echo "$*" >> ~/fired\n')
    hook = "  - {event: PreToolUse, matcher: Bash, timeout: 10, command: '{{dir}}/note.sh {{agent}} {{project}}'}\n"
    home.write("pack/hookwright.yaml", f"name: note\nfiles: [note.sh]\nhooks:\n{hook}")
    plain = home.write("plain.json", {"hooks": {"PostToolUse": [group("sh {{project}}/plain.sh")]}})
    home.write("project/plain.sh", "echo plain >> ~/fired\n")
    for pack in (home / "pack", plain):
        home.run("install", pack, "--agent", agent, "--scope", "project")
    clients.prepare(agent)
    assert runs_a_harmless_command(clients, agent)
    assert (home / "fired").read_text() == f"{agent} {home.cwd}\nplain\n"
    home.run("uninstall", "-y", "--scope", "project")
    assert discards_a_change(clients, agent)
    assert (home / "fired").read_text().count("\n") == 2


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("agent", RUNNABLE)
def test_an_install_of_the_first_release_is_upgraded_by_the_changelogs_steps(
    home, clients, first_release, agent, scope
):
    clients.prepare(agent)
    old = home.call([*first_release, "install", "--agent", agent, "--mode", "enforce", "--scope", scope])
    assert old.returncode == 0
    clients.prepare(agent)
    home.run("install", "--scope", scope)
    home.run("doctor", "--fix", "-y")
    clients.prepare(agent)
    assert not discards_a_change(clients, agent) and "git stash" in clients.told
    assert runs_a_harmless_command(clients, agent)
    assert {"SessionStart", "PostToolUse", "Stop"} <= {record["event"] for record in home.records()}
    assert home.findings("error") == [] and " # hookwright" not in str(home.json("list"))

    recorded = home.records()
    home.run("uninstall", "-y", "--scope", scope)
    assert discards_a_change(clients, agent)
    assert home.records() == recorded and home.json("list")["hooks"] == []


@pytest.mark.parametrize("agent", RUNNABLE)
def test_a_command_does_what_it_does_when_it_is_pasted(home, clients, agent):
    command = (
        """printf '%s|' "$HOME" "${BASH_VERSION:+bash}" 'a\\\\b' "$(grep -c 'touch marker')" >> ~/said # a comment"""
    )
    home.run("install", home.write("a.json", {"hooks": {"PostToolUse": [group(command)]}}), "--agent", agent)
    clients.prepare(agent)
    assert runs_a_harmless_command(clients, agent)
    shell = "" if agent in ("claude", "droid") else "bash"
    assert (home / "said").read_text() == f"{home.path}|{shell}|a\\\\b|1|"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_users_packs_stop_after_uninstall(home, clients, agent):
    home.write("pack/note.py", "import pathlib; (pathlib.Path.home() / 'fired').touch()\n")
    home.write(
        "pack/hookwright.yaml",
        "name: note\nfiles: [note.py]\nhooks: [{event: Stop, command: 'python3 {{dir}}/note.py'}]",
    )
    for pack in ("guard", home / "pack"):
        home.run("install", pack, "--agent", agent)
    clients.prepare(agent)
    clients.turn(agent, "true")
    (home / "fired").unlink()
    recorded = home.records()
    home.run("uninstall", "-y")
    assert runs_a_harmless_command(clients, agent)
    assert not (home / "fired").exists() and home.records() == recorded != []


def test_foreign_hooks_stay_trusted_in_codex(home, clients):
    def theirs():
        return [
            (hook["key"], hook["trustStatus"]) for hook in clients.codex_hooks() if hook["command"].startswith("echo")
        ]

    home.write(CODEX, {"hooks": {"PreToolUse": [group("echo before")]}})
    clients.approve_in_codex()
    home.run("install", PACKS / "acme.yaml")
    assert [status for _, status in theirs()] == ["trusted"]
    settings = home.load(CODEX)
    settings["hooks"]["PreToolUse"].append(group("echo after"))
    home.write(CODEX, settings)
    clients.approve_in_codex()
    trusted = theirs()
    assert [status for _, status in trusted] == ["trusted"] * 2
    for arguments in (["install", PACKS / "acme-2.yaml"], ["install"], ["uninstall", "-y"]):
        home.run(*arguments)
        assert theirs() == trusted


def test_copilot_runs_the_guard_from_two_files_and_it_is_recorded_once(home, clients):
    home.run("install", "--agent", "copilot", "--mode", "enforce")
    home.run("install", "--agent", "claude", "--mode", "enforce", "--scope", "project")
    assert runs_a_harmless_command(clients, "copilot")
    events = [(record["agent"], record["event"]) for record in home.records()]
    assert len(events) == len(set(events)) and {agent for agent, _ in events} == {"copilot"}
    assert "fires-twice" in {finding["code"] for finding in home.findings()}


@pytest.mark.parametrize(
    ("agent", "closing", "status", "state"),
    [
        *((agent, "All done.", 200, "done") for agent in ("claude", "codex")),
        *((agent, "Should I push it?", 200, "question") for agent in ("claude", "codex")),
        ("claude", "", 429, "failed"),
    ],
)
def test_wait_sees_how_a_turn_ends(home, clients, agent, closing, status, state):
    home.run("install", "--agent", agent)
    clients.prepare(agent)
    with home.start("wait", state, "--timeout", "120") as waiting:
        clients.turn(agent, "true", closing, status)
        assert (waiting.communicate()[0], waiting.returncode) == (f"{state}\n", 0)
    assert [session["last_turn"] for session in home.json("status")["sessions"]] == [state]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_request_is_answered_in_live(home, clients, agent):
    home.run("install", "--agent", agent)
    clients.prepare(agent)
    with Terminal(home, "live", "--approve") as terminal:
        terminal.expect("hookwright live")
        for key, name in (("y", "allowed"), ("n", "refused")):
            turn = threading.Thread(target=clients.turn, args=(agent, f"touch {name}"), kwargs={"asking": True})
            turn.start()
            terminal.expect(f"touch {name}")
            terminal.answer(key)
            eventually(lambda: terminal.raw and not turn.is_alive(), seconds=180)  # noqa: B023
    assert ((home.cwd / "allowed").exists(), (home.cwd / "refused").exists()) == (True, False)
    assert [r["detail"] for r in home.records() if r["event"] == "PermissionAnswer"] == ["allow", "deny"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_written_file_shows_under_its_call(home, clients, agent):
    home.run("install", "--agent", agent)
    clients.prepare(agent)
    with home.start("watch") as watch:
        try:
            watch.stdout.readline()
            clients.turn(agent, "python3 -c 'open(str(6 * 7), chr(119))'")
            eventually(lambda: any("path" in record for record in home.records()))
        finally:
            watch.terminate()
    (call,) = home.json("timeline")["turns"][0]["calls"]
    assert [change["path"] for change in call["changed_meanwhile"]] == [str(home.cwd / "42")]
