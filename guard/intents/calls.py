"""What a tool call would do to files and hosts, whichever tool it uses to do it.

Modules that only some kinds of call need are imported where they are used, since the hook pays for each on every call.
"""

from __future__ import annotations

import os

from ... import shell
from ...agents import tools
from ...common.folders import expand_home
from ...common.values import Object, as_array, as_object, as_text, is_object, one_or_many
from ...shell import resolve
from ...shell.programs import language
from .model import Intent
from .programs import fetches, intents_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...agents.agent import Agent
    from ..workspace import Workspace
    from .model import Access

MAX_CODE_DEPTH = 3  # of code that runs a command that runs code
MAX_PROMPT_WORDS = 200
MAX_ALTERNATIVES = 32


class BadInput(Exception):
    """The tool call is not of the shape that its tool takes."""


class ParsedCall:
    """One tool call, taken apart."""

    def __init__(
        self, tool: str, kind: str, given: object, workspace: Workspace, mcp: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.tool = tool
        self.workspace = workspace
        self.mcp = mcp  # each server and tool that its name can stand for
        self.commands: list[shell.Command] = []
        self.intents: list[Intent] = []
        self.guesses: list[Intent] = []  # what a tool that we do not know would do, if its values are files
        self.readable = True
        self.forks_forever = False
        self._read(kind, given)

    @classmethod
    def of(cls, agent: Agent, tool: str, given: object, workspace: Workspace) -> ParsedCall:
        return cls(tool, agent.protocol.tool_kind(tool), given, workspace, agent.protocol.mcp_readings(tool))

    def _read(self, kind: str, given: object) -> None:
        fields = as_object(given)
        if kind == tools.SHELL or (kind == tools.MONITOR and tools.COMMAND in fields):
            self.readable = self._read_shell(_text(fields.get(tools.COMMAND)), self._start_folder(fields))
        elif _is_patch(kind, given):
            from . import patches

            self.intents += patches.intents_in(_text(patches.text_in(given)), self.workspace.cwd)
        elif kind in tools.FILE_TOOLS:
            self._read_file_tool(kind, given)
        elif kind == tools.SHELL_INPUT:
            self._read_possible_commands(fields, (*tools.COMMANDS, *tools.TYPED))
        elif kind not in tools.INERT_TOOLS:
            self._read_unknown_tool(given)
        if kind == tools.FETCH or tools.URL in fields:
            prompt = as_text(fields.get(tools.FETCH_PROMPT)).split()[:MAX_PROMPT_WORDS]
            self.intents += fetches([as_text(fields.get(tools.URL)), *prompt])

    def _read_shell(self, text: str | list[str], cwd: str, depth: int = 0) -> bool:
        """Returns whether all of it could be parsed."""
        script = shell.read(text, self.workspace.variables, cwd, zsh=True)
        self.forks_forever |= script.recursive
        self.commands += script.commands
        for command in script.commands:
            intents = list(intents_of(command, self.workspace.home))
            if command.code and language(command) not in ("", "sh") and depth < MAX_CODE_DEPTH:
                from . import inline_code

                intents += inline_code.intents_in(command.code.text, command.cwd, self.workspace.home)
                # A string may merely look like a command, so it is no fault if it cannot be parsed.
                for inner in inline_code.commands_in(command.code.text):
                    self._read_shell(inner, command.cwd, depth + 1)
            if command.parent and command.parent.remote:
                intents = _on_another_machine(intents)
            self.intents += intents
        return script.complete

    def _read_file_tool(self, kind: str, given: object) -> None:
        if not is_object(given):
            raise BadInput("its input is not an object")
        for key in tools.PATHS:
            if given.get(key) is not None:
                self.intents += [self._intent(tools.FILE_TOOLS[kind], _text(path)) for path in one_or_many(given[key])]
        if kind == tools.SEARCH:
            self._read_globs(given)

    def _read_globs(self, fields: Object) -> None:
        """A search prints lines of the files that its glob selects."""
        paths = [intent.path for intent in self.intents if os.path.isabs(intent.path)]
        folders = [path for path in paths if os.path.isdir(path)] or [self.workspace.cwd]
        for key in tools.GLOBS:
            for text in one_or_many(fields.get(key)):
                for glob in _alternatives(as_text(text)):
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
            skipped = tools.FOLDERS if self.commands else ()
            others = {key: value for key, value in part.items() if key not in skipped}
            self.guesses += [self._intent(access, path) for access, path in possible_uses(accesses, others)]

    def _read_possible_commands(self, fields: Object, keys: Sequence[str]) -> None:
        """These may be in another language, or no commands at all, so what cannot be parsed is no fault."""
        from .unknown_tools import lists_commands, texts_in

        folder = self._start_folder(fields)
        arguments = texts_in(as_array(fields.get(tools.ARGUMENTS)))
        for key in keys:
            texts = texts_in(fields.get(key))
            if len(texts) == 1 or lists_commands(key):
                for line in texts:
                    self._read_shell(line, folder)
            if texts and len(texts + arguments) > 1:
                self._read_shell(texts + arguments, folder)

    def _read_named_files(self, fields: Object, name: str) -> None:
        """Those of a tool whose name says that it works on files."""
        from .unknown_tools import file_access, is_local, names_a_file, paths_in, takes_folders

        access = file_access(self.tool)
        if not access:
            return
        for key, path in paths_in(fields):
            intent = self._intent("write" if key == tools.DESTINATION else access, path)
            intent.recursive = access == "delete" and takes_folders(name)
            if (key in tools.PATHS or names_a_file(key)) and is_local(intent.path):
                self.intents.append(intent)

    def _start_folder(self, fields: Object) -> str:
        for key in tools.FOLDERS:
            if folder := as_text(fields.get(key)).replace("\0", ""):
                return self._resolve(folder)
        return self._resolve(".")

    def _intent(self, access: Access, path: str) -> Intent:
        return Intent(access, self._resolve(path), spelling=path)

    def _resolve(self, path: str) -> str:
        return resolve(expand_home(path, self.workspace.home), self.workspace.cwd)


def recordable(kind: str, given: object) -> object:
    """A patch without its content, which is left out of the journal like that of any file."""
    if _is_patch(kind, given):
        from . import patches

        text = patches.text_in(given)
        return {tools.COMMAND: "\n".join(patches.headers(text))} if isinstance(text, str) else None
    if kind in tools.FILE_TOOLS and not is_object(given):
        return None
    return given


def _is_patch(kind: str, given: object) -> bool:
    if kind not in tools.PATCH_STAND_INS:
        return kind in tools.PATCH_TOOLS
    from . import patches

    return patches.looks_like_one(patches.text_in(given))


def _on_another_machine(intents: list[Intent]) -> list[Intent]:
    """Its files are not ours to protect, but deleting a whole tree is worth a question anywhere."""
    trees = [intent.path for intent in intents if intent.access == "delete" and intent.recursive]
    return [Intent("delete", shell.UNKNOWN + path, recursive=True) for path in trees]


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
    return [before + choice + after for choice in choices.split(",")[:MAX_ALTERNATIVES]]
