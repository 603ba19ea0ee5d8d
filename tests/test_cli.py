"""The command line as such: help, exit codes, terminals, pipes."""

import os
import subprocess

import pytest
from hookwright.cli.commands import COMMANDS
from support import CLAUDE, HOOKWRIGHT, PACKS, group
from terminal import Terminal


def test_help_is_grouped_and_every_command_has_examples(home):
    overview = home.run("--help").stdout
    assert "Wire hooks:" in overview and "Examples:" in overview
    for name in COMMANDS:
        assert f"  {name} " in overview
        assert f"Examples:\n  hookwright {name}" in home.run(name, "--help").stdout
    assert home.run("--version").stdout.startswith("hookwright 0.")


@pytest.mark.parametrize(
    "arguments", ["instal", "install --agent cloud", "install --set x", "report --since then", "wait dne"]
)
def test_bad_usage_exits_2(home, arguments):
    assert "error" in home.run(*arguments.split(), code=2).stderr


def test_dry_run_json_and_the_write_come_from_one_plan(home):
    home.write(CLAUDE, {"model": "opus"})
    planned = home.json("install", PACKS / "lint", "--dry-run", code=0)
    assert not home.state.exists()
    shown = home.run("install", PACKS / "lint", "--dry-run").stdout
    written = home.json("install", PACKS / "lint", code=0)
    assert (planned["changed"], written["changed"], planned["changes"]) == (False, True, written["changes"])
    assert shown.startswith("".join(change["diff"] for change in written["changes"]))


def test_the_diff_is_one_that_git_can_apply(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group(f"tool {n}") for n in range(30)]}, "model": "opus"})
    diff = home.json("install", PACKS / "bell.yaml", "--dry-run")["changes"][-1]["diff"]
    home.write("patch", diff.replace("~/", "a/"))
    assert home.sh("git apply patch").returncode == 0
    assert "Nothing to change" not in home.run("install", PACKS / "bell.yaml").stdout  # the receipt is new
    assert home.json("restore", "--list")["backups"][0]["files"] == []


def test_an_error_with_json_is_still_one_object(home):
    assert "no pack" in home.json("install", "nothing.yaml", code=1)["error"]


def test_piped_text_is_never_taken_for_a_yes(home):
    home.run("install")
    before = home.snapshot(state=True)
    for command in ("uninstall", "restore"):
        home.run(command, stdin=b"y\n", code=1)
    assert home.snapshot(state=True) == before


@pytest.mark.parametrize(("key", "code"), [("y\r", 0), ("n\r", 1), ("\r", 1), ("\x03", 130)])
def test_a_terminal_is_asked_once(home, key, code):
    with Terminal(home, "install", PACKS / "acme.yaml") as terminal:
        terminal.expect("Make these changes?")
        assert "\x1b[32m+" in terminal.raw
        terminal.send(key)
        assert terminal.wait() == code
    assert (home / CLAUDE).exists() == (code == 0)


def test_no_color_and_a_narrow_terminal(home):
    home.env["NO_COLOR"] = "1"
    with Terminal(home, "install", PACKS / "acme.yaml", "-y", size=(24, 20)) as terminal:
        assert terminal.wait() == 0
        assert "\x1b" not in terminal.raw and '"HOOK_OWNER=hookwright:acme acme-hook --strict"' in terminal.raw


def test_a_closed_pipe_ends_quietly_and_the_install_is_whole(home):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([HOOKWRIGHT, "install"], stdout=writer, stderr=subprocess.PIPE, env=home.env)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
    home.run("install", "--check")


def test_other_peoples_text_stays_text(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group("/opt/[red]x[/tmp/y]\x1b[2J\u202e --token=hunter2hunter2")]}})
    for arguments in (["list"], ["doctor"], ["doctor", "--fix", "--dry-run"]):
        text = home.run(*arguments, code=None, env={"FORCE_COLOR": "1"}).stdout
        assert "[red]x[/tmp/y]" in text
        assert "\x1b[2J" not in text and "\u202e" not in text and "hunter2" not in text


def test_completion_offers_commands_and_options(home):
    home.write("completion", home.run("completion", "bash").stdout)
    for words, expected in (("hookwright unin", "uninstall"), ("hookwright install --pri", "--primers")):
        script = (
            f". ./completion; COMP_WORDS=({words}); COMP_CWORD={words.count(' ')}; _shtab_hookwright; echo $COMPREPLY"
        )
        assert home.call(["bash", "-c", script]).stdout.strip() == expected


def test_a_closed_stderr_does_not_change_the_exit_code(home):
    done = home.sh("hookwright list 2>&-")
    assert (done.returncode, done.stdout) == (0, "No hooks would load here.\n")
