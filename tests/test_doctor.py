"""What the golden cases cannot show: all faults at once, ticking fixes, and other people's files."""

import json
import re
import shutil
from typing import get_args

import pytest
from hookwright import doctor
from hookwright.agents.format import RawEntry
from hookwright.agents.known.codex import trust_hash
from hookwright.doctor.findings import Code
from hookwright.installer import apply
from hookwright.installer.inventory import take_inventory
from support import CLAUDE, CODEX, PACKS, ROOT, SHARED, group, needs_shared
from terminal import Terminal

DOCUMENTED = set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/doctor.md").read_text()))


def test_the_manual_the_checks_and_the_golden_cases_name_the_same_codes():
    reported = set(get_args(Code)) - {"not-plain-json"}  # which is always reported by its effect, as `ignored-file`
    transcripts = "".join(path.read_text() for path in ROOT.glob("golden/doctor-*/transcript.txt"))
    assert reported == DOCUMENTED == set(re.findall(r"(?m)^(?:error|warning|note) ([a-z-]+)", transcripts))


def spoil_the_state(home):
    home.run("install", PACKS / "bell.yaml", "--agent", "claude")
    home.run("install", PACKS / "lint", "--agent", "codex")
    home.write(".hookwright/packs/lint/run", (home.state / "packs/lint/run").read_text() + "# mine\n")  # outdated-stub
    home.write(".hookwright/receipts/pack-old.json", "oops")  # damaged-state
    home.write(".hookwright/policy.yaml", "keep_days: 30\n")
    home.write(".hookwright/journal/2027-01-01.jsonl", "").open("w").truncate(300 << 20)  # large-journal


def faulty_commands(home):
    home.write(".claude/hooks/unused.sh", "echo unused\n")  # orphaned-script
    home.write(".claude/hooks/idle.sh", "echo '{}'\n")  # leftover-stub
    home.write("plain.sh", "echo hi\n")
    home.write("crlf.sh", "#!/bin/sh\r\necho hi\r\n", 0o755)
    home.write("odd.sh", "#!/opt/gone/python\nprint(1)\n", 0o777)
    for name in ("my tools/a.sh", "bin/npx", ".nvm/versions/node/v1/bin/tool", "../scratch/tool", "project/near.sh"):
        home.script(name)
    home.env["TMPDIR"] = str(home.path.with_name("scratch"))
    return [
        group("~/.claude/gone/hook"),  # orphaned-entry
        group("~/plain.sh"),  # not-executable
        group("~/crlf.sh"),  # crlf-shebang
        group("~/odd.sh"),  # interpreter-missing, writable-by-others
        group("$HOME/my tools/a.sh"),  # unquoted-path
        group("./near.sh"),  # relative-path
        group("npx tool"),  # slow-start
        group("~/.nvm/versions/node/v1/bin/tool"),  # pinned-path
        group("$TMPDIR/tool"),  # temporary-path
        group("$UNSET/tool"),  # unchecked
        group("echo twice"),
        group("echo twice"),  # duplicate-entry
        group("cat | cat"),  # lost-payload, since Cursor borrows this file
    ]


def spoil_claude_code(home):
    """Of the pack bell, one entry is gone (missing-entry)."""
    hooks = {
        "PreToolUse": [
            *faulty_commands(home),
            group("echo a", "bash"),  # unknown-tool
            group("echo b", "("),  # invalid-matcher
            group("echo c", timeout=5000),  # timeout-unit
            group("echo d"),
            group("echo d", **{"async": True}),  # async-twin
            {"type": "command", "command": "echo e"},  # missing-group
        ],
        "Stop": [
            group("echo dong # hookwright:bell"),  # old-entry, edited-entry
            group("echo f"),  # fires-twice, with Cursor's own
            group("cat # mine"),  # runs-payload
            {"hooks": [{"type": "odd"}]},  # bad-entry
        ],
        "sessionstart": [group("echo g")],  # miscased-event
        "Lunch": [group("echo h")],  # unknown-event
    }
    settings = {
        "model": 5,  # ignored-file
        "disableAllHooks": True,  # switched-off
        "hooks": hooks,
    }
    home.write(CLAUDE, json.dumps(settings, indent=2).replace('"Lunch"', '"Lunch": [], "Lunch"'))  # duplicate-key


