"""`restore` undoes one run, and keeps what came after it."""

import json
import shutil

import pytest
from hookwright.installer import apply, build_pack, list_backups, load_pack, plan_install, plan_restore, plan_uninstall
from hookwright.installer.plan.draft import Draft
from support import CLAUDE, CODEX, PACKS, Home, group

CRUSHRC = ".config/crush/crushrc"


def install(home, name, command=None, event="Stop", agent="claude", scope="user", primer="", stub=False):
    data = {"name": name, "hooks": [{"event": event, "command": command or f"echo {name}"}], "primer": primer}
    pack = build_pack(data | ({"env": {"A": "b"}} if stub else {}))
    return apply(plan_install(pack, agents=[agent], scope=scope, primers=bool(primer), machine=home.machine)).backup


def change(home, name, data, mode=None, keep=False):
    """A run that rewrites one of the user's files, as a repair does."""

    def plan():
        draft = Draft(home.machine)
        draft.write(home / name, data, mode=mode)
        draft.keep_backup = keep
        return draft.plan("doctor --fix", plan)

    return apply(plan()).backup


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def commands(home, name=CLAUDE, event="Stop"):
    """Each group's handlers, with ours named by their pack."""
    groups = home.load(name)["hooks"][event]
    names = {f"hookwright:{name}": name for name in "abc"}
    texts = [[handler["command"] for handler in each["hooks"]] for each in groups]
    return [[next((names[tag] for tag in names if tag in text), text) for text in each] for each in texts]


def as_first_released(home):
    """Takes out of the backups all that the first release did not record."""
    for manifest in home.state.glob("backups/*/manifest.json"):
        record = json.loads(manifest.read_text())
        manifest.write_text(json.dumps({key: record[key] for key in ("version", "time", "action", "files", "folders")}))
    for result in home.state.glob("backups/*/after-*"):
        result.unlink()


def churn(home):
    for _ in range(11):
        install(home, "c")
        apply(plan_uninstall("c"))


@pytest.mark.parametrize("text", ['{"n":1e3}', '{\n\t"n": 1e3, // mine\n\t"hooks": { }\n}\n'])
def test_a_later_setting_stays_and_so_does_every_other_byte(home, text):
    path = home.write(CLAUDE, text)
    install(home, "a")
    replace(path, '"n"', '"later":true,"n"')
    assert "what came after it stays" in home.run("restore", "-y").stdout
    assert path.read_text() == text.replace('"n"', '"later":true,"n"')


def test_a_file_that_the_run_created_stays_for_what_was_added_to_it(home):
    install(home, "a")
    home.write(CLAUDE, {"model": "opus"} | home.load(CLAUDE))
    home.run("restore", "-y")
    assert home.load(CLAUDE) == {"model": "opus"}
    assert not (home.state / "receipts").exists()


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "cursor", "droid"])
def test_a_created_file_goes_with_whichever_run_is_undone_last(home, agent):
    install(home, "a", agent=agent)
    install(home, "b", agent=agent)
    home.run("restore", "1", "-y")
    assert {hook["pack"] for hook in home.json("list")["hooks"]} == {"b"}
    home.run("install", "b", "--check")
    home.run("restore", "2", "-y")
    assert home.snapshot() == {}


def test_a_linked_file_is_merged_once_and_stays_a_link(home):
    target = home.write("dotfiles/.claude/settings.json", {})
    (home / ".claude").symlink_to("dotfiles/.claude")
    home.cwd = home / "dotfiles"
    for name in "ab":
        install(home, name)
    assert [change["role"] for change in home.json("restore", "1", "-y")["changes"]].count("file") == 1
    assert commands(home) == [["b"]]
    home.run("uninstall", "-y")
    assert target.read_text() == "{}\n" and (home / ".claude").is_symlink()


def test_a_repair_is_undone_beneath_a_later_edit_from_any_folder(home):
    home.project()
    name = f"project/{CODEX}"
    original = {"hooks": {"stop": [group("first")], "SessionStart": [{"type": "command", "command": "bare"}]}}
    home.write(name, original)
    change(home, name, json.dumps({"hooks": {"Stop": [group("first")], "SessionStart": [group("bare")]}}).encode())
    settings = home.load(name)
    for groups in settings["hooks"].values():
        groups.append(group("later"))
    home.write(name, settings)
    home.cwd = home.path
    home.run("restore", "-y")
    assert home.load(name)["hooks"] == {
        "stop": [group("first")],
        "Stop": [{"hooks": []}, group("later")],
        "SessionStart": [{"type": "command", "command": "bare"}, group("later")],
    }


