"""Reading files that anyone may have made: too large, not files at all, or not ours to read."""

from __future__ import annotations

import os
import stat

from .errors import InvalidFile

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