def spoil_the_other_agents(home):
    """Each is present without the pack of another (not-wired)."""
    stop = [{"command": "echo f", "async": True}]  # ignored-field
    home.write(".cursor/hooks.json", {"version": 1, "hooks": {"stop": stop}})
    home.write(".gemini/settings.json", "{")  # unreadable-file
    config = [
        f'[hooks.state."{home / CODEX}:stop:0:0"]\nenabled = false\n',  # disabled-hook
        f'[hooks.state."{home / CODEX}:post_tool_use:0:0"]\ntrusted_hash = "x"\n',  # modified-hook
        '[[hooks.Stop]]\nhooks = [{type = "command", command = "echo i"}]\n',  # untrusted-hook
    ]
    home.write(".codex/config.toml", "".join(config))


def spoil_the_project(home):
    home.project()
    primers = [
        "<!-- hookwright:gone begin -->\n<!-- hookwright:gone end -->\n",  # orphaned-primer
        "<!-- hookwright:bell begin -->\n<!-- hookwright:bell end -->\n",  # outdated-primer
    ]
    home.write("project/AGENTS.md", "".join(primers))
    home.write("project/.hookwright/policy.yaml", "keep_days: 1\n")  # ignored-policy


@pytest.fixture
def all_faults(home):
    spoil_the_state(home)
    spoil_claude_code(home)
    spoil_the_other_agents(home)
    spoil_the_project(home)


def test_one_fault_never_hides_another(home, all_faults):
    found = {finding["code"] for finding in home.findings()}
    home.write("project/.hookwright/policy.yaml", "rules: 5\n")  # a policy is either broken or has parts ignored
    home.run("install", "--agent", "qwen")
    (home.state / "journal").rename(home / "journal")
    home.write(".hookwright/journal", "")
    assert found | {finding["code"] for finding in home.findings()} == DOCUMENTED


def test_a_second_fix_finds_nothing_to_do_and_restore_undoes_the_first(home, all_faults):
    (home.state / "journal/2027-01-01.jsonl").unlink()
    before = home.snapshot()
    home.run("doctor", "--fix", code=1)
    assert home.snapshot() == before
    assert home.json("doctor", "--fix", "-y")["changed"]
    assert not home.json("doctor", "--fix", "-y")["changes"]
    assert "dong" in (home / CLAUDE).read_text() and "gone/hook" not in (home / CLAUDE).read_text()
    home.run("restore", "-y")
    assert home.snapshot() == before


def test_every_repair_can_be_made_at_once(home, all_faults):
    apply(doctor.plan_fixes(doctor.examine(machine=home.machine), machine=home.machine))
    assert [finding.code for finding in doctor.examine(machine=home.machine) if finding.repair] == []
    assert not (home / ".claude/hooks/unused.sh").exists()
    assert [path.read_text() for path in home.state.glob("backups/*/*unused.sh")] == ["echo unused\n"]


def test_an_uncertain_fix_is_made_once_it_is_ticked(home):
    home.write(CLAUDE, '{\n  // mine\n  "model": "opus", // too\n}\n')
    with Terminal(home, "doctor", "--fix", size=(50, 120)) as terminal:
        terminal.expect("dropping its comments")
        terminal.send(" \r")
        terminal.expect("Make these changes?")
        terminal.send("y\r")
        assert terminal.wait() == 0
    assert (home / CLAUDE).read_text() == '{\n  "model": "opus"\n}\n'


def test_reading_runs_nothing(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group("$(touch ~/ran)/x `touch ~/ran`; touch ~/ran")]}})
    home.write(".config/crush/crushrc", 'touch ~/ran\nhook add PreToolUse --command "$(touch ~/ran)"\n')
    for command in ("list", "doctor", "doctor --fix -y", "install --dry-run"):
        home.run(*command.split())
    assert not (home / "ran").exists()


def test_the_all_clear_says_when_the_guard_last_fired(home):
    home.run("install", "--agent", "claude", "--agent", "qwen")
    home.bash("ls")
    text = home.run("doctor").stdout
    assert re.search(r"last fired \d+s ago in Claude Code", text) and "not fired lately in Qwen Code" in text


