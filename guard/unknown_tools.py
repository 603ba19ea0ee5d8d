"""What a tool that we do not know, from an MCP server above all, may do to files. Its name is all that tells."""

from __future__ import annotations

from ..common.values import Object, as_array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# With one of these nouns and verbs in its name, a tool is a file tool like any other.
_FILE_NOUNS = ("file", "files", "filesystem")
_FILE_VERBS = {
    **dict.fromkeys(("delete", "remove"), "delete"),
    **dict.fromkeys(("write", "overwrite", "rewrite", "edit", "multiedit"), "write"),
    "move": "move",
    "read": "read",
}
_VERBS = {
    **dict.fromkeys("get list search find grep view show open cat fetch query describe upload".split(), "read"),
    **dict.fromkeys("create update set put save append insert replace patch copy download".split(), "write"),
    "rename": "move",
    **_FILE_VERBS,
}
_PATH_WORDS = "path paths filepath file files filename dir directory folder source src destination dest target".split()
_SOURCE_WORDS = ("source", "src", "from", "input")
_TARGET_WORDS = ("destination", "dest", "to", "output", "out", "save")


def file_access(tool: str) -> str:
    """What it does to its paths, if its name says that they are files."""
    words = _words(tool)
    for verb, access in _FILE_VERBS.items():
        if any((verb in words and noun in words) or verb + noun in words for noun in _FILE_NOUNS):
            return access
    return ""


def possible_uses(tool: str, fields: Object) -> Iterator[tuple[str, str]]:
    """Each value that may be a path, with each access that the tool may want. In doubt, it reads and writes."""
    accesses = {_VERBS[word] for word in _words(tool) if word in _VERBS} or {"read", "write"}
    for key, value in fields.items():
        words = _words(key)
        for text in texts_in(value):
            if words and _may_be_path(words[-1], text):
                yield from ((access, text.removeprefix("file://")) for access in sorted(_by_role(words, accesses)))


def _may_be_path(key: str, text: str) -> bool:
    if "\n" in text:
        return False
    return text.startswith("file://") or (key in _PATH_WORDS and "://" not in text)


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
