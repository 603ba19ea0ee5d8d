"""Crush."""

from __future__ import annotations

from ..common.values import Object, Trail
from .agent import Agent
from .settings import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from ..common.machine import Machine
    from .settings import Effect, Read


class Crush(Agent):
    name = "crush"
    title = "Crush"
    programs = ("crush",)
    guarded = ("crush.json", ".crush.json", "crushrc", ".crushrc")
    primer_files = ("AGENTS.md", "CRUSH.md", "CLAUDE.md")
    project_variable = "CRUSH_PROJECT_DIR"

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
    can_ask = False
    shape = "flat"
    handlers = {"command": {"command": str, "name": str, "timeout": int}}
    typed = False
    regex_flavour = "re2"
    match_all = ("",)  # `*` is an invalid regex, and Crush would not start
    mcp_separator = "_"
    tolerates = ("empty",)
    broken_file = "start"
    bad_regex = "start"
    runs_duplicates = False

    def event_named(self, native: str) -> str | None:
        return "PreToolUse" if native.lower().replace("_", "") == "pretooluse" else None

    def decision(self, verdict: str, reason: str) -> Object:
        return {"decision": verdict, "reason": reason}

    def folder(self, machine: Machine) -> Path:
        return machine.folder(
            "CRUSH_GLOBAL_CONFIG", machine.folder("XDG_CONFIG_HOME", machine.home / ".config") / "crush"
        )

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        def source(path: Path, scope: str) -> Source:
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
        existing = [s for s in sources if s.path.parent == sources[0].path.parent and s.path.exists()]
        return next((source for source in existing if source.syntax == "script"), (existing or sources)[0])

    def handler(self, fields: Object, pack: str) -> Object:
        return {"name": pack} | super().handler(fields, pack)

    def effect(self, source: Source, event: str, trail: Trail, culprit: object) -> Effect:
        return "start"


AGENT = Crush()