def test_an_entry_goes_back_between_its_neighbours_in_a_reformatted_file(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group("first"), group("gone"), group("last")]}})
    change(home, CLAUDE, json.dumps({"hooks": {"Stop": [group("first"), group("last")]}}).encode())
    later = {"z": 1, "hooks": {"Stop": [group("new"), group("first"), group("last"), group("newer")]}}
    home.write(CLAUDE, json.dumps(later, sort_keys=True, separators=",:"))
    home.run("restore", "-y")
    assert commands(home) == [["new"], ["first"], ["gone"], ["last"], ["newer"]]
    assert " " not in (home / CLAUDE).read_text()


def test_an_entry_that_is_already_back_is_not_doubled(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group("gone")]}})
    change(home, CLAUDE, b"{}")
    home.write(CLAUDE, {"hooks": {"Stop": [group("new"), group("gone")]}})
    home.run("restore", "-y")
    assert commands(home) == [["new"], ["gone"]]


def test_a_handler_that_joined_our_group_stays_where_it_is(home):
    for agent, name, expected in (("claude", CLAUDE, [["mine"]]), ("codex", CODEX, [["true", "mine"]])):
        install(home, "a", agent=agent)
        settings = home.load(name)
        settings["hooks"]["Stop"][0]["hooks"] += group("mine")["hooks"]
        home.write(name, settings)
        home.run("restore", "-y")
        assert commands(home, name) == expected


def test_no_hook_moves_in_codex(home):
    install(home, "a", agent="codex")
    install(home, "b", agent="codex")
    assert "by position" in home.run("restore", "1", "-y").stdout
    assert commands(home, CODEX) == [[], ["b"]]
    home.run("restore", "-y")
    removal = apply(plan_uninstall("b")).backup
    install(home, "c", agent="codex")
    home.run("restore", removal, "-y")
    assert commands(home, CODEX) == [["a"], ["c"], ["b"]]


def test_comments_that_a_repair_removed_come_back_or_the_restore_is_refused(home):
    text = '{\n  // mine\n  "a": 1,\n  "b": 2\n}\n'
    path = home.write(CLAUDE, text)
    change(home, CLAUDE, text.replace("  // mine\n", "").encode())
    home.write(CLAUDE, '{"a":1,"b":3}')
    home.run("restore", "-y", code=1)
    home.write(CLAUDE, {"a": 1, "b": 3})
    home.run("restore", "-y")
    assert path.read_text() == text.replace("2", "3")


@pytest.mark.parametrize(
    ("old", "new"),
    [('"type"', '"timeout": 5, "type"'), ("echo a", "echo mine"), ('"hooks": [', '"matcher": "x", "hooks": [')],
)
def test_a_collision_changes_nothing_and_says_where(home, old, new):
    install(home, "a")
    replace(home / CLAUDE, old, new)
    before = home.snapshot(state=True)
    error = home.run("restore", "-y", code=1).stderr
    assert "~/.claude/settings.json:" in error and "`hooks.Stop[0]" in error and "--force" in error
    assert home.snapshot(state=True) == before


def test_an_entry_of_ours_that_was_moved_by_hand_collides(home):
    install(home, "a", stub=True)
    replace(home / CLAUDE, '"Stop"', '"SessionStart"')
    assert "an entry of a" in home.run("restore", "-y", code=1).stderr


def test_a_broken_file_is_only_restored_by_force(home):
    original = home.write(CLAUDE, {"a": 1}).read_bytes()
    install(home, "a")
    home.write(CLAUDE, '{"cut')
    assert "--force" in home.run("restore", "-y", code=1).stderr
    home.run("restore", "-y", "--force")
    assert (home / CLAUDE).read_bytes() == original


def test_what_force_replaced_is_never_pruned(home):
    original = home.write(CLAUDE, {}).read_bytes()
    install(home, "a")
    replace(home / CLAUDE, "echo a", "echo mine")
    home.run("restore", "--force", "-y")
    assert (home / CLAUDE).read_bytes() == original
    churn(home)
    assert [backup.id for backup in list_backups()] == [1, 2, *range(5, 25)]
    home.run("restore", "2", "-y")
    assert "echo mine" in (home / CLAUDE).read_text()


