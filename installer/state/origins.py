"""What a file of the user's was like before any pack touched it, as far as its text no longer shows."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...common.folders import rebased
from ...common.machine import Machine
from ...common.state import receipt_file
from ..plan.draft import Draft
from .receipts import read_record, receipt_files
from .stored import Format, checksum
from .twins import in_this_home


class FileOrigin(NamedTuple):
    path: str
    created: bool
    blank: str | None  # its white space, if that was all that it held
    folders: list[str]  # those that we made for it
    empty: Mapping[str, str]  # containers that were there, and their padding
    spare: Mapping[str, int]  # empty groups that an event already ended with
    empty_groups: Mapping[str, int]  # how many we left in each event
    primers: list[str]  # the packs that have a section in it
    added_keys: Sequence[str] = ()  # that its agent requires beside the hooks
    held: Sequence[list[str]] = ()  # the key path of each value that is ours, apart from hooks
    home: str = ""  # the HOME in which this was written

    @classmethod
    def unknown(cls, path: Path) -> "FileOrigin":
        """As if the file had always been as it is now."""
        return cls(str(path), created=False, blank=None, folders=[], empty={}, spare={}, empty_groups={}, primers=[])

    @property
    def is_worth_keeping(self) -> bool:
        of_the_file = self.created or self.blank is not None or bool(self.folders)
        return of_the_file or any((self.empty, self.spare, self.empty_groups, self.primers, self.added_keys, self.held))


FILE_ORIGIN = Format(FileOrigin, stored_as={"empty_groups": "placeholders"})


def load_origin(draft: Draft, path: Path) -> FileOrigin:
    origin = _load(draft, origin_file(draft, path))
    return origin._replace(path=str(path)) if origin else FileOrigin.unknown(path)


def all_origins(draft: Draft) -> list[FileOrigin]:
    origins = (_load(draft, file) for file in receipt_files(draft, "file"))
    return [origin for origin in origins if origin]


def as_created(draft: Draft, origin: FileOrigin) -> FileOrigin:
    """For a file that this plan creates. A folder that we made for another has to go with whichever goes last."""
    ours = {folder for other in all_origins(draft) for folder in other.folders}
    folders = [str(folder) for folder in Path(origin.path).parents if str(folder) in ours or not folder.exists()]
    return origin._replace(created=True, folders=folders)


def save_origin(draft: Draft, origin: FileOrigin) -> None:
    data = FILE_ORIGIN.write(origin._replace(home=str(draft.machine.home)))
    _write(draft, Path(origin.path), data if origin.is_worth_keeping else None)


def close_origin(draft: Draft, origin: FileOrigin) -> None:
    """Nothing of ours is left in the file."""
    draft.empty_folders += map(Path, origin.folders)
    _write(draft, Path(origin.path), None)


def move_origin(draft: Draft, origin: FileOrigin, old: str, new: str) -> None:
    """Its file lay in the folder `old`, which has become `new`."""
    _write(draft, Path(origin.path), None)
    folders = [rebased(folder, old, new) for folder in origin.folders]
    save_origin(draft, origin._replace(path=rebased(origin.path, old, new), folders=folders))


def origin_file(draft: Draft, path: Path) -> Path:
    """One that came along with a copied or moved HOME is filed under the path that it had there."""
    usual = _usual_file(draft.machine, path)
    if _load(draft, usual):
        return usual
    for file in receipt_files(draft, "file"):
        origin = _load(draft, file)
        if origin and _usual_file(draft.machine, Path(origin.path)) == usual:
            return file
    return usual


def _usual_file(machine: Machine, path: Path) -> Path:
    return receipt_file(machine.state, "file", checksum(os.path.realpath(bytes(path))))


def _load(draft: Draft, file: Path) -> FileOrigin | None:
    origin = read_record(draft, file, FILE_ORIGIN)
    if origin is None:
        return None
    folders = [in_this_home(folder, origin.home, draft.machine) for folder in origin.folders]
    return origin._replace(path=in_this_home(origin.path, origin.home, draft.machine), folders=folders)


def _write(draft: Draft, path: Path, data: bytes | None) -> None:
    found, usual = origin_file(draft, path), _usual_file(draft.machine, path)
    if found != usual:
        draft.write(found, None, "receipt")
    draft.write(usual, data, "receipt")
