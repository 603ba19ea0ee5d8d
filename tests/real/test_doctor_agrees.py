"""The doctor's verdict on whether a hook fires, against what the real agent does."""

import json

import pytest
from support import CLAUDE, CODEX, group

pytestmark = pytest.mark.agents

MARK = "sh ~/mark.sh"
HANDLER = {"type": "command", "command": MARK}
OTHER = {"type": "command", "command": "true"}


def settings(*groups, event="PreToolUse", top=None, **events):
    return json.dumps({**(top or {}), "hooks": {event: list(groups or [group(MARK, "Bash")]), **events}}, indent=1)


HEALTHY = settings()
FOR_BOTH = {
    "healthy": HEALTHY,
    "crlf": HEALTHY.replace("\n", "\r\n"),
    "bom": "\ufeff" + HEALTHY,
    "utf-16": HEALTHY.encode("utf-16"),
    "comment": "// mine\n" + HEALTHY,
    "trailing-comma": HEALTHY[:-2] + ",\n}",
    "cut-off": HEALTHY[:-3],
    "miscased-event": settings(event="preToolUse"),
    "misspelt-event": settings(event="PreToolUze"),
    "unknown-event-beside": settings(Lunch=[{"hooks": [OTHER]}]),
    "miscased-tool": settings(group(MARK, "bash")),
    "permission-rule": settings(group(MARK, "Bash(true:*)")),
    "invalid-regex": settings(group(MARK, "Bash|(")),
    "look-ahead": settings(group(MARK, "(?=B)Bash")),
    "no-group": settings(HANDLER),
    "no-group-beside": settings(group(MARK), OTHER),
    "no-group-elsewhere": settings(Stop=[OTHER]),
    "no-type": settings({"hooks": [{"command": MARK}]}),
    "odd-type-elsewhere": settings(Stop=[{"hooks": [{"type": "script", "command": "true"}]}]),
    "prompt-elsewhere": settings(SessionEnd=[{"hooks": [{"type": "prompt", "prompt": "x"}]}]),
    "null-event": settings(Stop=None),
    "null-matcher": settings({"matcher": None, "hooks": [HANDLER]}),
    "list-matcher": settings(group(MARK, ["Bash"])),
    "text-timeout": settings(group(MARK, timeout="5")),
    "fractional-timeout": settings(group(MARK, timeout=5.5)),
    "null-timeout": settings(group(MARK, timeout=None)),
    "zero-timeout": settings(group(MARK, timeout=0)),
    "unknown-field": settings(group(MARK, note="mine")),
    "odd-on-failure": settings(group(MARK, onFailure="stop")),
    "schema-key": settings(top={"$schema": "https://example.com/schema.json"}),
    "wrong-model": settings(top={"model": 5}),
    "stray-event": settings(top={"PreToolUse": [{"hooks": [OTHER]}]}),
    "shadowed": HEALTHY[:-2] + ', "hooks": {}}',
    "shadowing": '{"hooks": {},' + HEALTHY[1:],
    "script-gone": settings(group("~/gone.sh")),
    "not-executable": settings(group("~/mark.sh")),
    "crlf-shebang": settings(group("~/crlf.sh")),
    "unquoted-home": settings(group("sh $HOME/mark.sh")),
}
FOR_CLAUDE = {
    "switched-off": settings(top={"disableAllHooks": True}),
    "simple-mode": settings(top={"env": {"CLAUDE_CODE_SIMPLE": "1"}}),
    "if-on-stop": settings(group(MARK, **{"if": "Bash(true)"}), event="Stop"),
    "tilde-in-args": settings(group("sh", args=["~/mark.sh"])),
    "wrong-env": settings(top={"env": []}),
    "wrong-permissions": settings(top={"permissions": "all"}),
    "wrong-cleanup": settings(top={"cleanupPeriodDays": "30"}),
}
CONFIGS = {"feature-off": "[features]\nhooks = false\n", "old-feature-off": "[features]\ncodex_hooks = false\n"}
MENDED = {"miscased-event", "no-group"}

CASES = [("claude", name, text) for name, text in (FOR_BOTH | FOR_CLAUDE).items()]
CASES += [
    ("codex", name, text)
    for name, text in (FOR_BOTH | dict.fromkeys([*CONFIGS, "untrusted", "modified"], HEALTHY)).items()
]


def doctor_says_it_fires(home):
    """It is listed as on, and no error is reported on its line."""
    lines = {finding["line"] for finding in home.findings("error") if finding["event"]}
    return any(
        ".sh" in hook["command"] and hook["state"] == "on" and hook["line"] not in lines
        for hook in home.json("list")["hooks"]
    )


@pytest.mark.parametrize(("agent", "name", "text"), CASES, ids=[f"{agent}-{name}" for agent, name, _ in CASES])
def test_the_doctor_agrees(home, clients, agent, name, text):
    home.write("mark.sh", "#!/bin/sh\ntouch ~/fired\n")
    home.write("crlf.sh", "#!/bin/sh\r\ntouch ~/fired\r\n", 0o755)
    path = home.write(CLAUDE if agent == "claude" else CODEX, text)
    if name != "untrusted":
        clients.prepare(agent)
    if name in CONFIGS:
        home.write(".codex/config.toml", CONFIGS[name] + (home / ".codex/config.toml").read_text())
    if name == "modified":
        path.write_text(text.replace(MARK, MARK + " now"))

    verdict = doctor_says_it_fires(home)
    clients.turn(agent, "true")
    assert (home / "fired").exists() == verdict
    assert verdict or home.findings("error", "warning")

    if name in (*MENDED, "not-executable"):
        assert not verdict
        home.run("doctor", "--fix", "-y")
        clients.prepare(agent)
        clients.turn(agent, "true")
        assert (home / "fired").exists() and doctor_says_it_fires(home)
