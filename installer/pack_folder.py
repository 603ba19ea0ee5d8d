"""A pack's folder in the state: its stub and its copied files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from .pack import File
from .plan import Draft
from .receipts import STUB, Place, Receipt, receipts_folder
from .rendering import DISPATCHER
from .stored import checksum
from .stub import template


def stage_folder(
    draft: Draft, place: Place, files: Mapping[str, File], former: Mapping[str, str], keep_edits: bool
) -> dict[str, str]:
    """Returns the checksums. Dropped names stay among them, in case this run is killed before they are removed."""
    folder = place.folder(draft.machine)
    for name in {*former, STUB} - files.keys():
        _remove(draft, folder / name)
    for name, file in files.items():
        if not (keep_edits and is_edited(draft, folder / name, former.get(name))):
            draft.write(
                folder / name, file.data, "stub" if name == STUB else "copy", 0o700 if file.executable else 0o600
            )
    if STUB in files and place.scope != "user":
        draft.write(draft.machine.state / DISPATCHER, template("in-project.sh"), "copy", 0o700)
    return dict(sorted({**former, **{name: checksum(file.data) for name, file in files.items()}}.items()))


def is_edited(draft: Draft, path: Path, recorded: str | None) -> bool:
    return recorded is not None and checksum(draft.read(path)) not in ("", recorded)


def remove_folder(draft: Draft, place: Place, receipt: Receipt | None) -> None:
    """What a hook has written there stays, unless no receipt tells that from what we copied."""
    machine = draft.machine
    folder = place.folder(machine)
    ours = {place.stub(machine), *(folder / name for name in (receipt.files if receipt else ()))}
    for path in sorted(ours | {path for path in folder.rglob("*") if path.is_file()}):
        if path in ours or receipt is None or path.suffix == ".pyc":
            _remove(draft, path)
        else:
            draft.next_steps.append(f"Left in place: what {place.name} wrote into {machine.show(folder)}")
    draft.write(place.receipt(machine), None, "receipt")
    draft.empty_folders.append(receipts_folder(machine))
    stubs = (machine.state / "projects").rglob(STUB)
    if place.scope != "user" and not any(stub.is_file() and draft.read(stub) for stub in stubs):
        _remove(draft, machine.state / DISPATCHER)


def _remove(draft: Draft, path: Path) -> None:
    path, state = Path(os.path.normpath(path)), draft.machine.state
    if state in path.parents:  # the name may come from a receipt, which anyone could have edited
        draft.write(path, None, "stub" if path.name == STUB else "copy")
        draft.empty_folders += [folder for folder in path.parents if state in folder.parents]
