"""Reads a file's owner, group, ACL and extended attributes, and gives them to another file."""

import os
from contextlib import suppress
from pathlib import Path

from ..plan.change import Properties

ACL = "system.posix_acl_access"
_OF_THE_CONTENT = ("security.ima", "security.evm")  # the kernel's own checksums


def can_read_attributes() -> bool:
    """Python has the calls on Linux only."""
    return hasattr(os, "listxattr")


def read_properties(file: Path | int) -> Properties:
    status = os.stat(file)
    attributes: dict[str, bytes] = {}
    for name in _attribute_names(file):
        with suppress(OSError):  # some file systems list more than they hand out
            attributes[name] = os.getxattr(file, name)
    return Properties(status.st_uid, status.st_gid, attributes)


def _attribute_names(file: Path | int) -> list[str]:
    try:
        names = os.listxattr(file) if can_read_attributes() else []
    except OSError:  # the file system has none
        return []
    return [name for name in names if name not in _OF_THE_CONTENT]


def give_properties(descriptor: int, wanted: Properties, mode: int) -> bool:
    """Returns whether it got them all. If not, it is open to nobody to whom the original was closed."""
    _give_owner(descriptor, wanted.owner, wanted.group)
    status = os.fstat(descriptor)
    has_owner, has_group = wanted.owner in (-1, status.st_uid), wanted.group in (-1, status.st_gid)
    attributes = dict(wanted.attributes)
    acl = attributes.pop(ACL, None)
    for name, value in attributes.items():
        _set_attribute(descriptor, name, value)
    # An ACL speaks of "the group", so it must not be given to a file that has another.
    has_acl = _set_attribute(descriptor, ACL, acl if has_group else None)
    if not has_acl or (acl and not has_group):
        mode &= 0o700
    elif not has_group:
        common = mode & (mode >> 3) & 0o7  # what both the group and everyone else could do
        mode = (mode & 0o700) | (common << 3) | common
    os.fchmod(descriptor, mode if has_owner else mode & 0o777)
    return has_owner and has_group and read_properties(descriptor).attributes == wanted.attributes


def follow_folder(path: Path) -> None:
    """What root creates in someone else's folder is theirs, or they could not change it, or even read it."""
    if os.geteuid() == 0 and (folder := path.parent.stat()).st_uid != 0:
        with suppress(OSError):  # on a network share, root may have no such right
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def _give_owner(descriptor: int, owner: int, group: int) -> None:
    """One at a time, since either may be refused."""
    status = os.fstat(descriptor)
    if group != status.st_gid:
        with suppress(OSError):
            os.fchown(descriptor, -1, group)
    if owner != status.st_uid:
        with suppress(OSError):
            os.fchown(descriptor, owner, -1)


def _set_attribute(descriptor: int, name: str, value: bytes | None) -> bool:
    """None removes it: a new file starts with its folder's default ACL."""
    if read_properties(descriptor).attributes.get(name) == value:
        return True
    if not can_read_attributes():
        return False
    try:
        if value is None:
            os.removexattr(descriptor, name)
        else:
            os.setxattr(descriptor, name, value)
    except OSError:
        return False
    return True
