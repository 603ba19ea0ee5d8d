"""Each agent's events and replies, written and read."""

import json

import pytest
from hookwright import agents
from hookwright.agents.messages import Event, Reply
from hookwright.agents.protocol import TOOL_EVENTS, reported_name
from support import SHARED

each_agent = pytest.mark.parametrize("agent", agents.NAMES)

WHERE = {"session": "s1", "cwd": "/work"}
INPUTS = {
    "Bash": {"command": "ls"},
    "Read": {"file_path": "/work/a"},
    "Write": {"file_path": "/work/a", "content": "new\n"},
    "Edit": {"file_path": "/work/a", "old_string": "old", "new_string": "new"},
    "Grep": {"pattern": "x", "path": "/work", "glob": "*.py"},
}


def protocol_of(agent):
    return agents.get(agent).protocol


def call(tool="Bash", name="PreToolUse", **fields):
    return Event(name, tool=tool, tool_input=INPUTS.get(tool, {}), **WHERE, **fields)


def read_back(protocol, event):
    payload = json.loads(json.dumps(protocol.write_event(event)))
    return protocol.read_event(reported_name(event), payload)


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def permission(decision, reason="R", **fields):
    return specific("PreToolUse", permissionDecision=decision, permissionDecisionReason=reason, **fields)


@each_agent
def test_every_event_reads_back(agent):
    protocol = protocol_of(agent)
    for name in protocol.events:
        if name == "UserPromptSubmit":
            event = Event(name, text="Go on.", **WHERE)
        elif (agent, name) == ("copilot", "PermissionRequest"):
            event = call(name="PermissionCheck")
        elif (agent, name) == ("claude", "Interrupt"):
            event = Event(name, detail="stop", **WHERE)
        elif name in TOOL_EVENTS:
            event = call(name=name)
        else:
            event = Event(name, **WHERE)
        assert read_back(protocol, event) == event


@each_agent
@pytest.mark.parametrize("tool", INPUTS)
def test_a_call_reads_back_unless_the_agent_does_it_with_another_tool(agent, tool):
    others = {("codex", "Write"): "apply_patch", ("codex", "Edit"): "apply_patch", ("cursor", "Edit"): "Write"}
    event = read_back(protocol_of(agent), call(tool))
    if (agent, tool) in others:
        assert event.tool == others[agent, tool]
    else:
        assert event == call(tool)


@pytest.mark.parametrize(
    ("agent", "event"),
    [
        *((agent, call(call_id="c1", subagent="a1")) for agent in ("claude", "codex", "cursor", "qwen")),
        *((agent, Event("Stop", text="Done.", **WHERE)) for agent in ("claude", "codex", "gemini", "qwen")),
        *((agent, Event("Stop", background=2, **WHERE)) for agent in ("claude", "qwen")),
        ("claude", Event("Interrupt", detail="permission_denied", **WHERE)),
        ("claude", Event("StopFailure", detail="rate_limit", text="API Error", **WHERE)),
        ("claude", Event("Notification", detail="idle_prompt", text="Waiting", **WHERE)),
        ("droid", Event("SessionStart", detail="startup", **WHERE)),
        ("qwen", Event("TurnContinued", **WHERE)),
    ],
)
def test_what_only_some_agents_tell_reads_back(agent, event):
    assert read_back(protocol_of(agent), event) == event


def test_events_that_differ_in_any_field_are_not_equal():
    for field, value in vars(call(call_id="c", subagent="a", detail="d", text="t", background=1)).items():
        other = Event("Stop")
        setattr(other, field, value)
        assert other != Event("Stop"), field


@each_agent
def test_a_written_payload_is_the_agents_own(agent):
    wired_in = agents.get(agent)
    for name in wired_in.protocol.events:
        assert agents.caller(wired_in, wired_in.protocol.write_event(Event(name, **WHERE)), {}) is wired_in


@pytest.mark.parametrize(
    ("agent", "env"), [("claude", {"COPILOT_CLI": "1"}), ("copilot", {"COPILOT_CLI": "1"}), ("cursor", {})]
)
def test_a_hook_in_claude_codes_settings_can_tell_who_wrote_the_payload(agent, env):
    for event in (call(), Event("Stop", **WHERE)):
        assert agents.caller(agents.get("claude"), protocol_of(agent).write_event(event), env).name == agent


