"""A change to one file, and whether it can be made."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

# "file" is anything of the user's. The rest is ours: a stub, a pack's file, and bookkeeping.
Role = Literal["file", "stub", "copy", "receipt"]


class Properties(NamedTuple):
    """What a file has besides its content and mode."""

    owner: int  # -1: whoever writes it
    group: int
    attributes: dict[str, bytes]  # the extended ones, and on Linux the ACL among them


class Change(NamedTuple):
    path: Path
    before: bytes | None  # None: the file does not exist
    after: bytes | None
    mode_before: int | None
    mode_after: int | None
    role: Role
    lock_suffix: str = ""  # see Locations.lock_suffix
    properties: Properties | None = None  # for a deleted file that comes back; any other keeps its own


def unwritable(path: Path) -> str:
    """Why a file cannot be replaced or created, or nothing."""
    existing = next(part for part in (path, *path.parents) if os.path.lexists(part))
    if not existing.exists():
        where = "is" if existing == path else f"lies under {existing},"
        return f"{where} a link to {os.readlink(existing)}, which does not exist"
    if existing != path and not existing.is_dir():
        return f"lies under {existing}, which is not a folder"
    written = (path, path.resolve().parent) if existing == path else (existing,)
    for part in written:
        # The mode is checked too, because root may write anywhere and a read-only file is meant to stay.
        if not (os.access(part, os.W_OK) and part.stat().st_mode & 0o222):
            return "is read-only" if part == path else f"lies in {part}, which is read-only"
    return ""
