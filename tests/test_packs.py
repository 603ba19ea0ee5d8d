"""The pack format, and the commands that it turns into."""

import json
import shutil

import pytest
from support import CLAUDE, PACKS, decision

HOOK = "hooks:\n  - event: Stop\n    command: echo hi\n"
SHELLS = [shell for shell in (["dash"], ["bash", "--posix"], ["busybox", "sh"]) if shutil.which(shell[0])]
SHELLS = [[shutil.which(program), *arguments] for program, *arguments in SHELLS]


@pytest.fixture
def home_name():
    return "o'brien's $HOME café"


def install(home, text, *arguments, **options):
    return home.run(
        "install", home.write("pack/hookwright.yaml", text).parent, "--agent", "claude", *arguments, **options
    )


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("name: a\nhooks:\n  - event: [Stop, PreToolUs]\n    command: x\n", 3, "did you mean PreToolUse?"),
        ("name: a\nhooks:\n  - event: BeforeTool\n    command: x\n", 3, "did you mean PreToolUse?"),
        ("name: a\nhooks:\n  - event: Stop\n    comand: x\n", 4, "did you mean command?"),
        ("name: a\nagents: [claud]\n" + HOOK, 2, "did you mean claude?"),
        ("Name: a\n" + HOOK, 1, "did you mean name?"),
        ("name: a\n" + HOOK + "    matcher: *\n", 5, 'as in "*"'),
        ("name: a\n" + HOOK + "    matcher: (Bash\n", 5, "no valid matcher"),
        ("name: a\n" + HOOK + "    timeout: soon\n", 5, "must be a number"),
        ("name: a\n" + HOOK + "    timeout: 0\n", 5, "above 0"),
        ("name: a\nhooks:\n\t- event: Stop\n", 3, "indent with spaces"),
        ("name: a\nhooks:\n  - event: Stop\n    command: {{dir}}/x\n", 4, "in quotes"),
        ("name: a\nname: b\n" + HOOK, 2, "given twice"),
        ("name: ../a\n" + HOOK, 1, "cannot be a pack's name"),
        ("name: a\nfiles: [../secret]\n" + HOOK, 2, "outside the pack's folder"),
        ("name: a\nfiles: [/bin/sh]\n" + HOOK, 2, "outside the pack's folder"),
        ("name: a\nfiles: [link]\n" + HOOK, 2, "outside the pack's folder"),
        ("name: a\nfiles: [nothing.py]\n" + HOOK, 2, "does not exist"),
        ("name: a\nenv: {'A;B': c}\n" + HOOK, 2, "cannot be a variable's name"),
        ("name: a\nhooks: &x [*x]\n", None, "nested too deeply"),
        ("", None, "empty"),
    ],
)
def test_a_mistake_is_named_with_its_line(home, text, line, words):
    (home / "pack").mkdir()
    (home / "pack/link").symlink_to(home.write("secret", "x"))
    error = install(home, text, code=1).stderr
    assert f"hookwright.yaml{f':{line}' if line else ''}:" in error and words in error
    assert not (home / CLAUDE).exists()


@pytest.mark.parametrize("name", ["acme.yaml", "snippet.json"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("\n" + text.replace("\n", "  \r\n") + "\n\n").encode(),
    ],
)
def test_a_pack_as_people_save_it(home, name, save):
    snippet = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo é"}]}]}}, indent="\t")
    text = "name: acme\n" + HOOK.replace("hi", "é") if name.endswith("yaml") else snippet
    clean = home.run("install", home.write(name, text), "--dry-run").stdout
    assert "echo é" in clean
    assert home.run("install", home.write(name, save(text)), "--dry-run").stdout == clean


def test_a_snippet_error_points_into_the_snippet(home):
    snippet = home.write("My Tool.json", '{"hooks": {\n"Stop": [],\n"Stopp": [{"hooks": [{"command": "x"}]}]}}')
    assert "My Tool.json:3: unknown event `Stopp`" in home.run("install", snippet, code=1).stderr
    home.write("My Tool.json", "{hooks: {Stop: [{command: 'x'}]}}")
    assert "My-Tool is installed" in home.run("install", snippet).stdout


@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell[0].rpartition("/")[2])
@pytest.mark.parametrize("lang", ["C", "C.UTF-8"])
def test_a_stub_passes_values_whole(home, shell, lang):
    level = 'it\'s $(touch pwned) "é"\n;'
    home.run("install", PACKS / "lint", "--agent", "claude", "--set", f"level={level}", env={"LANG": lang})
    expected = f"{home.path}/.lint\n--level\n{level}\n--agent\nclaude\n"
    assert home.call([*shell, "-c", home.entry("PostToolUse")]).stdout == expected
    assert home.call([*shell, home.state / "packs/lint/run", "claude", "PostToolUse"]).stdout == expected
    assert not (home / "pwned").exists()


@pytest.mark.parametrize("shell", SHELLS, ids=lambda shell: shell[0].rpartition("/")[2])
def test_the_guards_scripts_run_in_every_shell(home, shell):
    project = home.project()
    home.run("install", "--scope", "project", "--mode", "enforce")
    stub = next(home.state.rglob("run"))
    for argv in ([home.state / "in-project", project, "project/guard"], [stub]):
        assert decision(json.loads(home.call([*shell, *argv, "claude", "PreToolUse"], stdin=b"[").stdout)) == "ask"
    stub.with_name("hook.py").unlink()
    assert "could not check" in home.call([*shell, stub, "cursor", "PreToolUse"]).stdout


