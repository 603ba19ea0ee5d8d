"""Claude Code."""

from __future__ import annotations

from ...common.files import names_in
from ...common.values import (
    KeyPath,
    Object,
    as_array,
    as_object,
    as_text,
    dig,
    has_kind,
    kind_name,
    kind_of,
    one_or_many,
)
from ..agent import Agent
from ..format import PACK_HANDLERS, Flaw, HookFormat, entries_in
from ..launch import Launch
from ..locations import SCOPES, Locations, Source
from ..messages import BLOCK_FORM, BLOCK_TOOL_FORM, names_event, permission_form
from ..protocol import TOOL_EVENTS, Protocol, same_names
from ..trust import Blocker, Trust, not_loaded_here, switched_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine
    from ..messages import Reply, ReplyForm
    from ..terms import Effect, Read

# A mistake under these could let a tool through, so Claude Code would rather drop the whole file.
_GATES = ("PreToolUse", "PermissionRequest")
_OTHER_EVENTS = (
    "Stop UserPromptSubmit PostToolBatch TeammateIdle TaskCreated TaskCompleted WorktreeCreate WorktreeRemove "
    "CwdChanged MessageDisplay"
)
_MATCHER_EVENTS = (
    "SessionStart SessionEnd Interrupt Setup PreCompact PostCompact ConfigChange DirectoryAdded InstructionsLoaded "
    "Notification StopFailure SubagentStart SubagentStop UserPromptExpansion Elicitation ElicitationResult "
    "FileChanged PreModelSwitch PostModelSwitch PreSkillShellCommand"
)

_TURN_KEYS = "prompt_id permission_mode"
_CALL_KEYS = f"{_TURN_KEYS} tool_name tool_input"
_STOP_KEYS = f"{_TURN_KEYS} stop_hook_active last_assistant_message background_tasks session_crons"

# Settings that have nothing to do with hooks, but take them down when they have the wrong type.
_SETTING_TYPES: dict[str, type] = {
    **dict.fromkeys(("model", "apiKeyHelper", "outputStyle", "language"), str),
    **dict.fromkeys(("env", "permissions", "statusLine", "enabledPlugins"), dict),
    **dict.fromkeys(("disableAllHooks", "includeCoAuthoredBy", "alwaysThinkingEnabled"), bool),
    "cleanupPeriodDays": float,
}


class ClaudeLocations(Locations):
    programs = ("claude",)
    guarded = (
        "*/.claude/settings*.json",
        "$CLAUDE_CONFIG_DIR/settings*.json",
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
    )
    primer_files = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")  # a new CLAUDE.md would hide AGENTS.md
    primer_default = "CLAUDE.md"
    lock_suffix = ".lock"

    def folder(self, machine: Machine) -> Path:
        return machine.folder("CLAUDE_CONFIG_DIR", machine.home / ".claude")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        sources = [Source(self.folder(machine) / "settings.json", "user"), *project_sources(machine)]
        for system in ("etc/claude-code", "Library/Application Support/ClaudeCode"):
            folder = machine.system / system
            drop_ins = folder / "managed-settings.d"
            paths = [folder / "managed-settings.json"]
            paths += [drop_ins / name for name in names_in(drop_ins) if name.endswith(".json")]
            sources += [Source(path, "managed") for path in paths]
        return sources + list(self._plugins(machine, sources, read))

    def _plugins(self, machine: Machine, settings: list[Source], read: Read) -> Iterator[Source]:
        index = read(self.folder(machine) / "plugins/installed_plugins.json")
        for name, installs in as_object(index.get("plugins")).items():
            _, enabled = _deciding(settings, read, "enabledPlugins", name)
            root = _plugin_root(installs, machine)
            if enabled is True and root:
                for path in _plugin_files(machine.home / root, read):
                    yield Source(path, "plugin", variables={"CLAUDE_PLUGIN_ROOT": root})


