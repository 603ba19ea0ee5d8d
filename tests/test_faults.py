"""Nothing is lost: not by a crash, a full disk, a parallel run, the agent saving, or damaged state."""

import itertools
import json
import os
import resource
import shutil
import threading
import time

import pytest
from hookwright import doctor
from hookwright.installer import Declined, apply, load_pack, plan_install, plan_restore, plan_uninstall
from hookwright.installer.writer import debris
from saboteur import run_and_break
from support import CLAUDE, CODEX, PACKS, group

SETTINGS = {"model": "opus", "hooks": {"Stop": [group("/opt/gone/hook")]}}
COMMANDS = {
    "install": (("install", PACKS / "lint", "--agent", "claude", "--agent", "codex"), lambda: install_plan()),
    "uninstall": (("uninstall", "-y"), plan_uninstall),
    "restore": (("restore", "1", "-y"), lambda: plan_restore(1)),
    "doctor": (("doctor", "--fix", "-y"), lambda: doctor.plan_fixes(f for f in doctor.examine() if f.certain)),
}


def install_plan():
    return plan_install(load_pack(PACKS / "lint"), agents=["claude", "codex"])


def contents(snapshot):
    return {name: data for name, (data, *_) in snapshot.items()}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("how", ["ENOSPC", "EACCES", "SIGKILL", "Ctrl-C"])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_write_step_may_fail(home, command, how, monkeypatch):
    monkeypatch.setattr(debris, "AGENT_LOCK_WAIT", 0.01)
    arguments, plan = COMMANDS[command]

    def prepare():
        for child in home.path.iterdir():
            shutil.rmtree(child)
        home.write(CLAUDE, SETTINGS)
        original = home.snapshot()
        if command != "install":
            apply(install_plan())
        if command == "doctor":
            (home / CODEX).write_text("{}\n")
        return original, home.snapshot()

    original, before = prepare()
    apply(plan())
    after = home.snapshot()
    for step in itertools.count(1):
        prepare()
        printed = run_and_break(arguments, step, how, home.path.with_name("printed"))
        if printed is None:
            break
        assert "Traceback" not in printed
        now = contents(home.snapshot())
        for name in (CLAUDE, CODEX):
            assert now.get(name) in (contents(before).get(name), contents(after).get(name)), f"step {step}"
        if "Nothing was changed" in printed:
            assert home.snapshot() == before, f"step {step}"
        apply(plan())
        assert home.snapshot() == after, f"step {step}"
        assert not [*home.path.rglob("*hookwright-tmp"), *home.state.glob("in-progress")], f"step {step}"
        if command == "install":
            apply(plan_uninstall())
            assert home.snapshot() == original, f"step {step}"
    assert step > 10


