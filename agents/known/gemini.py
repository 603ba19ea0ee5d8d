"""Gemini CLI."""

from __future__ import annotations

from ...common.folders import is_within
from ...common.values import Object, as_array, dig
from ..protocol import renamed, same_names
from ..settings import Blocker, Source
from .start_folder import StartFolderAgent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine
    from ..protocol import Event
    from ..settings import RawEntry, Read


class Gemini(StartFolderAgent):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    guarded = (
        *("*/.gemini/settings.json", "$GEMINI_CLI_HOME/.gemini/settings.json"),
        *("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
        *("$GEMINI_CLI_SYSTEM_SETTINGS_PATH", "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
    )
    project_file = ".gemini/settings.json"
    primer_files = ("GEMINI.md",)
    primer_default = "GEMINI.md"
    project_variable = "GEMINI_PROJECT_DIR"

    events = {
        "PreToolUse": "BeforeTool",
        "PostToolUse": "AfterTool",
        "UserPromptSubmit": "BeforeAgent",
        "Stop": "AfterAgent",
        "PreCompact": "PreCompress",
        **same_names("SessionStart SessionEnd Notification BeforeModel AfterModel BeforeToolSelection"),
    }
    tools = {
        "Bash": "run_shell_command",
        "Read": "read_file",
        "Write": "write_file",
        "Edit": "replace",
        "MultiEdit": "replace",
        "Glob": "glob",
        "Grep": "grep_search",
        "WebFetch": "web_fetch",
    }
    other_tools = {"list_directory": "LS", "read_many_files": "Grep"}
    mcp_prefix = "mcp_"
    mcp_separator = "_"
    can_ask = False  # its `ask` is undocumented, and ends a headless run
    handlers = {"command": {"command": str, "name": str, "description": str, "timeout": float}}
    ticks_per_second = 1000
    extra_keys = ("enabled", "disabled", "notifications")
    tolerates = ("comment",)
    broken_file = "start"
    expands_settings = True
    pasted_variables = ("GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_CWD", "GEMINI_PLANS_DIR")
    fails_closed = True
    runs_duplicates = False

    @property
    def project_expression(self) -> str:
        return '"${GEMINI_PROJECT_DIR}"'  # without braces, Gemini pastes the path in with quotes of its own

    def read(self, event: str, payload: Object) -> Event:
        return super().read(event, renamed(payload, last_assistant_message="prompt_response"))

    def decision(self, verdict: str, reason: str) -> Object:
        return {"decision": verdict, "reason": reason}

    def folder(self, machine: Machine) -> Path:
        return machine.folder("GEMINI_CLI_HOME", machine.home) / ".gemini"

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        return [
            Source(self.folder(machine) / "settings.json", "user"),
            *self.project_sources(machine),
            Source(machine.system / "etc/gemini-cli/settings.json", "managed"),
        ]

    def switches(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        yield from self.subfolder_switches(machine, sources)
        sources = [source for source in sources if self.is_loaded(source, machine)]
        everywhere = ("user", "project", "managed")
        setters = [s for s in sources if dig(read(s.path), "hooksConfig", "enabled") is not None]
        if setters and dig(read(setters[-1].path), "hooksConfig", "enabled") is False:
            key_path = ("hooksConfig", "enabled")
            yield Blocker(setters[-1].path, key_path, "`hooksConfig.enabled` is false", "remove it", everywhere)
        for source in sources:
            for name in as_array(dig(read(source.path), "hooksConfig", "disabled")):

                def named(_: Source, entry: RawEntry, name: object = name) -> bool:
                    return name == (entry.handler.get("name") or entry.command)

                key_path, problem = ("hooksConfig", "disabled"), f"`hooksConfig.disabled` lists `{name}`"
                yield Blocker(source.path, key_path, problem, "take it off the list", everywhere, named, "warning")
        path = self.folder(machine) / "trustedFolders.json"
        rules = sorted((folder for folder in read(path) if is_within(str(machine.cwd), folder)), key=len)
        if rules and read(path)[rules[-1]] == "DO_NOT_TRUST":
            yield Blocker(path, (rules[-1],), "this folder is marked as not trusted", "trust it with /permissions")


AGENT = Gemini()
