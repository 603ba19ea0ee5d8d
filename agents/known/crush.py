"""Crush."""

from __future__ import annotations

from ...common.values import KeyPath, Object
from ..agent import Agent
from ..format import HookFormat
from ..launch import Launch
from ..locations import Locations, Source
from ..messages import ReplyForm, permission_form, same_words
from ..protocol import Protocol
from ..trust import Trust

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ...common.machine import Machine
    from ..messages import Reply
    from ..terms import Effect, Read, SourceScope


class CrushLocations(Locations):
    programs = ("crush",)
    guarded = (
        "crush.json",
        ".crush.json",
        "crushrc",
        ".crushrc",
        "/etc/crush",
        # A bare name says nothing of the folders that hold the file, or of links to it.
        "~/.config/crush/crush.json",
        "$XDG_CONFIG_HOME/crush/crush.json",
        "$CRUSH_GLOBAL_CONFIG/crush.json",
        "~/.config/crush/crushrc",
        "$XDG_CONFIG_HOME/crush/crushrc",
        "$CRUSH_GLOBAL_CONFIG/crushrc",
        "~/.local/share/crush/crush.json",
        "$XDG_DATA_HOME/crush/crush.json",
        "$CRUSH_GLOBAL_DATA/crush.json",
    )
    primer_files = ("AGENTS.md", "CRUSH.md", "CLAUDE.md")

    def folder(self, machine: Machine) -> Path:
        configs = machine.folder("XDG_CONFIG_HOME", machine.home / ".config")
        return machine.folder("CRUSH_GLOBAL_CONFIG", configs / "crush")

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        def source(path: Path, scope: SourceScope) -> Source:
            return Source(path, scope, "script" if path.name.endswith("rc") else "json")

        sources = [source(self.folder(machine) / name, "user") for name in ("crush.json", "crushrc")]
        for folder in machine.folders_to_cwd:
            names = ("crush.json", ".crush.json", "crushrc", ".crushrc")
            sources += [source(folder / name, "project") for name in names]
        data = machine.folder("XDG_DATA_HOME", machine.home / ".local/share") / "crush"
        return [
            *sources,
            source(machine.folder("CRUSH_GLOBAL_DATA", data) / "crush.json", "state"),
            source(machine.cwd / ".crush/crush.json", "state"),
            source(machine.system / "etc/crush/crush.json", "managed"),
        ]

    def target(self, sources: list[Source], busy: list[Source]) -> Source:
        beside_first = [source for source in sources if source.path.parent == sources[0].path.parent]
        existing = [source for source in beside_first if source.path.exists()]
        scripts = [source for source in existing if source.syntax == "script"]
        return (scripts or existing or sources)[0]


class CrushFormat(HookFormat):
    shape = "flat"
    handlers = {"command": {"command": str, "name": str, "timeout": int}}
    typed = False
    regex_flavour = "re2"
    match_all = ("",)  # `*` is an invalid regex, and Crush would not start
    tolerates = ("empty",)
    broken_file = "start"
    bad_regex = "start"

    def handler(self, fields: Object, pack: str) -> Object:
        return {"name": pack} | super().handler(fields, pack)

    def effect(self, source: Source, event: str, key_path: KeyPath, culprit: object) -> Effect:
        return "start"


class CrushLaunch(Launch):
    project_variable = ""  # CRUSH_PROJECT_DIR is the folder that it started in
    runs_duplicates = False

    def hook_variables(self, machine: Machine, read: Read) -> dict[str, str]:
        return dict.fromkeys(("CRUSH_PROJECT_DIR", "CRUSH_CWD"), str(machine.cwd))


class CrushProtocol(Protocol):
    events = {"PreToolUse": "PreToolUse"}
    tools = {
        "Bash": "bash",
        "Read": "view",
        "Write": "write|download",
        "Edit": "edit|multiedit",
        "MultiEdit": "multiedit",
        "Glob": "glob",
        "Grep": "grep",
        "WebFetch": "fetch",
        "Agent": "agent",
    }
    other_tools = {"lsp_replace_symbol": "Edit", "lsp_rename": "Edit", "ls": "LS"}
    question_tools = ("question",)
    mcp_prefix = "mcp_"
    mcp_separator = "_"
    renamed_keys = {"hook_event_name": "event"}
    common_keys = "hook_event_name session_id cwd"
    replies = Protocol.replies | {
        "PreToolUse": (
            ReplyForm("decision", same_words("allow", "deny")),
            permission_form("allow", "deny"),
        ),
    }
    can_ask = False

    def event_named(self, native: str) -> str | None:
        return "PreToolUse" if native.lower().replace("_", "") == "pretooluse" else None

    def heeds(self, event: str, output: Object, form: ReplyForm, reply: Reply) -> bool:
        """Claude Code's form, even an empty one, hides everything at the top level."""
        return bool(form.within) or "hookSpecificOutput" not in output


AGENT = Agent(
    name="crush",
    title="Crush",
    locations=CrushLocations(),
    format=CrushFormat(),
    launch=CrushLaunch(),
    protocol=CrushProtocol(),
    trust=Trust(),
)
