"""Gemini CLI."""

from __future__ import annotations

from ...common.folders import is_within
from ...common.values import as_array, dig
from ..agent import Agent
from ..format import HookFormat
from ..locations import Source
from ..messages import BLOCK_FORM, ReplyForm, same_words
from ..protocol import Protocol, same_names
from ..trust import Blocker, Trust
from .start_folder import StartFolderLaunch, StartFolderLocations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine
    from ..terms import Read

_EVERYWHERE = ("user", "project", "managed")


class GeminiLocations(StartFolderLocations):
    programs = ("gemini",)
    guarded = (
        "*/.gemini/settings.json",
        "$GEMINI_CLI_HOME/.gemini/settings.json",
        "/etc/gemini-cli",
        "/Library/Application Support/GeminiCli",
        "$GEMINI_CLI_SYSTEM_SETTINGS_PATH",
        "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
    )
    project_file = ".gemini/settings.json"
    primer_files = ("GEMINI.md",)
    primer_default = "GEMINI.md"

    def folder(self, machine: Machine) -> Path:
        return machine.folder("GEMINI_CLI_HOME", machine.home) / ".gemini"

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        return [
            Source(self.folder(machine) / "settings.json", "user"),
            *self.project_sources(machine, AGENT.launch.project_variable),
            Source(machine.system / "etc/gemini-cli/settings.json", "managed"),
        ]


class GeminiFormat(HookFormat):
    handlers = {"command": {"command": str, "name": str, "description": str, "timeout": float}}
    ticks_per_second = 1000
    extra_keys = ("enabled", "disabled", "notifications")
    tolerates = ("comment",)
    broken_file = "start"


class GeminiLaunch(StartFolderLaunch):
    project_variable = "GEMINI_PROJECT_DIR"
    expands_settings = True
    pasted_variables = ("GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_CWD", "GEMINI_PLANS_DIR")
    runs_duplicates = False

    @property
    def project_expression(self) -> str:
        return '"${GEMINI_PROJECT_DIR}"'  # without braces, Gemini pastes the path in with quotes of its own


class GeminiProtocol(Protocol):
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
    renamed_keys = {"last_assistant_message": "prompt_response"}
    renamed_inputs = {"Grep": {"path": "dir_path", "glob": "include_pattern"}}
    common_keys = f"{Protocol.common_keys} timestamp"
    event_keys = Protocol.event_keys | {"Stop": "prompt last_assistant_message stop_hook_active"}
    filler_values = Protocol.filler_values | {"tool_response": {"llmContent": "", "returnDisplay": ""}}
    replies = Protocol.replies | {
        "PreToolUse": (
            ReplyForm("decision", {"deny": "deny", "block": "deny"}),
            ReplyForm("decision", same_words("ask"), reason_keys=("systemMessage",)),
        ),
        "UserPromptSubmit": (BLOCK_FORM,),
        "Stop": (BLOCK_FORM,),
    }
    can_ask = False  # its `ask` is undocumented, and ends a headless run
    blocking_exits = range(2, 256)


class GeminiTrust(Trust):
    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        yield from _LOCATIONS.subfolder_blockers(machine, sources, AGENT.title)
        paths = [source.path for source in sources if _LOCATIONS.is_loaded(source, machine)]
        yield from _enabled_blockers(paths, read)
        for path in paths:
            for name in as_array(dig(read(path), "hooksConfig", "disabled")):
                yield _disabled_by_name(path, name)
        yield from _folder_blockers(machine, read)


def _enabled_blockers(paths: list[Path], read: Read) -> Iterator[Blocker]:
    """The last file that sets `hooksConfig.enabled` decides."""
    key_path = ("hooksConfig", "enabled")
    setters = [path for path in paths if dig(read(path), *key_path) is not None]
    if setters and dig(read(setters[-1]), *key_path) is False:
        problem = "`hooksConfig.enabled` is false"
        yield Blocker(setters[-1], problem, "remove it", key_path=key_path, scopes=_EVERYWHERE)


def _folder_blockers(machine: Machine, read: Read) -> Iterator[Blocker]:
    """The rule for the nearest folder decides."""
    path = _LOCATIONS.folder(machine) / "trustedFolders.json"
    folders = sorted((folder for folder in read(path) if is_within(str(machine.cwd), folder)), key=len)
    if folders and read(path)[folders[-1]] == "DO_NOT_TRUST":
        problem = "this folder is marked as not trusted"
        yield Blocker(path, problem, "trust it with /permissions", key_path=(folders[-1],))


def _disabled_by_name(path: Path, name: object) -> Blocker:
    return Blocker(
        path,
        f"`hooksConfig.disabled` lists `{name}`",
        "take it off the list",
        key_path=("hooksConfig", "disabled"),
        scopes=_EVERYWHERE,
        only=lambda _, entry: name == (entry.handler.get("name") or entry.command),
        level="warning",
    )


_LOCATIONS = GeminiLocations()
AGENT = Agent(
    name="gemini",
    title="Gemini CLI",
    locations=_LOCATIONS,
    format=GeminiFormat(),
    launch=GeminiLaunch(),
    protocol=GeminiProtocol(),
    trust=GeminiTrust(),
)
