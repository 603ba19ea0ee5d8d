"""A file keeps what it has besides its content; and where hookwright must not run, it says so."""

import errno
import itertools
import os
import shutil
import struct
import sys

import pytest
from hookwright import installer
from hookwright.cli.commands import COMMANDS
from hookwright.installer import apply, load_pack, plan_install, plan_restore, plan_uninstall
from hookwright.installer.writer import debris
from saboteur import run_and_break
from support import CLAUDE, CODEX, PACKS

ACL, DEFAULT_ACL = "system.posix_acl_access", "system.posix_acl_default"
NOBODY = 2**32 - 1
# The owner and the user 1234 may read and write; the group and others may do nothing.
ENTRIES = [(1, 6, NOBODY), (2, 6, 1234), (4, 0, NOBODY), (16, 6, NOBODY), (32, 0, NOBODY)]
SHARED_WITH_ONE = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in ENTRIES)

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")


def properties(path):
    status = path.stat()
    names = os.listxattr(path) if hasattr(os, "listxattr") else []
    return status.st_uid, status.st_gid, status.st_mode, {name: os.getxattr(path, name) for name in names}


def install():
    apply(plan_install(load_pack(PACKS / "acme.yaml"), agents=["claude"]))


def refuse(*_):
    raise OSError(errno.EPERM, "Operation not permitted")


def give_away(folder):
    for path in (folder, *folder.rglob("*")):
        os.chown(path, 1234, 5678)


def test_an_acl_and_extended_attributes_stay(home):
    path = home.write(CLAUDE, {})
    set_attribute(path, "user.note", b"\xff\0mine")
    set_attribute(path, ACL, SHARED_WITH_ONE)
    original = properties(path)
    for command in ("install", "uninstall", "restore"):
        home.run(command, "-y")
        assert properties(path) == original


def test_a_folders_default_acl_does_not_reach_a_file_that_had_none(home):
    path = home.write(CLAUDE, {}, 0o640)
    set_attribute(path.parent, DEFAULT_ACL, SHARED_WITH_ONE)
    original = properties(path)
    home.run("install")
    assert properties(path) == original


@pytest.mark.parametrize("acl", [True, False])
def test_a_deleted_file_comes_back_as_it_was(home, acl):
    (home / ".claude").mkdir()
    install()
    path = home / CLAUDE
    path.chmod(0o640)
    set_attribute(path, "user.note", b"\xff\0mine")
    set_attribute(path if acl else path.parent, ACL if acl else DEFAULT_ACL, SHARED_WITH_ONE)
    original = properties(path)
    home.run("uninstall", "-y")
    assert not path.exists()
    home.run("restore", "-y")
    assert properties(path) == original


def test_without_the_calls_for_attributes_as_on_macos_the_file_itself_stays(home, monkeypatch):
    path = home.write(CLAUDE, {})
    set_attribute(path, ACL, SHARED_WITH_ONE)
    original = properties(path), path.stat().st_ino
    with monkeypatch.context() as patch:
        for name in ("listxattr", "getxattr", "setxattr", "removexattr"):
            patch.delattr(os, name)
        install()
    assert "hooks" in home.load(CLAUDE)
    assert (properties(path), path.stat().st_ino) == original


def test_a_hard_link_stays(home):
    os.link(path := home.write(CLAUDE, {}), other := home / "dotfile")
    original = home.snapshot()
    home.run("install", "--agent", "claude")
    assert "hooks" in home.load("dotfile") and other.samefile(path)
    home.run("uninstall", "-y")
    assert home.snapshot() == original and other.samefile(path)


def test_the_plan_says_when_it_deletes_one_name_of_a_file(home):
    install()
    os.link(home / CLAUDE, home / "dotfile")
    assert "hard link" in home.run("uninstall", "--dry-run").stdout


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("how", ["ENOSPC", "SIGKILL", "Ctrl-C"])
def test_a_hard_link_survives_a_failure_at_any_step(home, how, monkeypatch):
    monkeypatch.setattr(debris, "AGENT_LOCK_WAIT", 0.01)
    for step in itertools.count(1):
        for child in home.path.iterdir():
            shutil.rmtree(child)
        os.link(path := home.write(CLAUDE, {"a": 1}), other := home / ".claude/other")
        printed = run_and_break(["install", PACKS / "acme.yaml", "--agent", "claude"], step, how, home / "../printed")
        if printed is None:
            break
        assert "Traceback" not in printed and home.load(CLAUDE)["a"] == 1
        if "Nothing was changed" in printed:
            assert other.samefile(path) and home.load(CLAUDE) == {"a": 1}, f"step {step}"
        install()
        assert other.samefile(path) and "hooks" in home.load(CLAUDE), f"step {step}"
        assert sorted(os.listdir(path.parent)) == ["other", "settings.json"], f"step {step}"
    assert step > 10


