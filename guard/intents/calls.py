"""What a tool call would do to files and hosts, whichever tool it uses to do it."""

from __future__ import annotations

import os

from ... import shell
from ...agents import tools as keys
from ...common.folders import expand_home
from ...common.values import Object, as_array, as_object, as_text, is_array, is_object
from ...shell import resolve
from ...shell.programs import language
from . import patches
from .model import Intent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...agents.agent import Agent
    from ..workspace import Workspace

_FILE_TOOLS = {
    **dict.fromkeys(("Read", "Grep", "NotebookRead"), "read"),
    **dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), "write"),
    "Delete": "delete",
}
# Their input may have a `path` or a `command`, but they neither open the one nor run the other.
_INERT_TOOLS = ("Glob", "LS", "Skill", "SlashCommand", "Agent", "Task")


class BadInput(Exception):
    """The tool call is not of the shape that its tool takes."""


class ParsedCall:
    """One tool call, taken apart."""

    def __init__(
        self, tool: str, kind: str, given: object, workspace: Workspace, mcp: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.tool, self.workspace = tool, workspace
        self.mcp = mcp  # each server and tool that its name can stand for
        self.commands: list[shell.Command] = []
        self.intents: list[Intent] = []
        self.guesses: list[Intent] = []  # what a tool that we do not know would do, if its values are files
        self.readable = True
        self.forks_forever = False
        fields = as_object(given)
        if kind == "Bash" or (kind == "Monitor" and "command" in fields):
            self.read_shell(_text(fields.get("command")), self._start_folder(fields))
        elif patches.is_patch(kind, given):
            self.intents += patches.patch_intents(_text(patches.text_in(given)), workspace.cwd)
        elif kind in _FILE_TOOLS:
            self._read_file_tool(kind, given)
        elif kind == "ShellInput":
            self._read_possible_commands(fields, (*keys.COMMANDS, *keys.TYPED))
        elif kind not in _INERT_TOOLS:
            self._read_unknown_tool(given)
        if kind == "WebFetch" or "url" in fields:
            from .programs import fetches

            self.intents += fetches([as_text(fields.get("url")), *as_text(fields.get("prompt")).split()[:200]], True)

    @classmethod
    def of(cls, agent: Agent, tool: str, given: object, workspace: Workspace) -> ParsedCall:
        return cls(tool, agent.protocol.tool_kind(tool), given, workspace, agent.protocol.mcp_readings(tool))

    def _read_file_tool(self, kind: str, given: object) -> None:
        if not is_object(given):
            raise BadInput("its input is not an object")
        for key in keys.PATHS:
            value = given.get(key)
            if value is not None:
                paths = value if is_array(value) else [value]
                self.intents += [self._intent(_FILE_TOOLS[kind], _text(path)) for path in paths]
        if kind == "Grep":
            self._read_globs(given)

    def _read_globs(self, fields: Object) -> None:
        """A search prints lines of the files that its glob selects."""
        folders = [intent.path for intent in self.intents if os.path.isdir(intent.path)] or [self.workspace.cwd]
        for key in keys.GLOBS:
            given = map(as_text, as_array(fields.get(key)) or [fields.get(key)])
            for glob in (glob for text in given for glob in _alternatives(text)):
                tail = glob.rpartition("**/")[2]
                self.intents += [Intent("read", resolve(tail, folder), glob=True) for folder in folders]

    def _read_unknown_tool(self, given: object) -> None:
        from .unknown_tools import command_keys, likely_accesses, objects_in, possible_uses, unpacked

        fields = as_object(unpacked(given))
        name = self.mcp[0][1] if self.mcp else self.tool  # a server's name is no verb
        accesses = likely_accesses(name, fields)
        for part in objects_in(fields):
            self._read_possible_commands(part, command_keys(part))
            self._read_named_files(part, name)
            # Where a command starts says nothing of what it does there.
            skipped = keys.FOLDERS if self.commands else ()
            others = {key: value for key, value in part.items() if key not in skipped}
            self.guesses += [self._intent(access, path) for access, path in possible_uses(accesses, others)]

    def _read_possible_commands(self, fields: Object, names: Sequence[str]) -> None:
        """These may be in another language, or no commands at all, so what cannot be parsed is no fault."""
        from .unknown_tools import texts_in

        folder, arguments = self._start_folder(fields), texts_in(as_array(fields.get("args")))
        for name in names:
            words = texts_in(fields.get(name))
            if len(words) == 1 or name == "commands":
                for line in words:
                    self.read_shell(line, folder)
            if words and len(words + arguments) > 1:
                self.read_shell(words + arguments, folder)
        self.readable = True

    def _read_named_files(self, fields: Object, name: str) -> None:
        """Those of a tool whose name says that it works on files."""
        from .unknown_tools import file_access, is_local, names_a_file, paths_in, takes_folders

        access = file_access(self.tool)
        if not access:
            return
        for key, path in paths_in(fields):
            intent = self._intent("write" if key == "destination" else access, path)
            intent.recursive = access == "delete" and takes_folders(name)
            if (key in keys.PATHS or names_a_file(key)) and is_local(intent.path):
                self.intents.append(intent)

    def _start_folder(self, fields: Object) -> str:
        folders = (as_text(fields.get(key)).replace("\0", "") for key in keys.FOLDERS)
        return self._resolve(next(filter(None, folders), "."))

    def _intent(self, access: str, path: str) -> Intent:
        return Intent(access, self._resolve(path), spelling=path)

    def _resolve(self, path: str) -> str:
        return resolve(expand_home(path, self.workspace.home), self.workspace.cwd)

    def read_shell(self, text: str | list[str], cwd: str, depth: int = 0) -> None:
        from .programs import intents_of

        script = shell.read(text, self.workspace.variables, cwd, zsh=True)
        self.readable &= script.complete
        self.forks_forever |= script.recursive
        self.commands += script.commands
        for command in script.commands:
            intents = list(intents_of(command, self.workspace.home))
            if command.code and language(command) not in ("", "sh") and depth < 3:
                from . import inline_code

                intents += inline_code.intents_in(command.code.text, command.cwd, self.workspace.home)
                for inner in inline_code.commands_in(command.code.text):
                    readable = self.readable  # a string that merely looks like a command proves nothing
                    self.read_shell(inner, command.cwd, depth + 1)
                    self.readable = readable
            # Another machine's files are not ours to protect, but a whole tree is worth a question anywhere.
            remote = command.parent is not None and command.parent.remote
            trees = [
                Intent("delete", shell.UNKNOWN + i.path, True) for i in intents if i.access == "delete" and i.recursive
            ]
            self.intents += trees if remote else intents


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise BadInput("its command or path is not text")
    return value.replace("\0", "")


def _alternatives(glob: str) -> list[str]:
    """Of a glob such as `*.{pem,key}`. One that starts with `!` selects nothing."""
    if not glob or glob.startswith("!"):
        return []
    before, _, rest = glob.replace("\0", "").partition("{")
    choices, _, after = rest.partition("}")
    return [before + choice + after for choice in choices.split(",")[:32]]


def recordable(kind: str, given: object) -> object:
    """A patch without its content, which is left out of the journal like that of any file."""
    if patches.is_patch(kind, given):
        text = patches.text_in(given)
        return {"command": "\n".join(patches.headers(text))} if isinstance(text, str) else None
    return None if kind in _FILE_TOOLS and not is_object(given) else given
