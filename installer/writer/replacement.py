"""Replaces one file, so that its path holds a whole content at every moment and the file stays what it was.

Usually a new file gets the old one's properties and is renamed over it. That cannot keep a hard link, an owner or
group that is not ours to give, or what macOS stores with a file. Then the new file only stands in at the path,
while the old one is held under a temporary name, rewritten, and renamed back.
"""

import os
from contextlib import suppress
from pathlib import Path

from ...common.errors import InvalidFile
from ...common.files import read_if_present
from ..plan.change import Change, Properties
from .properties import can_read_attributes, follow_folder, give_properties

TEMPORARY = ".hookwright-tmp"
_HELD = f".held{TEMPORARY}"  # a further link to the old file
_FORMER = f".former{TEMPORARY}"  # a copy of its content, by which to tell a torn file from an edited one


def temporary(path: Path, suffix: str = TEMPORARY) -> Path:
    """Beside the real file: through links, so that dotfiles stay links."""
    real = path.resolve()
    return real.with_name(f".{real.name}{suffix}")


def create(path: Path, data: bytes, mode: int = 0o600, like: Properties | None = None, sync: bool = True) -> bool:
    """Returns whether the file has all the properties of `like`."""
    path.unlink(missing_ok=True)
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            alike = True
            if like:
                alike = give_properties(file.fileno(), like, mode)
            else:
                os.fchmod(file.fileno(), mode)
            file.write(data)
            file.flush()
            if sync:
                os.fsync(file.fileno())
    except OSError as error:
        error.filename = path
        raise
    return alike


def prepare(change: Change, like: Properties | None) -> None:
    """Claims the space for a change, and changes nothing yet."""
    new = temporary(change.path)
    alike = create(new, change.after or b"", change.mode_after or 0o600, like)
    if change.role != "file":
        return
    if like is None or like.owner == -1:
        follow_folder(new)
    if change.before is not None and not (alike and can_read_attributes() and change.path.stat().st_nlink == 1):
        create(temporary(change.path, _FORMER), change.before)


def commit(change: Change) -> None:
    if change.after is None:
        change.path.unlink()
        return
    real, held = change.path.resolve(), temporary(change.path, _HELD)
    holding = temporary(real, _FORMER).exists() and _hold(real, held)
    temporary(real).replace(real)
    if not holding:
        return
    try:
        _rewrite(held, change.after, change.mode_after)
        if read_if_present(real) == change.after:  # or the agent has saved meanwhile
            held.replace(real)
    except BaseException:
        _rewrite(held, change.before or b"", change.mode_before)
        held.replace(real)
        raise


def _hold(real: Path, held: Path) -> bool:
    held.unlink(missing_ok=True)
    try:
        os.link(real, held)
    except OSError:
        if real.stat().st_nlink > 1:
            raise
        return False  # a file system without links: the stand-in stays
    return True


def _rewrite(path: Path, data: bytes, mode: int | None = None) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_NOFOLLOW), "wb") as file:
        if mode is not None and os.fstat(file.fileno()).st_mode & 0o7777 != mode:
            os.fchmod(file.fileno(), mode)
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def settle(new: Path) -> list[Path]:
    """Finishes this temporary file's commit, if a killed or failed run left it open. Returns what is to be removed."""
    stem = new.name.removesuffix(TEMPORARY)
    real = new.with_name(stem[1:])
    held = new.with_name(stem + _HELD)
    former = new.with_name(stem + _FORMER)
    if held.exists():
        with suppress(InvalidFile):
            content, wanted = read_if_present(held) or b"", read_if_present(real)
            untouched = wanted is not None and _is_between(content, read_if_present(former) or b"", wanted)
            if untouched and not held.samefile(real):
                _rewrite(held, wanted or b"")
                held.replace(real)
    return [new, held, former]


def _is_between(content: bytes, old: bytes, new: bytes) -> bool:
    """Whether writing `new` over `old` passes through this content. If not, it was edited under its other name."""
    if content == new:
        return True
    sized = len(old) <= len(content) <= max(len(old), len(new))
    return sized and all(byte in old[at : at + 1] + new[at : at + 1] for at, byte in enumerate(content))
