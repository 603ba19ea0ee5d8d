"""The payloads that we write and the replies that we read, against what the real agents send and do."""

import json

import pytest
from clients import RUNNABLE
from hookwright import agents
from support import group

pytestmark = pytest.mark.agents

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")


@pytest.mark.parametrize("agent", RUNNABLE)
def test_a_real_payload_has_the_keys_that_we_write(home, clients, agent):
    hooks = {event: [group(f"cat > ~/{event}.sent")] for event in EVENTS}
    home.run("install", home.write("keep.json", {"hooks": hooks}), "--agent", agent)
    clients.prepare(agent)
    clients.turn(agent, "true")
    payloads = {path.stem: json.loads(path.read_text()) for path in home.path.glob("*.sent")}
    assert {"SessionStart", "PreToolUse", "PostToolUse", "Stop"} <= payloads.keys(), clients.output

    protocol = agents.get(agent).protocol
    assert protocol.read_event("PreToolUse", payloads["PreToolUse"]).tool == "Bash"
    for event, sent in payloads.items():
        written = protocol.write_event(protocol.read_event(event, sent))
        assert written.keys() <= sent.keys(), event
        for key in ("hook_event_name", "tool_name", "tool_input"):
            assert written.get(key) == sent.get(key), event


BLOCK = {"decision": "block", "reason": "No."}
NAMELESS_DENY = {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "No."}}


@pytest.mark.parametrize(
    ("agent", "event", "output"),
    [
        *((agent, "PreToolUse", output) for agent in RUNNABLE for output in (BLOCK, NAMELESS_DENY)),
        *((agent, "UserPromptSubmit", BLOCK) for agent in ("claude", "codex", "gemini", "qwen")),
        *((agent, "Stop", BLOCK) for agent in RUNNABLE),
    ],
)
def test_we_read_a_decision_where_the_agent_takes_one(home, clients, agent, event, output):
    home.write("output.json", output)
    answers_once = "cat >/dev/null; test -e ~/calls || cat ~/output.json; echo call >> ~/calls"
    home.run("install", home.write("a.json", {"hooks": {event: [group(answers_once)]}}), "--agent", agent)
    clients.prepare(agent)
    clients.turn(agent, "touch marker")
    calls = (home / "calls").read_text().split()
    was_heeded = len(calls) > 1 if event == "Stop" else not (home.cwd / "marker").exists()
    assert was_heeded == bool(agents.get(agent).protocol.read_reply(event, json.dumps(output)))
