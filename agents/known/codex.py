"""Codex CLI."""

from __future__ import annotations

import os

from ...common.values import KeyPath, Object, as_object, as_text, dig, has_kind, is_object
from ..agent import Agent
from ..format import Flaw, HookFormat, entries_in
from ..launch import Launch
from ..locations import Locations, Source
from ..messages import BLOCK_FORM, BLOCK_TOOL_FORM, ReplyForm, names_event, permission_form
from ..protocol import Protocol, same_names
from ..trust import Blocker, Trust

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine
    from ..format import RawEntry
    from ..messages import Event, Reply
    from ..terms import Effect, Read, SourceScope, Unapproved

_MATCHER_EVENTS = (
    "PreToolUse PostToolUse PermissionRequest SessionStart SessionEnd PreCompact PostCompact SubagentStart SubagentStop"
)
_BRIEF_EVENTS = ("SessionEnd", "Interrupt")  # one second by default, three at most
_CONTEXT_EVENTS = ("PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "SubagentStart")

_TURN_KEYS = "turn_id model permission_mode"
_STOP_KEYS = f"{_TURN_KEYS} stop_hook_active last_assistant_message"

_END_TURN_FORM = ReplyForm("continue", {False: "block"}, reason_keys=("stopReason",))
# An answer to PreToolUse with any other key counts as a failed hook.
_ANSWER_KEYS = {"decision", "reason", "systemMessage", "continue", "suppressOutput", "hookSpecificOutput"}
_SPECIFIC_KEYS = {
    "hookEventName",
    "permissionDecision",
    "permissionDecisionReason",
    "updatedInput",
    "additionalContext",
}


class CodexLocations(Locations):
    programs = ("codex",)
    guarded = (
        "*/.codex/hooks.json",
        "*/.codex/config.toml",
        "/etc/codex",
        "$CODEX_HOME/hooks.json",
        "$CODEX_HOME/config.toml",
    )
    primer_files = ("AGENTS.override.md", "AGENTS.md")

    def folder(self, machine: Machine) -> Path:
        return machine.folder("CODEX_HOME", machine.home / ".codex")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        def both(folder: Path, scope: SourceScope) -> list[Source]:
            return [Source(folder / "hooks.json", scope), Source(folder / "config.toml", scope, "toml")]

        sources = both(self.folder(machine), "user")
        for folder in machine.folders_to_cwd:
            # A linked worktree gets the main checkout's hooks, not its own.
            sources += both(machine.main_checkout / folder.relative_to(machine.project) / ".codex", "project")
        system = machine.system / "etc/codex"
        return [*sources, *both(system, "managed"), Source(system / "requirements.toml", "managed", "toml")]


class CodexFormat(HookFormat):
    matcher_events = tuple(_MATCHER_EVENTS.split())
    matcher_syntax = "names"
    regex_flavour = "re2"
    handlers = {
        "command": {
            "command": str,
            "timeout": int,
            "async": bool,
            "statusMessage": str,
            "additionalContextLimit": int,
            "onFailure": str,
            "commandWindows": str,
        },
        "mcp_tool": {"server": str, "tool": str, "input": dict, "timeout": int, "statusMessage": str},
    }
    nullable = ("matcher", "timeout", "statusMessage", "additionalContextLimit", "commandWindows")
    extra_keys = ("state",)
    rejects_duplicate_keys = True

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        if source.syntax == "json":
            for key, item in value.items():
                is_description = key == "description" and isinstance(item, str | None)
                if key != "hooks" and not is_description:
                    yield Flaw("ignored-file", (key,), f"`{key}` is not allowed here", "remove it", "file")
        for entry in entries_in(source, value):
            handler = entry.handler
            if handler.get("onFailure") == "block" and (handler.get("async") or entry.event in _BRIEF_EVENTS):
                problem = "`onFailure` is `block` on a hook that cannot block"
                yield Flaw("bad-entry", entry.key_path, problem, "remove it")
            if isinstance(handler.get("command"), str) and not entry.command.strip():
                yield Flaw("bad-entry", entry.key_path, "`command` is empty", "set it to `true`, or to a command")

    def effect(self, source: Source, event: str, key_path: KeyPath, culprit: object) -> Effect:
        reads_as_empty_group = len(key_path) == 3 and is_object(culprit)
        if reads_as_empty_group or dig(culprit, "type") in ("prompt", "agent"):
            return "entry"
        return "start" if source.syntax == "toml" else "file"


class CodexLaunch(Launch):
    project_variable = ""


class CodexProtocol(Protocol):
    events = same_names(f"{_MATCHER_EVENTS} UserPromptSubmit Stop Interrupt PreModelRequest PostModelRequest")
    tools = same_names("Bash apply_patch Edit Write Agent spawn_agent")
    event_keys = {
        "PreToolUse": f"{_TURN_KEYS} tool_name tool_input tool_use_id",
        "PostToolUse": f"{_TURN_KEYS} tool_name tool_input tool_use_id tool_response",
        "PermissionRequest": f"{_TURN_KEYS} tool_name tool_input",
        "UserPromptSubmit": f"{_TURN_KEYS} prompt",
        "Interrupt": _TURN_KEYS,
        "Stop": _STOP_KEYS,
        "SubagentStart": f"{_TURN_KEYS} agent_id agent_type",
        "SubagentStop": f"{_STOP_KEYS} agent_id agent_type agent_transcript_path",
        "SessionStart": "model permission_mode source",
        "SessionEnd": "reason",
        "PreCompact": "turn_id model trigger",
        "PostCompact": "turn_id model trigger",
        "PreModelRequest": "turn_id model kind request_id thread_id",
        "PostModelRequest": "turn_id model kind request_id thread_id status",
    }
    filler_values = Protocol.filler_values | {"agent_type": "default", "kind": "sampling", "status": "completed"}
    replies = Protocol.replies | {
        "PreToolUse": (permission_form("deny"), BLOCK_TOOL_FORM, permission_form("allow")),
        "PostToolUse": (BLOCK_FORM,),
        "UserPromptSubmit": (BLOCK_FORM, _END_TURN_FORM),
        "SessionStart": (_END_TURN_FORM,),
        "Stop": (BLOCK_FORM,),
    }
    can_ask = False  # it runs the tool

    def write_event(self, event: Event) -> Object:
        """`Write`, `Edit` and `Agent` are only names that a matcher may use."""
        payload = super().write_event(event)
        fields = as_object(event.tool_input)
        if event.tool in ("Write", "Edit"):
            payload |= {"tool_name": "apply_patch", "tool_input": {"command": _as_patch(event.tool, fields)}}
        elif event.tool == "Agent":
            payload |= {"tool_name": "spawn_agent", "tool_input": {"message": as_text(fields.get("prompt"))}}
        return payload

    def heeds(self, event: str, output: Object, form: ReplyForm, reply: Reply) -> bool:
        if not names_event(output, event):
            return False
        if event == "PreToolUse":
            return _is_valid_answer(output, reply)
        if event == "PermissionRequest":
            decision = dig(output, *form.within)
            return decision.get("updatedInput") is None and not decision.get("interrupt")
        return event != "Stop" or bool(reply.reason)


def _as_patch(tool: str, fields: Object) -> str:
    def lines(sign: str, key: str) -> list[str]:
        return [sign + line for line in as_text(fields.get(key)).splitlines()]

    path = as_text(fields.get("file_path"))
    if tool == "Write":
        change = [f"*** Add File: {path}", *lines("+", "content")]
    else:
        change = [f"*** Update File: {path}", "@@", *lines("-", "old_string"), *lines("+", "new_string")]
    return "\n".join(["*** Begin Patch", *change, "*** End Patch\n"])


def _is_valid_answer(output: Object, reply: Reply) -> bool:
    specific = as_object(output.get("hookSpecificOutput"))
    if output.keys() - _ANSWER_KEYS or specific.keys() - _SPECIFIC_KEYS:
        return False
    if output.get("suppressOutput") or output.get("continue") is False:
        return False
    if reply.decision == "allow":
        return "updatedInput" in specific
    return bool(reply.reason)


class CodexTrust(Trust):
    by_position = True
    how_to_approve = "start Codex and approve it in the review, or under /hooks"

    def next_step(self, changed: bool, unapproved: bool) -> str:
        return "It skips the hooks until you approve them, in its review or under /hooks." if unapproved else ""

    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        user = AGENT.locations.folder(machine) / "config.toml"
        folders = (machine.cwd, machine.project, machine.main_checkout)
        trusted = any(dig(read(user), "projects", str(folder), "trust_level") == "trusted" for folder in folders)
        if not trusted:
            hint = "start Codex in the project and trust it"
            yield Blocker(user, "Codex does not trust this project", hint, scopes=("project",), level="warning")
        system = machine.system / "etc/codex"
        requirements = system / "requirements.toml"
        projects: list[Path] = []
        if trusted:
            projects = [source.path for source in sources if source.syntax == "toml" and source.scope == "project"]
        yield from _feature_blockers([requirements, *reversed(projects), user, system / "config.toml"], read)
        key = "allow_managed_hooks_only"
        if read(requirements).get(key) is True:
            yield Blocker(requirements, f"`{key}` is true", "ask your administrator", key_path=(key,))

    def unapproved(self, source: Source, entry: RawEntry, machine: Machine, read: Read) -> Unapproved | None:
        if source.scope == "managed" or entry.group is None or entry.event not in AGENT.protocol.events:
            return None
        path = source.path
        if source.scope == "user" and machine.env.get("CODEX_HOME"):
            path = f"{os.path.realpath(path.parent)}/{path.name}"
        *_, group_index, _, handler_index = entry.key_path
        key = f"{path}:{_snake_case(entry.event)}:{group_index}:{handler_index}"
        state = as_object(dig(read(AGENT.locations.folder(machine) / "config.toml"), "hooks", "state", key))
        if state.get("enabled") is False:
            return "disabled"
        if "trusted_hash" not in state:
            return "untrusted"
        if entry.handler.get("type") != "command":
            return None  # how the other types are hashed is not known
        return "modified" if state["trusted_hash"] != trust_hash(entry) else None


def _feature_blockers(paths: list[Path], read: Read) -> Iterator[Blocker]:
    """The first file that mentions the feature decides."""
    for path in paths:
        features = as_object(read(path).get("features"))
        key = "hooks" if "hooks" in features else "codex_hooks"
        if features.get(key) is False:
            problem = f"`features.{key}` is false"
            scopes = ("user", "project", "managed")
            yield Blocker(path, problem, "remove it", key_path=("features", key), scopes=scopes)
        if key in features:
            return


def trust_hash(entry: RawEntry) -> str:
    import hashlib
    import json

    given = entry.handler
    handler: Object = {
        "type": "command",
        "command": given.get("command"),
        "async": given.get("async", False),
        "timeout": _timeout_in_force(entry),
    }
    handler |= {key: given[key] for key in ("statusMessage", "onFailure") if given.get(key) is not None}
    if entry.event in _CONTEXT_EVENTS and given.get("additionalContextLimit") not in (None, 2500):
        handler["additionalContextLimit"] = given["additionalContextLimit"]
    identity: Object = {"event_name": _snake_case(entry.event), "hooks": [handler]}
    if entry.matcher is not None and entry.event in AGENT.format.matcher_events:
        identity["matcher"] = entry.matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _timeout_in_force(entry: RawEntry) -> int:
    is_brief = entry.event in _BRIEF_EVENTS
    if not has_kind(entry.handler.get("timeout"), int):
        return 1 if is_brief else 600
    seconds = max(1, entry.handler["timeout"])
    return min(seconds, 3) if is_brief else seconds


def _snake_case(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name).lstrip("_")


AGENT = Agent(
    name="codex",
    title="Codex",
    locations=CodexLocations(),
    format=CodexFormat(),
    launch=CodexLaunch(),
    protocol=CodexProtocol(),
    trust=CodexTrust(),
)