def test_a_backup_that_a_planner_marks_is_never_pruned(home):
    install(home, "a")
    home.script("mine.sh", "echo first")
    change(home, "mine.sh", None)
    home.script("mine.sh", "echo second")
    kept = change(home, "mine.sh", None, keep=True)
    churn(home)
    home.run("restore", kept, "-y")
    assert home.sh("./mine.sh").stdout == "second\n"


def test_a_later_change_to_the_same_pack_collides_and_force_takes_it_back_everywhere(home):
    install(home, "a", "echo one", stub=True)
    upgrade = install(home, "a", "echo two", event="SessionStart", stub=True)
    install(home, "a", "echo two", event="SessionStart", agent="codex", stub=True)
    assert "the pack a" in home.run("restore", upgrade, "-y", code=1).stderr
    home.run("restore", upgrade, "-y", "--force")
    assert home.sh(home.entry("Stop")).stdout == "one\n"
    assert not (home / CODEX).exists()
    home.run("uninstall", "-y")
    assert home.snapshot() == {}


def test_an_entry_does_not_come_back_to_a_pack_that_has_changed(home):
    install(home, "a", stub=True)
    removal = change(home, CLAUDE, b"{}")
    install(home, "a", "echo two", event="SessionStart", stub=True)
    assert "the pack a" in home.run("restore", removal, "-y", code=1).stderr


def test_the_dispatcher_is_there_exactly_while_a_project_needs_it(home):
    home.project()
    original = home.snapshot()

    def runs(event):
        return home.sh(home.entry(event, scope="project"), env={"CLAUDE_PROJECT_DIR": str(home.cwd)}).stdout

    install(home, "a", scope="project", stub=True)
    install(home, "b", event="SessionStart", scope="project", stub=True)
    home.run("restore", "1", "-y")
    assert runs("SessionStart") == "b\n"
    home.run("restore", "2", "-y")
    assert home.snapshot() == original and not (home.state / "in-project").exists()
    home.run("restore", "3", "-y")
    assert runs("Stop") == "a\n"
    home.run("uninstall", "--scope", "project", "-y")
    assert home.snapshot() == original


@pytest.mark.parametrize("text", [None, "# Notes", "# Notes\r\n\r\nMine.\r\n"])
def test_a_primer_goes_from_beneath_another(home, text):
    home.project()
    if text:
        home.write("project/CLAUDE.md", text)
    original = home.snapshot()
    install(home, "a", primer="About a.")
    install(home, "b", primer="About b.")
    home.run("restore", "1", "-y")
    primers = (home / "project/CLAUDE.md").read_text()
    assert "About b." in primers and "About a." not in primers
    home.run("uninstall", "--primers", "-y")
    assert home.snapshot() == original


def test_text_beside_a_primer_stays_and_text_inside_it_collides(home):
    home.project()
    path = home.write("project/CLAUDE.md", "# Notes\n")
    install(home, "a", primer="About a.")
    path.write_text(path.read_text().replace("About a.", "Mine.") + "Later.\n")
    assert "CLAUDE.md:3: the primer of a" in home.run("restore", "-y", code=1).stderr
    replace(path, "Mine.", "About a.")
    home.run("restore", "-y")
    assert path.read_text() == "# Notes\nLater.\n"


@pytest.mark.parametrize("text", ["option one\n", "option one", "option one\r\n"])
def test_a_script_of_settings_is_undone_by_lines(home, text):
    path = home.write(CRUSHRC, text)
    for name in "ab":
        install(home, name, event="PreToolUse", agent="crush")
    path.write_bytes(path.read_bytes().replace(b"one", b"two"))
    home.run("restore", "1", "-y")
    assert "hookwright:a" not in path.read_text() and "hookwright:b" in path.read_text()
    home.run("uninstall", "-y")
    assert path.read_bytes() == text.replace("one", "two").encode()