def _plugin_root(installs: object, machine: Machine) -> str:
    """Of the first install that is the user's or this project's."""
    for install in one_or_many(installs):
        root = as_text(dig(install, "installPath"))
        if root and dig(install, "projectPath") in (None, str(machine.project)):
            return root
    return ""


def _plugin_files(folder: Path, read: Read) -> list[Path]:
    """Its manifest may name more files, or hold hooks itself."""
    manifest = folder / ".claude-plugin/plugin.json"
    extra = read(manifest).get("hooks")
    paths = [folder / "hooks/hooks.json"]
    paths += [folder / path for path in one_or_many(extra) if isinstance(path, str)]
    if as_object(extra):
        paths.append(manifest)
    return paths


class ClaudeFormat(HookFormat):
    matcher_events = (*TOOL_EVENTS, *_MATCHER_EVENTS.split())
    matcher_syntax = "names"
    handlers = PACK_HANDLERS
    tolerates = ("BOM", "UTF-16", "empty")

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        if source.scope in SCOPES:
            yield from _flaws_beside_hooks(value)
        for entry in entries_in(source, value):
            if "if" in entry.handler and entry.event in AGENT.protocol.events and entry.event not in TOOL_EVENTS:
                yield Flaw("bad-entry", entry.key_path, "`if` only works on tool events", "remove it")

    def effect(self, source: Source, event: str, key_path: KeyPath, culprit: object) -> Effect:
        if not event:
            return "entry" if culprit is None else "file"
        return "file" if event in _GATES else "entry"


class ClaudeLaunch(Launch):
    shell = "sh"
    runs_duplicates = False

    def hook_variables(self, machine: Machine, read: Read) -> dict[str, str]:
        env: dict[str, str] = {}
        for source in AGENT.locations.sources(machine, read):
            if source.scope != "plugin":
                env |= {key: str(value) for key, value in as_object(read(source.path).get("env")).items()}
        return env | super().hook_variables(machine, read)


class ClaudeProtocol(Protocol):
    events = same_names(f"{' '.join(TOOL_EVENTS)} {_MATCHER_EVENTS} {_OTHER_EVENTS}")
    tools = same_names(
        "Bash Read Write Edit MultiEdit NotebookEdit Glob Grep WebFetch WebSearch Agent Task TodoWrite Skill"
    )
    event_keys = Protocol.event_keys | {
        "PreToolUse": f"{_CALL_KEYS} tool_use_id",
        "PostToolUse": f"{_CALL_KEYS} tool_use_id tool_response duration_ms",
        "PostToolUseFailure": f"{_CALL_KEYS} tool_use_id error is_interrupt duration_ms",
        "PermissionRequest": _CALL_KEYS,
        "PermissionDenied": f"{_CALL_KEYS} tool_use_id reason",
        "PostToolBatch": f"{_TURN_KEYS} tool_calls",
        "UserPromptSubmit": f"{_TURN_KEYS} prompt",
        "Interrupt": f"{_TURN_KEYS} source reason via",
        "Stop": _STOP_KEYS,
        "StopFailure": "prompt_id error last_assistant_message",
        "SubagentStart": "prompt_id agent_id agent_type",
        "SubagentStop": f"{_STOP_KEYS} agent_id agent_type agent_transcript_path",
    }
    filler_values = Protocol.filler_values | {
        "tool_response": {"stdout": "", "stderr": "", "interrupted": False},
        "is_interrupt": False,
        "tool_calls": [],
        "session_crons": [],
        "source": "user",
        "via": "terminal",
        "agent_type": "general-purpose",
    }
    replies = Protocol.replies | {
        "PreToolUse": (permission_form("allow", "ask", "deny"), BLOCK_TOOL_FORM),
        "UserPromptSubmit": (BLOCK_FORM,),
        "Stop": (BLOCK_FORM,),
    }

    def heeds(self, event: str, output: Object, form: ReplyForm, reply: Reply) -> bool:
        return names_event(output, event)

    def is_own_call(self, payload: Object) -> bool:
        return "transcript_path" in payload and "timestamp" not in payload and "cursor_version" not in payload


