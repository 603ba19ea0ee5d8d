"""What a tool call would do to files and hosts, whichever tool it uses to do it."""

from __future__ import annotations

from ..common import shell
from ..common.folders import expand_home
from ..common.shell import resolve
from ..common.shell.programs import language
from ..common.values import as_array, as_object, as_text, is_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .scene import Scene

_FILE_TOOLS = {
    **dict.fromkeys(("Read", "Grep", "NotebookRead"), "read"),
    **dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), "write"),
    "Delete": "delete",
}
_PATH_KEYS = ("file_path", "path", "notebook_path", "absolute_path", "target_file", "source", "destination")
_PATCH_TOOLS = ("apply_patch", "ApplyPatch")
_PATCH_HEADERS = {"Add File": "write", "Update File": "write", "Delete File": "delete", "Move to": "write"}
# Tools that we do not know, from MCP servers above all, are taken at their name's word.
_VERBS = {"delete": "delete", "remove": "delete", "write": "write", "edit": "write", "move": "write", "read": "read"}


class BadInput(Exception):
    """The tool call is not of the shape that its tool takes."""


class Intent:
    def __init__(self, access: str, path: str, recursive: bool = False, glob: bool = False, spelling: str = "") -> None:
        self.access = access  # read, write, delete, copy-from, copy-to, move, chmod; or fetch, of a host
        self.path = path  # absolute, unless it starts with UNKNOWN
        self.recursive = recursive
        self.glob = glob
        self.spelling = spelling  # the path as the call gave it


class Action:
    """One tool call, taken apart."""

    def __init__(self, tool: str, kind: str, given: object, scene: Scene) -> None:
        self.tool, self.scene = tool, scene
        self.commands: list[shell.Command] = []
        self.intents: list[Intent] = []
        self.readable = True
        self.forks_forever = False
        fields = as_object(given)
        if kind in ("Bash", "Monitor") and (kind == "Bash" or "command" in fields):
            folder = next(
                filter(None, (as_text(fields.get(key)) for key in ("working_dir", "dir_path", "directory"))), ""
            )
            self.read_shell(_text(fields.get("command")), self._resolve(folder or "."))
        elif kind in _PATCH_TOOLS:
            self.intents += patch_intents(patch_text(given), scene.cwd)
        elif kind in _FILE_TOOLS and not is_object(given):
            raise BadInput("its input is not an object")
        else:
            self._read_fields(kind, fields)

    def _read_fields(self, kind: str, fields: dict[str, object]) -> None:
        verb = next((access for word, access in _VERBS.items() if word in kind.lower() and "file" in kind.lower()), "")
        if access := _FILE_TOOLS.get(kind, verb):
            paths = [fields[key] for key in _PATH_KEYS if fields.get(key) is not None]
            for path in map(_text, paths + as_array(fields.get("paths"))):
                self.intents.append(Intent(access, self._resolve(path), spelling=path))
        if kind == "Grep" and (names := as_text(fields.get("glob") or fields.get("include")))[:1] not in ("", "!"):
            self.intents.append(Intent("read", self._resolve(names.rpartition("/")[2]), glob=True))
        if kind == "WebFetch" or "url" in fields:
            from .file_commands import fetches

            self.intents += fetches([as_text(fields.get("url")), *as_text(fields.get("prompt")).split()[:200]], True)

    def _resolve(self, path: str) -> str:
        return resolve(expand_home(path, self.scene.home), self.scene.cwd)

    def read_shell(self, text: str | list[str], cwd: str, depth: int = 0) -> None:
        from .file_commands import intents_of

        script = shell.read(text, self.scene.variables, cwd)
        self.readable &= script.complete
        self.forks_forever |= script.recursive
        self.commands += script.commands
        for command in script.commands:
            intents = list(intents_of(command, self.scene.home))
            if command.code and language(command) not in ("", "sh") and depth < 3:
                from . import inline

                intents += inline.intents_in(command.code.text, command.cwd, self.scene.home)
                for inner in inline.commands_in(command.code.text):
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


def patch_text(given: object) -> str:
    fields = as_object(given)
    return _text(next((fields[key] for key in ("command", "input", "patch") if key in fields), given))


def patch_headers(patch: str) -> list[str]:
    headers: list[str] = []
    for line in patch.split("\n"):
        # Within an update, an indented line is context.
        line = line if headers and headers[-1].startswith(("*** Update", "*** Move")) else line.lstrip()
        if line.startswith("*** ") and ": " in line:
            headers.append(line.strip())
    return headers


def patch_intents(patch: str, cwd: str) -> Iterator[Intent]:
    for header in patch_headers(patch):
        operation, _, path = header[4:].partition(": ")
        if operation in _PATCH_HEADERS:
            yield Intent(_PATCH_HEADERS[operation], resolve(path.strip(), cwd), spelling=path)


def recordable(kind: str, given: object) -> object:
    """A patch without its content, which is left out of the journal like that of any file."""
    if kind not in _PATCH_TOOLS:
        return given
    try:
        return {"command": "\n".join(patch_headers(patch_text(given)))}
    except BadInput:
        return None