def test_a_guard_whose_python_is_gone_is_reported(home):
    home.run("install", "--agent", "claude")
    stub = home.state / "packs/guard/run"
    stub.write_text(re.sub(r"\S+ -I -S", "/opt/gone/python3 -I -S", stub.read_text()))
    assert [found["code"] for found in home.findings("error")] == ["orphaned-script"]


@pytest.mark.parametrize(
    ("event", "name_in_key", "hooks", "reported"),
    [
        (
            "PreToolUse",
            "pre_tool_use",
            group("/usr/local/bin/guard pre", "Bash", timeout=30),
            "bbb6fe57a210b24cc0469c671295b8693248f832268e5865aa4a872cfadc67fc",
        ),
        (
            "Stop",
            "stop",
            group("echo done", "ignored"),
            "3794e022fe7c45f935acc7b603b7d357a4df6c585f9f10328c250301322cbb68",
        ),
    ],
)
def test_a_hook_is_trusted_by_the_hash_that_codex_reports(home, event, name_in_key, hooks, reported):
    home.write(CODEX, {"hooks": {event: [hooks]}})
    key = f"{home / CODEX}:{name_in_key}:0:0"
    for trusted, state in ((reported, "on"), (reported[::-1], "modified")):
        home.write(".codex/config.toml", f'[hooks.state."{key}"]\ntrusted_hash = "sha256:{trusted}"\n')
        assert [hook["state"] for hook in home.json("list")["hooks"]] == [state]


@needs_shared
def test_codex_hashes_are_those_that_codex_reports():
    vectors = json.loads((SHARED / "agents/codex-trust-vectors.json").read_text())
    entries = [RawEntry(vector["event"], (), vector["group"]["hooks"][0], vector["group"]) for vector in vectors]
    assert entries and [*map(trust_hash, entries)] == [vector["hash"] for vector in vectors]


# What any real file may fairly be told even with all its scripts in place, and the faults that some really have.
FAIR = {"relative-path", "untrusted-hook", "slow-start"}
REAL_FAULTS = {
    "claude/074": {"ignored-file"},
    "claude/075": {"ignored-file"},
    "claude/129": {"miscased-event", "missing-group", "unknown-event"},
    "claude/134": {"missing-group"},
    "claude/165": {"timeout-unit"},
    "claude/177": {"ignored-file", "unknown-tool"},
    "codex/055": {"unknown-event"},
    "codex/140": {"orphaned-entry"},  # a build in a temporary folder, which the test does not create
    "cursor/157": {"unknown-event"},
}


def furnish(home, sample):
    """Puts a corpus file in place, with a harmless script wherever it names one."""
    agent = sample.parent.name
    name = {"claude": CLAUDE, "codex": CODEX, "gemini": ".gemini/settings.json", "crush": ".config/crush/crush.json"}
    home.write(
        name.get(agent, ".cursor/hooks.json"),
        re.sub(
            rb"/(Users|home)/user|/opt/homebrew|/usr/local|/Applications|/home/linuxbrew",
            bytes(home.path),
            sample.read_bytes(),
        ),
    )
    home.cwd = home.write("project/.git/HEAD", "").parent.parent
    inventory = take_inventory(home.machine)
    targets = [target for hook in inventory.hooks for target in hook.invocation.targets if target.is_known]
    for target in targets:
        path = target.path or home / "bin" / target.word.text
        if path.is_relative_to(home.path) and not path.exists():
            home.script(path)


@needs_shared
def test_no_false_alarms_in_real_files(home):
    samples = {f"{path.parent.name}/{path.stem}": path for path in sorted(SHARED.glob("field/corpus/*/*.json"))}
    assert samples.keys() > REAL_FAULTS.keys()
    for name, sample in samples.items():
        furnish(home, sample)
        codes = {found.code for found in doctor.examine(machine=home.machine) if found.level != "note"}
        assert codes - FAIR == REAL_FAULTS.get(name, set()), name
        for child in home.path.iterdir():
            shutil.rmtree(child)


