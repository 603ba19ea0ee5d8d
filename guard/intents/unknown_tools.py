"""What a tool that we do not know, from an MCP server above all, may do to files. Its name is all that tells."""

from __future__ import annotations

import os

from ...common.quickjson import loads
from ...common.values import Object, as_array, as_text, is_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# With one of these nouns and verbs in its name, a tool is a file tool like any other.
_FOLDER_NOUNS = ("directory", "folder")
_FILE_NOUNS = ("file", "files", "filesystem", *_FOLDER_NOUNS)
_FILE_VERBS = {
    **dict.fromkeys(("delete", "remove"), "delete"),
    **dict.fromkeys(("write", "overwrite", "rewrite", "edit", "multiedit", "create", "append"), "write"),
    "move": "move",
    "read": "read",
}
_VERBS = {
    **dict.fromkeys("get list search find grep view show open cat fetch query describe upload".split(), "read"),
    **dict.fromkeys("check validate lint analyze analyse inspect parse count summarize diff tree".split(), "read"),
    **dict.fromkeys("diagnostics references definition hover status".split(), "read"),
    **dict.fromkeys("update set put save insert replace patch copy download fix format apply".split(), "write"),
    "rename": "move",
    **_FILE_VERBS,
}
_PATH_WORDS = "path paths filepath file files filename dir directory folder source src destination dest target".split()
_COMMAND_WORDS = ("command", "commands", "cmd", "cmdline", "commandline")
_VERB_FIELDS = ("operation", "action", "command")  # one tool may do several things
_ARGUMENT_FIELDS = ("arguments", "args", "input", "params", "parameters")
MAX_OBJECTS = 200
_SOURCE_WORDS = ("source", "src", "from", "input")
_TARGET_WORDS = ("destination", "dest", "to", "output", "out", "save")


def file_access(tool: str) -> str:
    """What it does to its paths, if its name says that they are files."""
    words = _words(tool)
    for verb, access in _FILE_VERBS.items():
        if any((verb in words and noun in words) or verb + noun in words for noun in _FILE_NOUNS):
            return access
    return ""


def takes_folders(tool: str) -> bool:
    return any(word in _FOLDER_NOUNS for word in _words(tool))


def is_local(path: str) -> bool:
    """A cloud drive's tools have paths too, such as `/Reports/a.pdf`, whose first folder is not on this machine."""
    first, _, rest = path.lstrip("/").partition("/")
    return ("." in first and not rest) or os.path.lexists(f"/{first}")


def objects_in(fields: Object) -> list[Object]:
    """The input and the objects within it: a tool may take a batch, or wrap its arguments."""
    found = [fields]
    for outer in found:
        values = [unpacked(value) if key in _ARGUMENT_FIELDS else value for key, value in outer.items()]
        inner = (item for value in values for item in as_array(value) or [value])
        found += [item for item in inner if is_object(item)][: MAX_OBJECTS - len(found)]
    return found


def unpacked(value: object) -> object:
    """Some agents and tools pass an object as JSON text."""
    if not (isinstance(value, str) and value.startswith("{")):
        return value
    try:
        return loads(value.encode(errors="replace"))
    except ValueError:
        return value


def command_keys(fields: Object) -> list[str]:
    """`command`, `shell_command`, `commandLine`."""
    keys = ((key, _words(key)) for key in fields)
    return [key for key, words in keys if "".join(words[-1:]) in _COMMAND_WORDS or "".join(words) in _COMMAND_WORDS]


def paths_in(fields: Object) -> Iterator[tuple[str, str]]:
    """Each value that may be a path, after its key."""
    for key, value in fields.items():
        texts = [text for text in texts_in(value) if "\n" not in text]
        words = _words(key) if texts else []
        is_named = bool(words) and (words[-1] in _PATH_WORDS or words[:2] == ["path", "in"])
        for text in texts:
            if text.startswith("file://") or (is_named and "://" not in text):
                yield key, text.removeprefix("file://")


def names_a_file(key: str) -> bool:
    """Unlike `repo_path` or `directory`, which may only say where a file tool works."""
    return "".join(_words(key)) in ("filepath", "filepaths", "filename", "file", "files")


def likely_accesses(tool: str, fields: Object) -> set[str]:
    """By the verbs in its name, or in a field such as `action`. In doubt, it reads and writes."""
    words = _words(" ".join([tool, *(as_text(fields.get(key))[:40] for key in _VERB_FIELDS)]))
    return {_VERBS[word] for word in words if word in _VERBS} or {"read", "write"}


def possible_uses(accesses: set[str], fields: Object) -> Iterator[tuple[str, str]]:
    for key, path in paths_in(fields):
        yield from ((access, path) for access in sorted(_by_role(_words(key) or [""], accesses)))


def _by_role(key: list[str], accesses: set[str]) -> set[str]:
    if key[0] in _SOURCE_WORDS:
        return {"read"} | (accesses - {"write"})
    return {"write"} if key[0] in _TARGET_WORDS else accesses


def texts_in(value: object) -> list[str]:
    """One string or a list of them. Any other value is no path, whatever its key."""
    return [item.replace("\0", "") for item in as_array(value) or [value] if isinstance(item, str) and item]


def _words(name: str) -> list[str]:
    """Of snake_case, kebab-case and camelCase alike."""
    spaced = ""
    for before, letter in zip(" " + name, name[:200], strict=False):
        if letter.isupper() and before.islower():
            spaced += " "
        spaced += letter.lower() if letter.isalnum() else " "
    return spaced.split()
