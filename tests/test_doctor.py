"""What the golden cases cannot show: all faults at once, ticking fixes, and other people's files."""

import json
import re
import shutil

import pytest
from hookwright import doctor
from hookwright.agents.format import RawEntry
from hookwright.agents.known.codex import trust_hash
from hookwright.installer import apply
from hookwright.installer.inventory import take_inventory
from support import CLAUDE, CODEX, PACKS, ROOT, SHARED, group, needs_shared
from terminal import Terminal

DOCUMENTED = set(re.findall(r"(?m)^\| `([a-z-]+)` \|", (ROOT / "docs/doctor.md").read_text()))


def test_the_manual_the_checks_and_the_golden_cases_name_the_same_codes():
    source = "".join(
        path.read_text() for folder in ("doctor", "agents", "installer") for path in (ROOT / folder).rglob("*.py")
    )
    raised = r'(?:[fF]inding|Flaw|_failure)\(\s*|code ?= ?|code = "[a-z-]+" if \w+ else |": \(|return (?="[a-z]+-path")'
    in_source = set(re.findall(rf'(?:{raised})"([a-z]+-[a-z-]+|unchecked)"', source)) - {"not-plain-json"}
    transcripts = "".join(path.read_text() for path in ROOT.glob("golden/doctor-*/transcript.txt"))
    assert in_source == DOCUMENTED == set(re.findall(r"(?m)^(?:error|warning|note) ([a-z-]+)", transcripts))


@pytest.fixture
def all_faults(home):
    home.run("install", PACKS / "bell.yaml", "--agent", "claude")
    home.run("install", PACKS / "lint", "--agent", "codex")
    home.write(".hookwright/packs/lint/run", (home.state / "packs/lint/run").read_text() + "# mine\n")
    home.write(".hookwright/receipts/pack-old.json", "oops")
    home.write(".hookwright/policy.yaml", "keep_days: 30\n")
    home.write(".hookwright/journal/2027-01-01.jsonl", "").open("w").truncate(300 << 20)
    home.write(".claude/hooks/unused.sh", "echo unused\n")
    home.write(".claude/hooks/idle.sh", "echo '{}'\n")
    home.write("plain.sh", "echo hi\n")
    home.write("crlf.sh", "#!/bin/sh\r\necho hi\r\n", 0o755)
    home.write("odd.sh", "#!/opt/gone/python\nprint(1)\n", 0o777)
    for name in ("my tools/a.sh", "bin/npx", ".nvm/versions/node/v1/bin/tool", "../scratch/tool", "project/near.sh"):
        home.script(name)
    home.env["TMPDIR"] = str(home.path.with_name("scratch"))
    commands = [
        "~/.claude/gone/hook",
        "~/plain.sh",
        "~/crlf.sh",
        "~/odd.sh",
        "$HOME/my tools/a.sh",
        "./near.sh",
        "npx tool",
    ]
    commands += ["~/.nvm/versions/node/v1/bin/tool", "$TMPDIR/tool", "$UNSET/tool", "echo twice", "echo twice"]
    commands += ["cat | cat"]
    gates = [*map(group, commands), group("echo a", "bash"), group("echo b", "("), group("echo c", timeout=5000)]
    gates += [group("echo d"), group("echo d", **{"async": True}), {"type": "command", "command": "echo e"}]
    stop = [group("echo dong # hookwright:bell"), group("echo f"), group("cat # mine"), {"hooks": [{"type": "odd"}]}]
    hooks = {"PreToolUse": gates, "Stop": stop, "sessionstart": [group("echo g")], "Lunch": [group("echo h")]}
    home.write(
        CLAUDE,
        json.dumps({"model": 5, "disableAllHooks": True, "hooks": hooks}, indent=2).replace(
            '"Lunch"', '"Lunch": [], "Lunch"'
        ),
    )
    home.write(".cursor/hooks.json", {"version": 1, "hooks": {"stop": [{"command": "echo f", "async": True}]}})
    home.write(".gemini/settings.json", "{")
    home.write(
        ".codex/config.toml",
        "".join(
            f'[hooks.state."{home / CODEX}:{event}:0:0"]\n{state}\n'
            for event, state in (("stop", "enabled = false"), ("post_tool_use", 'trusted_hash = "x"'))
        )
        + '[[hooks.Stop]]\nhooks = [{type = "command", command = "echo i"}]\n',
    )
    home.project()
    primers = (f"<!-- hookwright:{name} begin -->\n<!-- hookwright:{name} end -->\n" for name in ("gone", "bell"))
    home.write("project/AGENTS.md", "".join(primers))
    home.write("project/.hookwright/policy.yaml", "keep_days: 1\n")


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


@needs_shared
def test_codex_hashes_are_those_that_codex_reports():
    for vector in json.loads((SHARED / "agents/codex-trust-vectors.json").read_text()):
        assert trust_hash(RawEntry(vector["event"], (), vector["group"]["hooks"][0], vector["group"])) == vector["hash"]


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
    for target in (target for hook in inventory.hooks for target in hook.invocation.targets if target.is_known):
        path = target.path or home / "bin" / target.word.text
        if path.is_relative_to(home.path) and not path.exists():
            home.script(path)


@needs_shared
def test_no_false_alarms_in_real_files(home):
    for sample in sorted(SHARED.glob("field/corpus/*/*.json")):
        furnish(home, sample)
        codes = {found.code for found in doctor.examine(machine=home.machine) if found.level != "note"}
        assert codes - FAIR == REAL_FAULTS.get(f"{sample.parent.name}/{sample.stem}", set()), sample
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