DORMANT = {"pretooluse": [group("python3 ~/my tools/check.py")]}
BRANCHES = """if [ -d /Applications ]; then
  hook add PreToolUse --command /opt/gone/x --timeout $T
  hook add PreToolUse --command 'echo a'
else
  hook add PreToolUse --command 'echo a'
fi
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".gemini/settings.json", {"hooks": {"SessionStart": [group("echo a", "startup"), group("echo a", "resume")]}}),
        (CLAUDE, {"hooks": {"Stop": [group("node ~/hook"), group("node --env-file-if-exists ~/.env ~/hook.js")]}}),
        (CLAUDE, {"hooks": DORMANT}),
        ("project/" + CLAUDE, {"hooks": {"Stop": [group('node "$CLAUDE_PROJECT_DIR"/dist/hook.js')]}}),
        (".config/crush/crushrc", BRANCHES),
    ],
)
def test_what_may_work_or_would_do_harm_is_no_certain_fix(home, name, content):
    for script in ("hook.js", "bin/node", "my tools/check.py"):
        home.script(script)
    home.project()
    home.write(name, content)
    assert home.json("doctor", "--fix", "-y")["changes"] == []


def test_an_edited_copy_and_linked_settings_are_not_mended_unasked(home):
    home.run("install", "--agent", "claude")
    home.write(".hookwright/packs/guard/hook.py", "# mine\n")
    assert [(found["code"], found["repair"]) for found in home.findings("warning")] == [("outdated-stub", "ticked")]
    shutil.rmtree(home.state)
    (home / ".claude").rename(home / "dotfiles")
    (home / ".claude").symlink_to("dotfiles")
    assert {(found["code"], found["repair"]) for found in home.findings()} == {("orphaned-entry", "ticked")}


@pytest.mark.parametrize(
    ("name", "command", "words"),
    [
        (CLAUDE, 'python3 "~/hook.py"', "quotes keep the shell from expanding"),
        (CLAUDE, "cd ~/tools && python3 gone.py", "blocks every tool call"),
        (".copilot/hooks/a.json", "[ -x ~/gone.sh ] && ~/gone.sh", "test for it fails and blocks"),
    ],
)
def test_less_obvious_blockers(home, name, command, words):
    home.write(name, {"hooks": {"PreToolUse": [group(command)]}})
    assert [words in found["message"] for found in home.findings("error", "warning")] == [True]


def test_a_path_from_the_settings_and_a_sourced_empty_script_are_fine(home):
    home.script("tools/acme")
    home.script(".claude/hooks/a.sh", '. "${0%/*}/config.sh"; echo hi')
    home.write(".claude/hooks/config.sh", "# LEVEL=2\n")
    home.write(
        CLAUDE,
        {"env": {"PATH": str(home / "tools")}, "hooks": {"Stop": [group("acme"), group("~/.claude/hooks/a.sh")]}},
    )
    assert home.findings() == []


def test_a_users_hook_on_the_open_project_is_unchecked_outside_one(home):
    home.write(CLAUDE, {"hooks": {"Stop": [group('python3 "$CLAUDE_PROJECT_DIR"/check.py')]}})
    assert [(found["code"], found["level"]) for found in home.findings()] == [("unchecked", "note")]


def test_each_fix_can_be_read_in_80_columns(home):
    home.run("install", "--agent", "claude")
    home.write(CLAUDE, json.dumps(home.load(CLAUDE)))
    shutil.rmtree(home.state)
    with Terminal(home, "doctor", "--fix", size=(24, 80)) as terminal:
        terminal.expect("install guard: orphaned-entry at ~/.claude/settings.json:1 (13 hooks)")


@pytest.mark.parametrize("name", ["run", "hook.py"])
def test_an_unreadable_script_is_an_error_that_keeps_no_other_fix_back(home, name):
    home.run("install", "--agent", "claude")
    script = home.state / "packs/guard" / name
    script.unlink()
    script.mkdir()
    assert [(found["code"], found["file"]) for found in home.findings("error")] == [("orphaned-script", str(script))]
    home.write(CLAUDE, {"hooks": {"stop": [group("echo a")]}})
    home.run("doctor", "--fix", "-y", code=1)
    assert list(home.load(CLAUDE)["hooks"]) == ["Stop"]