PRE_TOOL = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": "/work", "tool_input": {"command": "ls"}}
TRANSCRIPT = {"transcript_path": "/dev/null"}
TIME = {"timestamp": "2026-01-01T00:00:00.000Z"}
WITH_ID = {**PRE_TOOL, **TRANSCRIPT, "permission_mode": "default", "tool_use_id": "c1"}
SHELL_CALLS = {
    "claude": {**WITH_ID, "tool_name": "Bash", "prompt_id": ""},
    "codex": {**WITH_ID, "tool_name": "Bash", "turn_id": "", "model": ""},
    "qwen": {**WITH_ID, **TIME, "tool_name": "run_shell_command", "prompt_id": "", "tool_call_id": ""},
    "gemini": {**PRE_TOOL, **TRANSCRIPT, **TIME, "hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
    "copilot": {**PRE_TOOL, **TIME, "tool_name": "Bash"},
    "droid": {**PRE_TOOL, **TRANSCRIPT, "permission_mode": "off", "tool_name": "Execute"},
    "crush": {
        "event": "PreToolUse",
        "session_id": "s1",
        "cwd": "/work",
        "tool_name": "bash",
        "tool_input": {"command": "ls"},
    },
    "cursor": {
        "hook_event_name": "preToolUse",
        "conversation_id": "s1",
        "generation_id": "",
        "cursor_version": "",
        "workspace_roots": ["/work"],
        "cwd": "/work",
        "tool_name": "Shell",
        "tool_input": {"command": "ls"},
        "tool_use_id": "c1",
    },
}


@each_agent
def test_the_payload_of_a_shell_command(agent):
    assert protocol_of(agent).write_event(call(call_id="c1")) == SHELL_CALLS[agent]


@pytest.mark.parametrize(
    ("agent", "tool", "name", "tool_input"),
    [
        ("copilot", "Write", "Write", {"path": "/work/a", "file_text": "new\n"}),
        ("copilot", "Edit", "Edit", {"path": "/work/a", "old_str": "old", "new_str": "new"}),
        ("droid", "Edit", "Edit", {"file_path": "/work/a", "old_str": "old", "new_str": "new"}),
        ("gemini", "Grep", "grep_search", {"pattern": "x", "dir_path": "/work", "include_pattern": "*.py"}),
        ("crush", "Write", "write", INPUTS["Write"]),
        ("qwen", "Monitor", "monitor", {}),
        ("codex", "Agent", "spawn_agent", {"message": ""}),
        ("codex", "Write", "apply_patch", {"command": "*** Begin Patch\n*** Add File: /work/a\n+new\n*** End Patch\n"}),
        (
            "codex",
            "Edit",
            "apply_patch",
            {"command": "*** Begin Patch\n*** Update File: /work/a\n@@\n-old\n+new\n*** End Patch\n"},
        ),
        ("claude", "mcp__notes__add", "mcp__notes__add", {}),
        ("gemini", "mcp__notes__add", "mcp_notes_add", {}),
        ("copilot", "mcp__notes__add", "notes-add", {}),
        ("droid", "mcp__notes__add", "notes___add", {}),
        ("cursor", "mcp__notes__add", "MCP:add", {}),
    ],
)
def test_a_call_is_written_and_kept_in_the_agents_words(agent, tool, name, tool_input):
    payload = protocol_of(agent).write_event(call(tool))
    assert (payload["tool_name"], payload["tool_input"]) == (name, tool_input)
    event = protocol_of(agent).read_event("PreToolUse", payload)
    assert (event.native_tool, event.native_input) == (name, tool_input)


def test_the_spelling_of_an_event_selects_copilots_protocol():
    copilot = protocol_of("copilot")
    assert copilot.variant("PreToolUse") is copilot
    camel_case = copilot.variant("preToolUse")
    envelope = {"sessionId": "s1", "timestamp": 1767225600000, "cwd": "/work"}
    assert camel_case.write_event(call("Read")) == {**envelope, "toolName": "view", "toolArgs": {"path": "/work/a"}}
    assert read_back(camel_case, call("Read")) == call("Read")
    assert camel_case.read_reply("PreToolUse", json.dumps(permission("deny"))) is None
    assert camel_case.write_reply("PreToolUse", Reply("deny")) == {"permissionDecision": "deny"}

    request = {**envelope, "hookName": "permissionRequest", "toolName": "bash", "toolInput": {"command": "ls"}}
    for protocol in (copilot, copilot.variant("permissionRequest")):
        assert protocol.write_event(call(name="PermissionRequest")) == request | {"permissionSuggestions": []}


@each_agent
def test_a_payload_of_the_wrong_types_reads_as_empty(agent):
    payload = dict.fromkeys(SHELL_CALLS[agent], 5)
    assert protocol_of(agent).read_event("PreToolUse", payload) == Event("PreToolUse", tool_input=5)


MODELLED = (
    "hook_event_name hookName event session_id sessionId cwd tool_name toolName tool_input toolInput toolArgs "
    "tool_use_id agent_id notification_type message error reason last_assistant_message prompt_response "
    "background_tasks"
).split()
MODELLED_FOR = {"UserPromptSubmit": ["prompt"], "SessionStart": ["source"]}


def wired_under(path, payload):
    """Copilot's camel-case payloads do not name their event."""
    if path.name.startswith("camel."):
        return path.name.split(".")[1]
    return payload.get("hook_event_name") or path.name.split(".")[0]


@pytest.mark.parametrize(  # without the folder there are no cases, which pytest counts as a skip
    "path", sorted(SHARED.glob("agents/payloads/*/*.json")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_captured_payload_is_written_again_as_it_was_sent(path):
    sent = json.loads(path.read_text())
    native = wired_under(path, sent)
    own = protocol_of(path.parent.name)
    protocol = own.variant(native)
    event = protocol.read_event(own.event_named(native), sent)
    assert event.session and event.cwd
    assert read_back(protocol, event) == event

    written = protocol.write_event(event)
    assert written.keys() <= sent.keys()
    for key in MODELLED + MODELLED_FOR.get(event.name, []):
        assert written.get(key) == sent.get(key), key
    for key in written.keys() - {"tool_response"}:  # its type depends on the tool
        assert type(written[key]) is type(sent[key]), key


DECISIONS = {
    "claude": "allow ask deny",
    "codex": "deny",
    "crush": "allow deny",
    "gemini": "deny",
    "copilot": "allow ask deny",
    "cursor": "allow deny",
    "qwen": "allow ask deny",
    "droid": "allow deny",
}


@each_agent
@pytest.mark.parametrize("decision", ["allow", "ask", "deny", "block"])
def test_a_decision_on_a_call_reads_back_or_cannot_be_written(agent, decision):
    protocol = protocol_of(agent)
    reply = Reply(decision, "Because.")
    if decision in DECISIONS[agent].split():
        assert protocol.read_reply("PreToolUse", json.dumps(protocol.write_reply("PreToolUse", reply))) == reply
    else:
        with pytest.raises(ValueError, match=decision):
            protocol.write_reply("PreToolUse", reply)


@each_agent
def test_every_reply_that_can_be_written_reads_back(agent):
    protocol = protocol_of(agent)
    assert protocol.can_ask == ("ask" in DECISIONS[agent])
    for event in protocol.replies.keys() & protocol.events.keys():
        for decision in protocol.replies[event][0].words.values():
            reply = Reply(decision, "Because.")
            assert protocol.read_reply(event, json.dumps(protocol.write_reply(event, reply))) == reply


@pytest.mark.parametrize(
    ("agent", "event", "reply", "output"),
    [
        *(
            (agent, "PreToolUse", Reply("deny", "R"), permission("deny"))
            for agent in ("claude", "codex", "copilot", "qwen", "droid")
        ),
        *(
            (agent, "PreToolUse", Reply("deny", "R"), {"decision": "deny", "reason": "R"})
            for agent in ("crush", "gemini")
        ),
        ("cursor", "PreToolUse", Reply("deny", "R"), {"permission": "deny", "user_message": "R", "agent_message": "R"}),
        ("claude", "PermissionRequest", Reply("allow"), specific("PermissionRequest", decision={"behavior": "allow"})),
        (
            "codex",
            "PermissionRequest",
            Reply("deny", "R"),
            specific("PermissionRequest", decision={"behavior": "deny", "message": "R"}),
        ),
        ("claude", "Stop", Reply("block", "R"), {"decision": "block", "reason": "R"}),
    ],
)
def test_the_text_of_a_reply(agent, event, reply, output):
    assert json.dumps(protocol_of(agent).write_reply(event, reply)) == json.dumps(output)


@pytest.mark.parametrize(
    ("output", "decision", "heeded_by"),
    [
        (permission("deny"), "deny", "claude codex crush copilot cursor qwen droid"),
        (permission("deny", reason=""), "deny", "claude crush copilot cursor qwen droid"),
        (permission("deny", extra=1), "deny", "claude crush copilot cursor qwen droid"),
        (permission("deny") | {"suppressOutput": True}, "deny", "claude crush copilot cursor qwen droid"),
        (permission("deny", hookEventName="Stop"), "deny", "crush copilot cursor qwen droid"),
        (permission("ask"), "ask", "claude copilot qwen"),
        (permission("allow"), "allow", "claude crush copilot qwen droid"),
        (permission("allow", updatedInput={}), "allow", "claude codex crush copilot qwen droid"),
        ({"decision": "deny", "reason": "R"}, "deny", "crush gemini"),
        ({"decision": "deny", "hookSpecificOutput": {}}, "deny", "gemini"),
        ({"decision": "block", "reason": "R"}, "deny", "claude codex gemini qwen"),
        ({"decision": "block", "reason": "R"} | permission("deny"), "deny", " ".join(agents.NAMES)),
        ({"decision": "ask", "systemMessage": "R"}, "ask", "gemini"),
        ({"permissionDecision": "deny"}, "deny", "copilot"),
        ({"permission": "deny"}, "deny", "cursor"),
        ({"permission": "ask"}, "ask", ""),
        ({"decision": ["deny"], "hookSpecificOutput": "deny"}, "deny", ""),
        ({}, "deny", ""),
    ],
)
def test_who_takes_an_output_for_a_decision_on_a_call(output, decision, heeded_by):
    replies = {agent: protocol_of(agent).read_reply("PreToolUse", json.dumps(output)) for agent in agents.NAMES}
    decisions = {agent: reply.decision for agent, reply in replies.items() if reply}
    assert decisions == dict.fromkeys(heeded_by.split(), decision)


@each_agent
def test_output_that_is_not_json_decides_nothing_except_in_cursor(agent):
    protocol = protocol_of(agent)
    assert protocol.read_reply("PreToolUse", "\n") is None
    noisy = "checking\n" + json.dumps(protocol.write_reply("PreToolUse", Reply("deny", "R")))
    assert protocol.read_reply("PreToolUse", noisy) == (Reply("deny") if agent == "cursor" else None)
    assert protocol.read_reply("Stop", noisy) is None


@pytest.mark.parametrize(
    ("agent", "event", "output", "reply"),
    [
        ("codex", "Stop", {"decision": "block"}, None),
        ("codex", "SessionStart", {"decision": "block", "reason": "R"}, None),
        ("codex", "SessionStart", {"continue": False}, Reply("block")),
        (
            "codex",
            "PermissionRequest",
            specific("PermissionRequest", decision={"behavior": "deny", "interrupt": True}),
            None,
        ),
        ("claude", "Stop", permission("deny"), None),
        ("gemini", "PermissionRequest", specific("PermissionRequest", decision={"behavior": "allow"}), None),
        ("cursor", "beforeShellExecution", {"permission": "ask", "agent_message": "R"}, Reply("ask", "R")),
    ],
)
def test_decisions_on_other_events(agent, event, output, reply):
    assert protocol_of(agent).read_reply(event, json.dumps(output)) == reply
