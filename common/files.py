"""Reading and locking files that anyone may have made: too large, not files at all, or not ours to read."""

from __future__ import annotations

import os
import stat
import time

from .errors import InvalidFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

MEGABYTE = 1024 * 1024
MAX_SIZE = 10 * MEGABYTE


def read_if_present(path: str | os.PathLike[str], limit: int = MAX_SIZE) -> bytes | None:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InvalidFile(path, "this is not a regular file", hint="move it out of the way")
        if status.st_size > limit:
            raise InvalidFile(path, f"this file is over the limit of {limit // MEGABYTE} MB")
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InvalidFile(path, f"cannot be read: {error.strerror}") from None


def names_in(folder: str | os.PathLike[str]) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def take_lock(descriptor: int, patience: float) -> bool:
    """False if another process still holds it after that many seconds. Closing the file gives it up."""
    import fcntl

    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except (BlockingIOError, PermissionError):  # network file systems report a held lock as either
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.001)


def open_lock_file(path: str | os.PathLike[str]) -> BinaryIO:
    return open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600), "rb")


def head_of(path: str | os.PathLike[str], size: int = MAX_SIZE) -> bytes:
    """As much as can be read, and never an error."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            return file.read(size) or b""
    except OSError:
        return b""


def searchable(data: bytes) -> str:
    """Text to look for ASCII in, whatever the file's encoding and state. Without its NULs, UTF-16 reads as ASCII."""
    return data.replace(b"\0", b"").decode(errors="replace")
