"""Cursor, from its documentation alone."""

from __future__ import annotations

from ..common.values import Object, as_text, dig
from .agent import Agent
from .dialect import renamed, same_names
from .settings import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path

    from ..common.machine import Machine
    from .dialect import Call
    from .settings import Read

_LIKE_CLAUDE = (
    "PreToolUse PostToolUse PostToolUseFailure Stop SubagentStart SubagentStop SessionStart SessionEnd PreCompact"
)


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    guarded = ("*/.cursor/hooks.json", "/etc/cursor")
    project_variable = "CURSOR_PROJECT_DIR"

    events = {
        **{event: event[0].lower() + event[1:] for event in _LIKE_CLAUDE.split()},
        "UserPromptSubmit": "beforeSubmitPrompt",
        **same_names(
            "beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile "
            "afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen"
        ),
    }
    tools = {"Bash": "Shell", "Write": "Write", "Edit": "Write", "MultiEdit": "Write", "Agent": "Task"}
    tools |= same_names("Read Grep Delete")
    can_ask = False
    shape = "flat"
    handlers = {"command": {"command": str, "prompt": str, "timeout": float, "failClosed": bool}}
    typed = False
    pastes_input = True
    opt_in = "how it treats a hook that prints nothing is unconfirmed"
    next_step = ""  # it reloads on save

    def read(self, event: str, payload: Object) -> Call:
        call = super().read(event, renamed(payload, session_id="conversation_id"))
        call.cwd = call.cwd or as_text(dig(payload, "workspace_roots", 0))
        return call

    def is_borrowed_call(self, payload: Object, env: Mapping[str, str]) -> bool:
        return "cursor_version" in payload

    def decision(self, verdict: str, reason: str) -> Object:
        return {"permission": verdict, "user_message": reason, "agent_message": reason}

    def folder(self, machine: Machine) -> Path:
        return machine.home / ".cursor"

    def hook_folder(self, source: Source, machine: Machine) -> Path | None:
        return self.folder(machine) if source.scope == "user" else machine.project

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        from .claude import project_sources

        folders = [
            (self.folder(machine), "user"),
            *((root / ".cursor", "project") for root in machine.folders_to_cwd[:1]),
        ]
        return [
            *(Source(folder / "hooks.json", scope, skeleton={"version": 1}) for folder, scope in folders),
            Source(machine.system / "etc/cursor/hooks.json", "managed"),
            Source(machine.home / ".claude/settings.json", "user", lender="claude"),
            *project_sources(machine, "claude"),
        ]


AGENT = Cursor()
