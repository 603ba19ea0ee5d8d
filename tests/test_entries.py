"""An entry gets its payload, and never runs it, however an agent hands it to whichever shell."""

import base64
import json
import os
import random
import shutil

import pytest
from hookwright import agents
from hookwright.installer import apply, build_pack, plan_install
from support import CLAUDE, decision, group

SHELLS = {name: shutil.which(name, path=os.defpath) for name in ("dash", "bash", "zsh", "fish")}
BASE64 = shutil.which("base64", path=os.defpath)
PAYLOAD = json.dumps({"prompt": "`touch ~/ran` $(touch ~/ran) it's"})


@pytest.fixture
def home_name():
    return "o'brien's home"


@pytest.fixture(params=SHELLS)
def shell(request):
    return SHELLS[request.param] or pytest.skip(f"{request.param} is not installed")


def deliveries(home, shell, command, payload):
    """The outcome of each way in which Cursor starts a hook."""
    env = dict.fromkeys(("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR", "GEMINI_PROJECT_DIR"), str(home.cwd))
    line = f"{payload}\n".encode()
    yield home.call([shell, "-c", command], stdin=line, env=env)
    yield home.call([shell, "-c", f"printf %s '{base64.b64encode(line).decode()}' | {BASE64} -d | {command}"], env=env)
    if not shell.endswith("fish"):  # which has no here-documents
        yield home.call([shell, "-c", f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"], env=env)


COMMANDS = [
    "cat",
    'LEVEL="a b" cat -- -',
    "cat # as it came",
    "cat | cat",
    "true && cat; true",
    "cat || true",
    "exec cat",
    "x=$(cat); printf '%s\\n' \"${x}\"",
    "if true; then cat; fi",
    "exec 3<&0; cat <&3 &",
    "true\ncat",
    "sed 's/\\\\\\\\/'\\\\\\\\'/'",
    "cd {{project}} && cat",
]


@pytest.mark.parametrize("scope", ["user", "project", "local"])
@pytest.mark.parametrize("stubbed", [{}, {"env": {"A": "b"}}], ids=["plain", "stubbed"])
def test_a_packs_command_reads_the_payload(home, shell, scope, stubbed):
    home.project()
    hooks = [{"event": "Stop", "command": command} for command in COMMANDS]
    pack = build_pack({"name": "a", "hooks": hooks} | stubbed)
    apply(plan_install(pack, agents=["claude", "cursor", "gemini"], scope=scope, machine=home.machine))
    commands = {hook["command"] for hook in home.json("list")["hooks"]}
    assert len(commands) >= len(COMMANDS)
    for command in commands:
        for done in deliveries(home, shell, command, PAYLOAD):
            assert (done.returncode, done.stdout, done.stderr) == (0, PAYLOAD + "\n", ""), command
    assert not (home / "ran").exists()


@pytest.mark.parametrize("scope", ["user", "project"])
def test_the_guard_judges_the_payload_and_is_silent_once_it_is_gone(home, shell, scope):
    home.project()
    home.run("install", "--agent", "claude", "--mode", "enforce", "--scope", scope)
    command = home.entry(scope=scope)

    def outcomes(text):
        payload = {"cursor_version": "3", "tool_name": "Shell", "tool_input": {"command": text}, "cwd": str(home.cwd)}
        return [
            (done.returncode, done.stdout, done.stderr)
            for done in deliveries(home, shell, command, json.dumps(payload))
        ]

    assert {decision(json.loads(reply)) for _, reply, _ in outcomes("git reset --hard")} == {"deny"}
    assert set(outcomes("echo `touch ran`")) == {(0, "", "")}
    shutil.rmtree(home.state)
    assert set(outcomes("echo `touch ran`")) == {(0, "", "")}
    assert not (home.cwd / "ran").exists()


def test_generated_text_reaches_the_inner_shell_unchanged(home, shell):
    rng = random.Random(1)
    for _ in range(15):
        text = "".join(
            rng.choices(["\\", "\\\\", "'", '"', " ", "$x", "é", "#", "!", "{", "}", "*", "%", "~", "a"], k=8)
        )
        quoted = "'" + text.replace("'", "'\\''") + "'"
        pack = build_pack({"name": "a", "hooks": [{"event": "Stop", "command": f"printf %s {quoted}; true"}]})
        apply(plan_install(pack, agents=["claude", "qwen"]))
        for agent in ("claude", "qwen"):
            assert home.call([shell, "-c", home.entry("Stop", agent)]).stdout == text


@pytest.mark.parametrize("ending", ["", "\ntrue"], ids=["plain", "several-lines"])
def test_a_command_keeps_the_shell_of_its_agent(home, ending):
    command = '[[ -n "$BASH_VERSION" ]] && echo bash || exit 7' + ending
    home.run("install", home.write("a.json", {"hooks": {"Stop": [group(command)]}}), "--agent", "codex")
    assert home.sh(home.entry("Stop", "codex")).stdout == "bash\n"


def test_exit_codes_and_error_text_come_through(home):
    home.run("install", home.write("a.json", {"hooks": {"Stop": [group("echo no >&2; exit 2")]}}))
    done = home.sh(home.entry("Stop"))
    assert (done.returncode, done.stderr) == (2, "no\n")


def test_a_snippet_that_was_copied_with_a_mark_gets_only_its_own(home):
    copied = [group("HOOK_OWNER=hookwright:old echo one"), group("echo two # hookwright:old")]
    home.run("install", home.write("new.json", {"hooks": {"Stop": copied}}), "--agent", "claude")
    assert home.load(CLAUDE)["hooks"]["Stop"] == [group(f"HOOK_OWNER=hookwright:new echo {n}") for n in ("one", "two")]


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        ("~/hook.sh # acme", ["runs-payload"]),
        ("test -x ~/hook.sh && ~/hook.sh", ["lost-payload"]),
        ("~/hook.sh | cat >/dev/null", ["lost-payload"]),
        ("~/hook.sh '# acme' a#b 2>/dev/null", []),
        ("sh -c '~/hook.sh || true # acme'", []),
    ],
)
def test_someone_elses_entry_is_reported_where_cursor_runs_it(home, command, codes):
    home.script("hook.sh")
    home.write(CLAUDE, {"hooks": {"Stop": [group(command)]}})
    assert home.findings() == []
    agents.get("cursor").locations.folder(home.machine).mkdir()
    assert [found["code"] for found in home.findings()] == codes


def test_an_interpreter_does_not_depend_on_args(home):
    hook = {"type": "command", "command": "bash", "args": [str(home.script("it's here.sh", "cat"))]}
    home.write(CLAUDE, {"hooks": {"SessionStart": [{"hooks": [hook]}]}})
    home.run("install", home.write("a.json", {"hooks": {"Stop": [hook]}}))
    assert {done.stdout for done in deliveries(home, SHELLS["bash"], home.entry("Stop"), PAYLOAD)} == {PAYLOAD + "\n"}
    (home / ".cursor").mkdir()
    assert [(found["code"], found["event"]) for found in home.findings("warning") if found["agent"] == "cursor"] == [
        ("runs-payload", "SessionStart")
    ]


def test_a_comment_after_one_of_our_entries_is_reported(home):
    home.write(
        ".cursor/hooks.json", {"version": 1, "hooks": {"stop": [{"command": "HOOK_OWNER=hookwright:a cat # x"}]}}
    )
    assert [found["code"] for found in home.findings()] == ["runs-payload"]
