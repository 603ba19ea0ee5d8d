"""The patches with which GPT models edit files."""

from __future__ import annotations

from ...agents.tools import PATCHES
from ...common.values import as_object
from ...shell import resolve
from .model import Intent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

TOOLS = ("apply_patch", "ApplyPatch")

_OPERATIONS = {"Add File": "write", "Update File": "write", "Delete File": "delete", "Move to": "write"}


def text_in(given: object) -> object:
    """A tool's input is the patch itself, or has it in a field."""
    fields = as_object(given)
    return next((fields[key] for key in PATCHES if key in fields), given)


def is_patch(kind: str, given: object) -> bool:
    """An agent may report a patch as the tool that it replaces."""
    if kind not in ("Edit", "Write"):
        return kind in TOOLS
    text = text_in(given)
    return isinstance(text, str) and (text.lstrip().startswith("*** ") or bool(headers(text)))


def headers(patch: str) -> list[str]:
    """Unlike a shell, the programs that apply a patch trim every kind of space from these."""
    found: list[str] = []
    for line in patch.split("\n"):
        # Within an update, an indented line is context.
        line = line if found and found[-1].startswith(("*** Update", "*** Move")) else line.lstrip()
        if line.startswith("*** ") and ": " in line:
            found.append(line.strip())
    return found


def patch_intents(patch: str, cwd: str) -> list[Intent]:
    return [Intent(access, resolve(path, cwd), spelling=path) for access, path in uses(patch)]


def uses(patch: str) -> Iterator[tuple[str, str]]:
    """Each access, and its path as the patch gives it."""
    for header in headers(patch):
        operation, _, path = header[4:].partition(": ")
        if operation in _OPERATIONS:
            yield _OPERATIONS[operation], path.strip()