def test_a_disk_that_really_fills_up_changes_nothing(home):
    home.write(CLAUDE, {"padding": "x" * 3000})
    before = home.snapshot()
    done = home.run(
        "install",
        code=1,
        env={"PYTHONDONTWRITEBYTECODE": "1"},  # Python would cache half a module, and fail on it in the next test
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "cannot write" in done.stderr and "Nothing was changed" in done.stderr
    assert home.snapshot() == before
    assert not (home.state / "packs").exists()


def test_sixteen_packs_at_once_all_land(home):
    home.write(CLAUDE, SETTINGS)
    before = home.snapshot()
    packs = [home.write(f"../p{n}.json", {"hooks": {"Stop": [group(f"tool-{n}")]}}) for n in range(16)]
    for arguments, expected in (
        ([("install", p, "--agent", "claude", "--agent", "codex") for p in packs], 17),
        ([("uninstall", p.stem, "-y") for p in packs], 1),
    ):
        runs = [home.start(*each) for each in arguments]
        assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 16
        assert len(home.load(CLAUDE)["hooks"]["Stop"]) == expected
    assert home.snapshot() == before


def test_no_save_that_claude_code_makes_under_its_lock_is_lost(home):
    path, lock = home.write(CLAUDE, {"saves": []}), home / f"{CLAUDE}.lock"
    saves, stop = [], threading.Event()

    def save_like_claude_code():
        while not stop.wait(0.03):
            try:
                lock.mkdir()
            except FileExistsError:
                continue
            settings = json.loads(path.read_bytes())
            saves.append(len(saves))
            settings["saves"].append(saves[-1])
            time.sleep(0.003)
            home.write(f"{CLAUDE}.tmp.1.ab", settings).replace(path)
            lock.rmdir()

    agent = threading.Thread(target=save_like_claude_code)
    agent.start()
    try:
        for _ in range(8):
            home.run("install", PACKS / "acme.yaml")
            assert "acme-hook" in path.read_text()
            home.run("uninstall", "-y")
    finally:
        stop.set()
        agent.join()
    assert len(saves) > 10
    assert home.load(CLAUDE) == {"saves": saves}


def test_a_lock_that_the_agent_left_behind_delays_us_but_stays(home):
    home.write(CLAUDE, {})
    (home / f"{CLAUDE}.lock").mkdir()
    home.run("install", PACKS / "acme.yaml")
    assert "hooks" in home.load(CLAUDE)
    assert (home / f"{CLAUDE}.lock").is_dir()


def test_a_save_during_the_question_means_a_new_plan_and_a_new_question(home):
    home.write(CLAUDE, {"a": 1})
    shown = []

    def confirm(plan):
        shown.append(plan.diff())
        if len(shown) == 1:
            home.write(CLAUDE, {"a": 1, "b": 2})
        return True

    apply(plan_install(load_pack(PACKS / "acme.yaml")), confirm)
    assert ['"b"' in diff for diff in shown] == [False, True]
    assert list(home.load(CLAUDE)) == ["a", "b", "hooks"]


def test_declining_writes_nothing(home):
    with pytest.raises(Declined):
        apply(plan_install(load_pack("guard")), lambda plan: False)
    assert home.snapshot(state=True) == {}


def test_a_file_that_the_agent_has_briefly_emptied_is_not_written_over(home):
    with home.write(CLAUDE, "").open("w") as file:
        plan = plan_install(load_pack(PACKS / "acme.yaml"))
        timer = threading.Timer(0.05, lambda: print('{"model": "opus"}', file=file, flush=True))
        timer.start()
        apply(plan)
        timer.join()
    assert list(home.load(CLAUDE)) == ["model", "hooks"]


@pytest.mark.parametrize("damage", [None, b"", b"\xff{oops", b'{"version": 1, "place": 5}'])
def test_each_state_file_may_be_lost_or_damaged(home, damage):
    home.write(CLAUDE, {"model": "opus"})
    home.run("install", "--agent", "claude", "--agent", "codex")
    home.bash("ls")
    pristine = shutil.copytree(home.path, home.path.with_name("pristine"))
    names = [path.relative_to(home.path) for path in home.state.rglob("*") if path.is_file()]
    assert len(names) > 5
    for name in names:
        shutil.copytree(pristine, home.path, dirs_exist_ok=True)
        if damage is None:
            (home / name).unlink()
        else:
            (home / name).write_bytes(damage)
        for command in ("doctor", "status", "restore --dry-run", "install --dry-run"):
            done = home.run(*command.split(), code=None)
            assert done.returncode == 0 or "hint: " in done.stderr or "fix: " in done.stdout, (name, command)
        home.run("uninstall", "-y")
        assert home.load(CLAUDE) == {"model": "opus"}, name
        assert not (home / CODEX).exists() or home.load(CODEX) == {}, name


@pytest.mark.parametrize("pattern", ["receipts/pack-*", "receipts/file-*", "backups/1/manifest.json"])
def test_state_from_a_newer_version_is_refused_and_kept(home, pattern):
    home.run("install", PACKS / "acme.yaml", "--agent", "claude")
    next(home.state.glob(pattern)).write_text('{"version": 2}')
    before = home.snapshot(state=True)
    assert "newer hookwright" in home.run("uninstall", "-y", code=1).stderr
    assert home.snapshot(state=True) == before
    home.run("doctor", code=None)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"a": "' + "x" * 11_000_000 + '"}', "limit of 10 MB"),
        ('{"a":' * 101 + "1" + "}" * 101, "100 levels"),
        ("[" * 1_000_000, "100 levels"),
        ('{"a": [' + '"x", /* y */ ' * 600_000, "ends in the middle"),
        ('{"a": 1 ' + "/* " * 2_000_000, "not valid JSON"),
        ('{"a": NaN}', "NaN"),
        ('{"a": [,]}', "not valid JSON"),
        ('{"a": ' + "1" * 5000 + "}", "too many digits"),
        ('{\n<<<<<<< ours\n"a": 1}', "merge conflict"),
        ("{“a”: 1}", "typographic"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_settings_file_gets_one_message(home, content, words):
    home.write(CLAUDE, content)
    before = home.snapshot(state=True)
    assert words in home.run("install", code=1).stderr
    assert home.snapshot(state=True) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write another user's file")
def test_a_file_keeps_its_owner(home):
    os.chown(path := home.write(CLAUDE, {}, 0o640), 1234, 5678)
    home.run("install")
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (1234, 5678, 0o640)


def test_a_folder_in_the_files_place_is_refused(home):
    (home / CLAUDE).mkdir(parents=True)
    assert "not a regular file" in home.run("install", code=1).stderr


def test_uninstall_stops_at_a_broken_file_only_if_ours_are_in_it(home):
    home.run("install", PACKS / "acme.yaml", "--agent", "claude")
    home.write(CODEX, "{")
    whole = (home / CLAUDE).read_text()
    home.write(CLAUDE, whole[:-20])
    assert "settings.json" in home.run("uninstall", "-y", code=1).stderr
    home.write(CLAUDE, whole)
    home.run("uninstall", "-y")
    assert not (home / CLAUDE).exists()


def test_backups_are_bounded_and_keep_the_first_state(home):
    original = home.write(CLAUDE, '{"mine":  1}').read_bytes()
    for version in range(25):
        snippet = home.write("tool.json", {"hooks": {"Stop": [group(f"tool {version}")]}})
        apply(plan_install(load_pack(snippet)))
        apply(plan_install(load_pack(snippet)))
    assert [backup["id"] for backup in home.json("restore", "--list")["backups"]] == [1, *range(6, 26)]
    assert {path.stat().st_mode & 0o077 for path in [home.state, *home.state.rglob("*")]} == {0}
    assert "has changed since" in home.run("restore", "1", "-y", code=1).stderr
    assert "has changed since" in home.run("restore", "1", "-y", "--force").stdout
    assert (home / CLAUDE).read_bytes() == original