def test_lines_collide_only_where_both_changed(home):
    path = home.write("s.sh", "a\nb\nc\nd\n")
    change(home, "s.sh", b"a\nB\nc\n")
    path.write_text("a\nmine\nc\n")
    assert "~/s.sh:2" in home.run("restore", "-y", code=1).stderr
    path.write_text("top\nA\nB\nC\n")
    home.run("restore", "-y")
    assert path.read_text() == "top\nA\nb\nC\nd\n"


@pytest.mark.parametrize("released", [False, True])
def test_a_later_chmod_stays(home, released):
    settings, script = home.write(CLAUDE, {}, 0o644), home.write("s.sh", "one\n", 0o644)
    install(home, "a")
    change(home, "s.sh", b"one\n", mode=0o755)
    if released:
        as_first_released(home)
    settings.chmod(0o600)
    home.write("s.sh", "two\n", 0o700)
    for number in (1, 2):
        home.run("restore", number, "-y")
    assert [(path.read_text(), path.stat().st_mode & 0o777) for path in (settings, script)] == [
        ("{}\n", 0o600),
        ("two\n", 0o600),
    ]


def test_a_backup_of_the_first_release_merges_if_a_later_one_has_its_result(home):
    original = home.write(CLAUDE, '{"n": 1}').read_text()
    for name in "ab":
        install(home, name)
    as_first_released(home)
    replace(home / CLAUDE, '"n": 1', '"n": 2')
    assert "no copy" in home.run("restore", "2", "-y", code=1).stderr
    home.run("restore", "1", "-y")
    home.run("uninstall", "b", "-y")
    assert (home / CLAUDE).read_text() == original.replace("1", "2")
    assert {backup.home for backup in list_backups()} == {str(home.path)}
    churn(home)
    assert [backup.id for backup in list_backups()][:3] == [1, 2, 7]


def copy_of(home, tools):
    copy = Home(home.path.with_name("copy"), tools)
    shutil.copytree(home.path, copy.path, symlinks=True, dirs_exist_ok=True)
    return copy


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("moved", [False, True])
def test_a_copied_or_moved_home_restores_its_own_files(home, tools, released, moved):
    home.write(CLAUDE, {"model": "opus"})
    home.script("mine.sh")
    original = home.snapshot()
    apply(plan_install(load_pack(PACKS / "lint"), agents=["claude", "codex"]))
    change(home, "mine.sh", None)
    if released:
        as_first_released(home)
    copy = copy_of(home, tools)
    if moved:
        shutil.rmtree(home.path)
    before = home.snapshot(state=True, stamps=True)
    assert str(copy / CLAUDE) in copy.json("restore", "--list")["backups"][0]["files"]
    for number in (2, 1):
        copy.run("restore", number, "-y")
    assert copy.snapshot() == original
    assert home.snapshot(state=True, stamps=True) == before


def test_a_copied_link_into_the_original_is_refused(home, tools):
    (home / ".claude").mkdir()
    (home / CLAUDE).symlink_to(home.write("dotfiles/settings.json", {}))
    install(home, "a")
    copy, before = copy_of(home, tools), home.snapshot(state=True)
    assert "is a copy" in copy.run("restore", "-y", "--force", code=1).stderr
    assert home.snapshot(state=True) == before


def test_a_copy_clears_away_its_own_debris_and_not_the_originals(home, tools):
    leftovers = [home.write(".claude/.settings.json.hookwright-tmp", "x"), home / "empty"]
    leftovers[1].mkdir()
    names = [home.state / "backups/.1.hookwright-tmp", *leftovers]
    home.write(".hookwright/in-progress", "\0".join(map(str, names)))
    copy, before = copy_of(home, tools), home.snapshot(state=True)
    copy.run("restore", "-y")
    assert home.snapshot(state=True) == before
    assert list(copy.snapshot()) == [".claude"]


def test_thousands_of_hooks_in_one_line_are_undone(home):
    hooks = [group(f"tool {number} " + "x" * 1000) for number in range(5000)]
    home.write(CLAUDE, json.dumps({"hooks": {"Stop": hooks}}))
    change(home, CLAUDE, json.dumps({"hooks": {"Stop": hooks[::2]}}).encode())
    home.write(CLAUDE, json.dumps({"hooks": {"Stop": [group("new"), *hooks[::2]]}}))
    apply(plan_restore())
    assert home.load(CLAUDE) == {"hooks": {"Stop": [group("new"), *hooks]}}