@pytest.mark.parametrize(("content", "mended"), [('{"new": 1, "bbbbbb": 2}', True), ('{"edited": "since"}', False)])
def test_after_a_crash_a_torn_link_is_mended_and_an_edited_one_is_left(home, content, mended):
    new = '{"new": 1, "longer": 2, "c": 3}'
    path, other = home.write(CLAUDE, new), home.write("dotfile", content)
    os.link(other, home / ".claude/.settings.json.held.hookwright-tmp")
    home.write(".claude/.settings.json.former.hookwright-tmp", '{"old": 1, "bbbbbb": 2}')
    listed = [home.state / "backups/.1.hookwright-tmp", home / ".claude/.settings.json.hookwright-tmp"]
    home.write(".hookwright/in-progress", "\0".join(map(str, listed)))
    home.run("restore", "-y")
    assert (path.read_text(), other.read_text(), other.samefile(path)) == (new, new if mended else content, mended)
    assert os.listdir(path.parent) == ["settings.json"]


@as_root
@pytest.mark.skipif(not shutil.which("setpriv", path=os.defpath), reason="needs setpriv")
@pytest.mark.parametrize("owner", [0, 1234])
def test_an_owner_or_group_that_is_not_ours_to_give_stays(home, owner):
    os.chown(path := home.write(CLAUDE, {}, 0o660), owner, 5678)
    original = properties(path)
    unable = [shutil.which("setpriv", path=os.defpath), "--bounding-set=-chown,-fowner", "hookwright"]
    assert home.call([*unable, "install"]).returncode == 0
    assert "hooks" in home.load(CLAUDE) and properties(path) == original


@as_root
@pytest.mark.parametrize(("mode", "narrowed"), [(0o660, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_where_the_group_is_lost_nobody_gains_access(home, monkeypatch, mode, narrowed):
    os.chown(path := home.write(CLAUDE, {}, mode), 0, 5678)
    monkeypatch.setattr(os, "fchown", refuse)
    monkeypatch.setattr(os, "link", refuse)
    install()
    assert "hooks" in home.load(CLAUDE) and path.stat().st_mode & 0o777 == narrowed


@as_root
@pytest.mark.parametrize(
    "command", ["install --mode enforce", "uninstall -y", "restore -y", "doctor --fix -y", "check ls", "watch", "live"]
)
def test_root_writes_nothing_in_another_users_home(home, command):
    home.run("install", "--agent", "claude", "--agent", "codex")
    (home / CODEX).write_text("{}")
    if command.startswith("restore"):
        install()
    give_away(home.path)
    before = home.snapshot(state=True)
    assert "belongs to another user" in home.run(*command.split(), code=1).stderr
    assert home.snapshot(state=True) == before
    home.run("list")


@as_root
def test_what_root_creates_in_another_users_project_is_theirs(home):
    project = home.project()
    give_away(project)
    home.run("install", PACKS / "acme.yaml", "--scope", "project", "--agent", "claude", "--primers", umask=0o077)
    made = [project / ".claude", project / CLAUDE, project / "CLAUDE.md"]
    assert {properties(path)[:2] for path in made} == {(1234, 5678)}
    assert {path.stat().st_uid for path in home.state.rglob("*")} == {0}


def test_a_chmod_during_the_question_stays(home):
    path = home.write(CLAUDE, {}, 0o644)
    plan = plan_install(load_pack(PACKS / "acme.yaml"))
    path.chmod(0o600)
    apply(plan)
    assert path.stat().st_mode & 0o777 == 0o600


WINDOWS = ["sys.platform = 'win32'", "os.name = 'nt'"]


@pytest.mark.parametrize("disguise", WINDOWS)
def test_native_windows_is_refused_in_one_line(home, disguise):
    script = f"""
import os, sys
del os.fchmod, os.fchown, os.geteuid, os.getegid, os.fork
sys.modules.update(dict.fromkeys(["fcntl", "termios", "pwd", "grp", "tty"]))
from hookwright.cli.main import main
{disguise}
print({{main([name]) for name in {list(COMMANDS)}}})
"""
    done = home.call([sys.executable, "-c", script])
    lines = done.stderr.splitlines()
    assert (done.stdout, len(lines), len(set(lines))) == ("{1}\n", len(COMMANDS), 1)
    assert "native Windows" in lines[0]
    assert home.snapshot(state=True) == {}


@pytest.mark.parametrize(("module", "name", "value"), [(sys, "platform", "win32"), (os, "name", "nt")])
def test_the_library_refuses_native_windows(home, monkeypatch, module, name, value):
    pack = load_pack()
    plan = plan_install(pack)
    for call in (load_pack, lambda: plan_install(pack), lambda: plan_uninstall("a"), plan_restore, lambda: apply(plan)):
        with pytest.raises(installer.Refusal, match="native Windows"), monkeypatch.context() as patch:
            patch.setattr(module, name, value)
            call()
