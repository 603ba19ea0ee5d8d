"""The patches with which GPT models edit files."""

from __future__ import annotations

from ...agents import tools
from ...common.values import as_object
from ...shell import resolve
from .model import Intent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .model import Access

_OPERATIONS: dict[str, Access] = {
    "Add File": "write",
    "Update File": "write",
    "Delete File": "delete",
    "Move to": "write",
}


def text_in(given: object) -> object:
    """A tool's input is the patch itself, or has it in a field."""
    fields = as_object(given)
    return next((fields[key] for key in tools.PATCHES if key in fields), given)


def looks_like_one(text: object) -> bool:
    return isinstance(text, str) and (text.lstrip().startswith("*** ") or bool(headers(text)))


def headers(patch: str) -> list[str]:
    """Unlike a shell, the programs that apply a patch trim every kind of space from these."""
    found: list[str] = []
    in_update = False  # where an indented line is context
    for line in patch.split("\n"):
        text = line if in_update else line.lstrip()
        if text.startswith("*** ") and ": " in text:
            found.append(text.strip())
            in_update = text.startswith(("*** Update", "*** Move"))
    return found


def intents_in(patch: str, cwd: str) -> list[Intent]:
    intents: list[Intent] = []
    for header in headers(patch):
        operation, _, rest = header.removeprefix("*** ").partition(": ")
        if operation in _OPERATIONS:
            path = rest.strip()
            intents.append(Intent(_OPERATIONS[operation], resolve(path, cwd), spelling=path))
    return intents