class ClaudeTrust(Trust):
    reloads = True

    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        settings = [source for source in sources if source.scope != "plugin"]
        source, value = _deciding(settings, read, "disableAllHooks")
        if source and value is True:
            yield switched_off(source.path, "disableAllHooks", scopes=(*SCOPES, "plugin", source.scope))
        yield from _managed_blockers([source for source in sources if source.scope == "managed"], read)
        for variable in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
            source, value = _deciding(settings, read, "env", variable)
            if source is None:
                value = machine.env.get(variable)
            if str(value).lower() in ("1", "true", "yes", "on"):
                path = source.path if source else None
                yield Blocker(path, f"{variable} is set", "unset it", key_path=("env", variable))
        if machine.in_project:
            yield from _folder_blockers(machine, read)


def _managed_blockers(managed: list[Source], read: Read) -> Iterator[Blocker]:
    hint = "ask your administrator"
    key = "allowManagedHooksOnly"
    source, value = _deciding(managed, read, key)
    if source and value is True:
        yield Blocker(source.path, f"`{key}` is true", hint, key_path=(key,))
    key = "strictPluginOnlyCustomization"
    source, value = _deciding(managed, read, key)
    if source and (value is True or "hooks" in as_array(value)):
        yield Blocker(source.path, f"`{key}` covers hooks", hint, key_path=(key,), scopes=SCOPES)


def _folder_blockers(machine: Machine, read: Read) -> Iterator[Blocker]:
    if machine.cwd != machine.project:
        problem = "a session that starts in this subfolder does not load the project's shared settings"
        yield not_loaded_here(machine.project / ".claude/settings.json", problem, AGENT.title)
    path = machine.folder("CLAUDE_CONFIG_DIR", machine.home) / ".claude.json"
    projects = read(path).get("projects")
    answers = [dig(projects, str(folder), "hasTrustDialogAccepted") for folder in (machine.cwd, *machine.cwd.parents)]
    if False in answers and True not in answers:
        problem = "this folder is not trusted yet, and an interactive session runs no hook until it is"
        yield Blocker(path, problem, "start Claude Code here and accept its dialog", scopes=(), level="note")


def project_sources(machine: Machine, lender: str = "") -> list[Source]:
    if not machine.in_project:
        return []
    return [
        Source(machine.project / ".claude/settings.json", "project", lender=lender),
        Source(machine.cwd / ".claude/settings.json", "project", lender=lender),
        Source(machine.project / ".claude/settings.local.json", "local", lender=lender),
    ]


def _deciding(sources: list[Source], read: Read, *keys: str) -> tuple[Source | None, object]:
    """The file with the last word on a setting, and its value."""
    for source in reversed(sources):
        if (value := dig(read(source.path), *keys)) is not None:
            return source, value
    return None, None


def _flaws_beside_hooks(settings: Object) -> Iterator[Flaw]:
    for key, item in settings.items():
        if key == "hooks":
            continue
        kind = _SETTING_TYPES.get(key)
        if kind and not has_kind(item, kind):
            yield Flaw("ignored-file", (key,), f"`{key}` is {kind_of(item)}", f"make it {kind_name(kind)}", "file")
        for key_path in _stray_gates((key,), item):
            yield Flaw("ignored-file", key_path, f"`{key_path[-1]}` stands outside `hooks`", "move it there", "file")


def _stray_gates(key_path: KeyPath, value: object) -> Iterator[KeyPath]:
    if key_path[-1] in _GATES and as_array(value):
        yield key_path
    elif len(key_path) < 4:
        for key, item in as_object(value).items():
            yield from _stray_gates((*key_path, key), item)


AGENT = Agent(
    name="claude",
    title="Claude Code",
    locations=ClaudeLocations(),
    format=ClaudeFormat(),
    launch=ClaudeLaunch(),
    protocol=ClaudeProtocol(),
    trust=ClaudeTrust(),
)
