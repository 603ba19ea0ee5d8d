"""What a tool that we do not know, from an MCP server above all, may do to files. Its name is all that tells."""

from __future__ import annotations

import os

from ...common.quickjson import loads
from ...common.values import Object, as_text, is_object, one_or_many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .model import Access

MAX_OBJECTS = 200

# With one of these nouns and verbs in its name, a tool is a file tool like any other.
_FOLDER_NOUNS = ("directory", "folder")
_FILE_NOUNS = ("file", "files", "filesystem", *_FOLDER_NOUNS)
_FILE_VERBS: dict[Access, str] = {
    "delete": "delete remove",
    "write": "write overwrite rewrite edit multiedit create append",
    "move": "move",
    "read": "read",
}
_OTHER_VERBS: dict[Access, str] = {
    "read": (
        "get list search find grep view show open cat fetch query describe upload check validate lint analyze analyse "
        "inspect parse count summarize diff tree diagnostics references definition hover status"
    ),
    "write": "update set put save insert replace patch copy download fix format apply",
    "move": "rename",
}
_PATH_WORDS = "path paths filepath file files filename dir directory folder source src destination dest target".split()
_COMMAND_WORDS = ("command", "commands", "cmd", "cmdline", "commandline")
_VERB_FIELDS = ("operation", "action", "command")  # one tool may do several things
_ARGUMENT_FIELDS = ("arguments", "args", "input", "params", "parameters")
_SOURCE_WORDS = ("source", "src", "from", "input")
_TARGET_WORDS = ("destination", "dest", "to", "output", "out", "save")


def file_access(tool: str) -> Access | None:
    """What it does to its paths, if its name says that they are files."""
    words = _words(tool)
    for access, verbs in _FILE_VERBS.items():
        for verb in verbs.split():
            if any((verb in words and noun in words) or verb + noun in words for noun in _FILE_NOUNS):
                return access
    return None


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
        for key, value in outer.items():
            items = one_or_many(unpacked(value) if key in _ARGUMENT_FIELDS else value)
            found += [item for item in items if is_object(item)]
        del found[MAX_OBJECTS:]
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
    return [key for key in fields if _names_a_command(_words(key))]


def _names_a_command(words: list[str]) -> bool:
    """`command`, `shell_command`, `commandLine`."""
    return bool(words) and (words[-1] in _COMMAND_WORDS or "".join(words) in _COMMAND_WORDS)


def lists_commands(key: str) -> bool:
    """Under any other key, a list is the words of one command."""
    return key == "commands"


def paths_in(fields: Object) -> Iterator[tuple[str, str]]:
    """Each value that may be a path, after its key."""
    for key, value in fields.items():
        lines = [text for text in texts_in(value) if "\n" not in text]
        if not lines:
            continue
        is_named = _names_a_path(_words(key))
        for line in lines:
            if line.startswith("file://") or (is_named and "://" not in line):
                yield key, line.removeprefix("file://")


def _names_a_path(words: list[str]) -> bool:
    """`path`, `outputFile`, `pathInProject`."""
    return bool(words) and (words[-1] in _PATH_WORDS or words[:2] == ["path", "in"])


def names_a_file(key: str) -> bool:
    """Unlike `repo_path` or `directory`, which may only say where a file tool works."""
    return "".join(_words(key)) in ("filepath", "filepaths", "filename", "file", "files")


def likely_accesses(tool: str, fields: Object) -> set[Access]:
    """By the verbs in its name, or in a field such as `action`. In doubt, it reads and writes."""
    words = _words(" ".join([tool, *(as_text(fields.get(key))[:40] for key in _VERB_FIELDS)]))
    accesses: set[Access] = set()
    for access, verbs in (*_FILE_VERBS.items(), *_OTHER_VERBS.items()):
        if any(verb in words for verb in verbs.split()):
            accesses.add(access)
    return accesses or {"read", "write"}


def possible_uses(accesses: set[Access], fields: Object) -> Iterator[tuple[Access, str]]:
    for key, path in paths_in(fields):
        for access in sorted(_by_role(key, accesses)):
            yield access, path


def _by_role(key: str, accesses: set[Access]) -> set[Access]:
    """A source is never written, and a target only written."""
    role = next(iter(_words(key)), "")
    if role in _SOURCE_WORDS:
        return {"read", *(access for access in accesses if access != "write")}
    if role in _TARGET_WORDS:
        return {"write"}
    return accesses


def texts_in(value: object) -> list[str]:
    """One string or a list of them. Any other value is no path, whatever its key."""
    return [item.replace("\0", "") for item in one_or_many(value) if isinstance(item, str) and item]


def _words(name: str) -> list[str]:
    """Of snake_case, kebab-case and camelCase alike."""
    spaced = ""
    for before, letter in zip(" " + name, name[:200], strict=False):
        if letter.isupper() and before.islower():
            spaced += " "
        spaced += letter.lower() if letter.isalnum() else " "
    return spaced.split()
