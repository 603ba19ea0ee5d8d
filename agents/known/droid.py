"""Factory Droid."""

from __future__ import annotations

from ...common.values import Object, as_array, dig
from ..agent import Agent
from ..format import Flaw, HookFormat
from ..launch import Launch
from ..locations import Locations, Source
from ..messages import BLOCK_FORM, permission_form
from ..protocol import Protocol, same_names
from ..trust import Blocker, Trust, switched_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from ...common.machine import Machine
    from ..format import RawEntry
    from ..terms import Read, SourceScope


class DroidLocations(Locations):
    programs = ("droid",)
    guarded = (
        "*/.factory/hooks.json",
        "*/.factory/settings*.json",
        "$FACTORY_HOME_OVERRIDE/.factory/hooks.json",
        "$FACTORY_HOME_OVERRIDE/.factory/settings*.json",
        "/etc/factory",
        "/Library/Application Support/Factory",
    )
    primer_files = ("AGENTS.md", "CLAUDE.md")

    def folder(self, machine: Machine) -> Path:
        return machine.folder("FACTORY_HOME_OVERRIDE", machine.home) / ".factory"

    def sources(self, machine: Machine, read: Read) -> list[Source]:
        def both(folder: Path, scope: SourceScope) -> list[Source]:
            return [Source(folder / "hooks.json", scope, root=()), Source(folder / "settings.json", scope)]

        sources = both(self.folder(machine), "user")
        if machine.in_project:
            sources += both(machine.project / ".factory", "project")
        return sources

    def target(self, sources: list[Source], busy: list[Source]) -> Source:
        # An event in hooks.json hides the same event in settings.json, so join the file that supplies it now.
        return (busy or sources)[0]


class DroidFormat(HookFormat):
    extra_keys = ("hooksDisabled", "showHookOutput", "hooks", "$schema")
    tolerates = ("comment",)

    def flaws(self, source: Source, value: Object) -> Iterator[Flaw]:
        if not source.root and "hooks" in value:
            yield Flaw("bad-entry", ("hooks",), "the events are wrapped in `hooks`", "move its events to the top level")


class DroidLaunch(Launch):
    project_variable = "FACTORY_PROJECT_DIR"
    shell = "sh"


class DroidProtocol(Protocol):
    events = same_names(
        "PreToolUse PostToolUse UserPromptSubmit Stop SubagentStop Notification PreCompact SessionStart SessionEnd"
    )
    tools = {
        "Bash": "Execute",
        "Write": "Create",
        "WebFetch": "FetchUrl",
        "Agent": "Task",
        **same_names("Read Edit MultiEdit ApplyPatch Glob Grep"),
    }
    mcp_prefix = ""
    mcp_separator = "___"
    renamed_inputs = {
        "Edit": {"old_string": "old_str", "new_string": "new_str"},
        "Grep": {"glob": "glob_pattern"},
    }
    common_keys = f"{Protocol.common_keys} permission_mode"
    filler_values = Protocol.filler_values | {"permission_mode": "off"}
    replies = Protocol.replies | {"PreToolUse": (permission_form("allow", "deny"),), "Stop": (BLOCK_FORM,)}
    can_ask = False  # it runs the tool


class DroidTrust(Trust):
    def blockers(self, machine: Machine, sources: list[Source], read: Read) -> Iterator[Blocker]:
        for source in sources:
            for key_path in dict.fromkeys([("hooksDisabled",), (*source.root, "hooksDisabled")]):
                if dig(read(source.path), *key_path) is True:
                    yield switched_off(source.path, *key_path)
            if not source.root:  # hooks.json
                for event in AGENT.protocol.events:
                    if as_array(read(source.path).get(event)):
                        yield _hiding(source.path, event)


def _hiding(hooks_file: Path, event: str) -> Blocker:
    def is_hidden(source: Source, entry: RawEntry) -> bool:
        return source.path == hooks_file.with_name("settings.json") and entry.event == event

    problem = f"`{event}` in hooks.json hides `{event}` in settings.json"
    return Blocker(hooks_file, problem, "keep that event in one of the two", key_path=(event,), only=is_hidden)


AGENT = Agent(
    name="droid",
    title="Droid",
    locations=DroidLocations(),
    format=DroidFormat(),
    launch=DroidLaunch(),
    protocol=DroidProtocol(),
    trust=DroidTrust(),
)
