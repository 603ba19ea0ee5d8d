"""GitHub Copilot CLI."""

from __future__ import annotations

from ...common.folders import is_within
from ...common.values import Object, as_array, as_text
from ..agent import Agent
from ..format import Flaw, HookFormat, entries_in
from ..launch import Launch
from ..locations import Locations, Source
from ..protocol import Protocol, renamed, same_names
from ..trust import Blocker, Trust, switched_off
from .claude import project_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path

    from ...common.machine import Machine
    from ..protocol import Event
    from ..terms import Quirk, Read, SourceScope

_OTHER_SPELLINGS = {"userPromptSubmitted": "UserPromptSubmit", "agentStop": "Stop"}


class CopilotLocations(Locations):
    programs = ("copilot",)
    guarded = (
        *("*/.copilot/hooks", "*/.copilot/settings.json", "*/.github/hooks", "*/.github/copilot/settings*.json"),
        *("$COPILOT_HOME/hooks", "$COPILOT_HOME/settings.json", "/etc/github-copilot"),
    )
    primer_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")

    def folder(self, machine: Machine) -> Path:
        return machine.folder("COPILOT_HOME", machine.home / ".copilot")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        def hooks_in(folder: Path, scope: SourceScope) -> list[Source]:
            found = sorted(path for path in folder.rglob("*.json") if not path.name.startswith("."))
            return [Source(path, scope, skeleton={"version": 1}) for path in (folder / "hookwright.json", *found)]

        sources = [
            *hooks_in(self.folder(machine) / "hooks", "user"),
            Source(self.folder(machine) / "settings.json", "user"),
        ]
        if machine.in_project:
            github = machine.project / ".github"
            sources += [*hooks_in(github / "hooks", "project"), Source(github / "copilot/settings.json", "project")]
            sources += [Source(github / "copilot/settings.local.json", "local"), *project_sources(machine, "claude")]
        return sources + hooks_in(machine.system / "etc/github-copilot/policy.d", "managed")


class CopilotFormat(HookFormat):
    shape = "either"
    handlers = {
        "command": {"command": str, "bash": str, "powershell": str, "exec": str, "cwd": str, "timeoutSec": float},
        "prompt": {"prompt": str, "timeoutSec": float},
        "http": {"url": str, "headers": dict, "timeoutSec": float},
    }
    timeout_key = "timeoutSec"
    matcher_syntax = "names"

    def tolerated(self, source: Source) -> tuple[Quirk, ...]:
        return ("comment",) if source.path.name.startswith("settings") else ()

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        for entry in entries_in(source, value):
            if entry.matcher == "":
                effect = "file" if source.lender else "entry"
                yield Flaw("bad-entry", entry.key_path, "`matcher` is empty", "leave it out", effect)
            elif entry.matcher == "*" and entry.event[:1].islower():
                yield Flaw(
                    "bad-entry", entry.key_path, f"under `{entry.event}`, `*` matches nothing", "leave `matcher` out"
                )


class CopilotProtocol(Protocol):
    # An event's spelling selects the protocol. With a capital it is, for the most part, Claude Code's.
    events = same_names(
        "PreToolUse PostToolUse PostToolUseFailure PermissionRequest UserPromptSubmit Stop SessionStart "
        "SessionEnd Notification SubagentStart SubagentStop PreCompact ErrorOccurred"
    )
    tools = same_names("Bash Read Write Edit")
    other_tools = {"write_bash": "ShellInput"}
    mcp_prefix = ""
    mcp_separator = "-"
    blocking_exits = range(1, 256)

    def event_named(self, native: str) -> str | None:
        return _OTHER_SPELLINGS.get(native) or super().event_named(native[:1].upper() + native[1:])

    def tool_names(self, native_event: str) -> list[str]:
        lower = ["bash", "create", "edit", "view"]
        return lower if native_event[:1].islower() else [*self.tools, *lower]

    def read(self, event: str, payload: Object) -> Event:
        payload = renamed(payload, session_id="sessionId", tool_name="toolName", tool_input="toolInput")
        # It fires PermissionRequest ahead of its own rules, so also for calls that nobody is asked about.
        return super().read("PermissionCheck" if event == "PermissionRequest" else event, payload)

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        return env.get("COPILOT_CLI") == "1" and "timestamp" in payload


class CopilotTrust(Trust):
    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        for source in sources:
            if source.path.name.startswith("settings") and read(source.path).get("disableAllHooks") is True:
                yield switched_off(source.path, "disableAllHooks")
        path = AGENT.locations.folder(machine) / "config.json"
        folders = map(as_text, as_array(read(path).get("trustedFolders")))
        is_trusted = any(folder and is_within(str(machine.cwd), folder) for folder in folders)
        if not is_trusted and not machine.env.get("COPILOT_ALLOW_ALL"):
            yield Blocker(
                path,
                "Copilot does not trust this folder",
                "start Copilot here and trust it",
                scopes=("project", "local"),
                only=lambda source, _: not source.lender,
                level="warning",
            )


AGENT = Agent(
    name="copilot",
    title="Copilot CLI",
    locations=CopilotLocations(),
    format=CopilotFormat(),
    launch=Launch(),
    protocol=CopilotProtocol(),
    trust=CopilotTrust(),
)
