"""GitHub Copilot CLI."""

from __future__ import annotations

from ...common.folders import is_within
from ...common.values import Object, as_array, as_text
from ..agent import Agent
from ..protocol import renamed, same_names
from ..settings import Blocker, Flaw, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path

    from ...common.machine import Machine
    from ..protocol import Event
    from ..settings import Read

_OTHER_SPELLINGS = {"userPromptSubmitted": "UserPromptSubmit", "agentStop": "Stop"}


class Copilot(Agent):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    guarded = (
        *("*/.copilot/hooks", "*/.copilot/settings.json", "*/.github/hooks", "*/.github/copilot/settings*.json"),
        *("$COPILOT_HOME/hooks", "$COPILOT_HOME/settings.json", "/etc/github-copilot"),
    )
    primer_files = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")

    # An event's spelling selects the protocol. With a capital it is, for the most part, Claude Code's.
    events = same_names(
        "PreToolUse PostToolUse PostToolUseFailure PermissionRequest UserPromptSubmit Stop SessionStart "
        "SessionEnd Notification SubagentStart SubagentStop PreCompact ErrorOccurred"
    )
    tools = same_names("Bash Read Write Edit")
    other_tools = {"write_bash": "ShellInput"}
    mcp_prefix = ""
    mcp_separator = "-"
    shape = "either"
    handlers = {
        "command": {"command": str, "bash": str, "powershell": str, "exec": str, "cwd": str, "timeoutSec": float},
        "prompt": {"prompt": str, "timeoutSec": float},
        "http": {"url": str, "headers": dict, "timeoutSec": float},
    }
    timeout_key = "timeoutSec"
    matcher_syntax = "names"
    fails_closed = True
    blocks_on_exit_1 = True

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

    def folder(self, machine: Machine) -> Path:
        return machine.folder("COPILOT_HOME", machine.home / ".copilot")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        from .claude import project_sources

        def hooks_in(folder: Path, scope: str) -> list[Source]:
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

    def tolerated(self, source: Source) -> tuple[str, ...]:
        return ("comment",) if source.path.name.startswith("settings") else ()

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        from ..layout import entries

        for entry in entries(source, value):
            if entry.matcher == "":
                effect = "file" if source.lender else "entry"
                yield Flaw("bad-entry", entry.key_path, "`matcher` is empty", "leave it out", effect)
            elif entry.matcher == "*" and entry.event[:1].islower():
                yield Flaw(
                    "bad-entry", entry.key_path, f"under `{entry.event}`, `*` matches nothing", "leave `matcher` out"
                )

    def switches(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        for source in sources:
            if source.path.name.startswith("settings") and read(source.path).get("disableAllHooks") is True:
                yield Blocker(source.path, ("disableAllHooks",), "`disableAllHooks` is true", "remove it")
        path = self.folder(machine) / "config.json"
        trusted = filter(None, map(as_text, as_array(read(path).get("trustedFolders"))))
        if not any(is_within(str(machine.cwd), folder) for folder in trusted) and not machine.env.get(
            "COPILOT_ALLOW_ALL"
        ):
            problem, hint = "Copilot does not trust this folder", "start Copilot here and trust it"
            yield Blocker(path, (), problem, hint, ("project", "local"), lambda source, _: not source.lender, "warning")


AGENT = Copilot()