def test_placeholders_work_inside_the_authors_quotes(home):
    command = """printf '%s|' {{v}} "a {{v}}" 'b {{v}}' "$(echo {{v}})" "# {{v}}" '{{other}}'"""
    install(
        home,
        f"name: a\nvars: {{v: x}}\nhooks:\n  - event: Stop\n    command: {json.dumps(command)}\n",
        "--set",
        "v=1 '2\" $3",
    )
    assert home.sh(home.entry("Stop")).stdout == "1 '2\" $3|a 1 '2\" $3|b 1 '2\" $3|1 '2\" $3|# 1 '2\" $3|{{other}}|"


def test_values_are_checked_remembered_and_not_respelt(home):
    text = "name: a\nvars: {version: 1.10, level: {default: low, choices: [low, high]}}\n" + HOOK.replace(
        "hi", "{{version}} {{level}}"
    )
    assert "did you mean level?" in install(home, text, "--set", "levl=high", code=1).stderr
    assert "did you mean high?" in install(home, text, "--set", "level=hihg", code=1).stderr
    install(home, text, "--set", "level=high")
    shutil.rmtree(home / "pack")
    home.run("install", "a", "--agent", "codex")
    assert home.sh(home.entry("Stop", "codex")).stdout == "1.10 high\n"


def test_a_stub_stands_aside_when_it_cannot_work(home):
    tool = home.script("bin/tool", "echo works; exit 2")
    home.write("pack/data.txt", "")
    install(home, "name: a\nfiles: [data.txt]\nrequires: tool\nonly_if_env: SHARD\n" + HOOK.replace("echo hi", "tool"))
    entry = home.entry("Stop")

    def outcome(**env):
        done = home.sh(entry, env={"PATH": "/usr/bin:/bin", **env})
        return done.returncode, done.stdout + done.stderr

    assert outcome(SHARD="1") == (2, "works\n")
    assert outcome() == (0, "{}\n")
    (home.state / "packs/a/data.txt").rename(home / "away")
    assert outcome(SHARD="1") == (0, "{}\n")
    (home / "away").rename(home.state / "packs/a/data.txt")
    tool.unlink()
    assert outcome(SHARD="1") == (0, "{}\n")
    home.run("uninstall", "-y")
    assert outcome(SHARD="1") == (0, "")


def test_what_a_hook_wrote_into_its_folder_outlives_it(home):
    home.run("install", PACKS / "lint")
    home.write(".hookwright/packs/lint/log.txt", "mine")
    assert "what lint wrote" in home.run("uninstall", "-y").stdout
    assert [path.name for path in (home.state / "packs/lint").iterdir()] == ["log.txt"]


def test_the_ready_packs_run_their_programs(home):
    for name in ("jevalan", "gensee"):
        home.script(f"bin/{name}", 'echo "$* ${GENSEE_HOME-}"')
    home.run("install", "jevalan", "--agent", "claude", "--agent", "crush", "--mode", "enforce")
    home.run("install", "gensee", "--agent", "claude")
    bare = {"PATH": "/usr/bin:/bin"}
    assert home.sh(home.entry(), env=bare).stdout == "hook claude-code --mode enforce \n"
    assert (
        home.sh(home.entry(agent="crush"), env=bare).stdout
        == "hook run --client crush --dialect crush --mode enforce \n"
    )
    assert home.sh(home.entry("Stop"), env=bare).stdout == f"hook claude-code {home.path}/.gensee\n"


def test_a_versioned_homebrew_folder_is_recorded_by_its_stable_link(home):
    program = home.script("brew/Cellar/gensee/1.0/bin/gensee", "echo one")
    (home / "brew/opt").mkdir()
    (home / "brew/opt/gensee").symlink_to(program.parent.parent)
    home.run("install", "gensee", env={"PATH": f"{program.parent}:{home.env['PATH']}"})
    shutil.rmtree(program.parent.parent)
    (home / "brew/opt/gensee").unlink()
    (home / "brew/opt/gensee").symlink_to(home.script("brew/Cellar/gensee/2.0/bin/gensee", "echo two").parent.parent)
    assert home.sh(home.entry("Stop")).stdout == "two\n"


def test_a_snippet_does_not_replace_another_tools_of_the_same_file_name(home):
    for command, code in (("acme run", 0), ("acme run --fast", 0), ("bell ring", 1)):
        home.run("install", home.write("hooks.json", {"hooks": {"Stop": [{"command": command}]}}), code=code)
    assert home.entry("Stop").endswith(" acme run --fast")
    home.run("install", "hooks.json", "--name", "hooks")
    assert home.entry("Stop").endswith(" bell ring")


def test_a_secret_value_stays_out_of_settings_and_output(home):
    text = "name: a\nvars: {token: }\n" + HOOK.replace("hi", "{{token}}")
    printed = "".join(install(home, text, "--set", f"token={value}").stdout for value in ("hunter-one", "hunter-two"))
    assert "hunter" not in printed + (home / CLAUDE).read_text()
    assert home.sh(home.entry("Stop")).stdout == "hunter-two\n"


def test_a_command_that_changes_folder_is_harmless_without_its_script(home):
    project = home.project()
    install(
        home, "name: a\n" + HOOK.replace("echo hi", "cd {{project}}/tools && python3 check.py"), "--scope", "project"
    )

    def outcome():
        done = home.sh(home.entry("Stop", scope="project"), env={"CLAUDE_PROJECT_DIR": str(project)})
        return done.returncode, done.stdout + done.stderr

    assert outcome() == (0, "")
    home.write("project/tools/check.py", "print('ran')")
    assert outcome() == (0, "ran\n")
