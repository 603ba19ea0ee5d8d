"""A pack's folder in the state: its stub and its copied files."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from ...common.state import STUB, dispatcher_file, projects_folder, receipts_folder
from ..packs.model import File
from ..packs.stub import template
from ..plan.change import Role
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt, all_receipts
from ..state.stored import checksum


def stage_folder(draft: Draft, before: Receipt, files: Mapping[str, File], overwrite: Collection[str]) -> Receipt:
    """Returns the receipt with the new checksums. An edited file stays as it is, unless `overwrite` names it."""
    folder = before.place.folder(draft.machine)
    for name in {*before.files, STUB} - files.keys():
        _retire(draft, before, name)
    # Dropped names stay among the checksums, in case this run is killed before they are removed.
    checksums, replaced = dict(before.files), dict(before.replaced)
    for name, file in files.items():
        present, shown = draft.read(folder / name), draft.machine.show(folder / name)
        checksums[name] = checksum(file.data)
        if present is not None and present != file.data:
            if not is_edited(draft, before, name):
                replaced[name] = checksum(present)
            elif name not in overwrite:
                draft.notes.append(f"{shown} has been edited, so it stays. Move it away to get the pack's version.")
                continue
            if is_edited(draft, before, name) or (name not in before.files and name != STUB):
                draft.notes.append(f"{shown} is not as it was installed. This run's backup keeps it, edits and all.")
                draft.keep_backup = True
        draft.write(folder / name, file.data, _role(name), _mode(file.executable))
    if STUB in files and before.place.scope != "user":
        draft.write(dispatcher_file(draft.machine.state), template("in-project.sh"), "copy", 0o700)
    return before._replace(files=dict(sorted(checksums.items())), replaced=dict(sorted(replaced.items())))


def is_edited(draft: Draft, receipt: Receipt, name: str) -> bool:
    if name not in receipt.files:
        return False
    present = checksum(draft.read(receipt.place.folder(draft.machine) / name))
    return present not in ("", receipt.files[name], receipt.replaced.get(name))


def move_folder(draft: Draft, receipt: Receipt, place: InstallKey) -> None:
    """Takes what we put into a folder to another place, and drops the old receipt."""
    old, new = receipt.place.folder(draft.machine), place.folder(draft.machine)
    for name in receipt.files:
        if (data := draft.read(old / name)) is not None:
            draft.write(new / name, data, _role(name), _mode(os.access(old / name, os.X_OK)))
            _remove(draft, old / name)
    _leave_the_rest(draft, receipt)
    draft.write(receipt.place.receipt(draft.machine), None, "receipt")


def remove_folder(draft: Draft, place: InstallKey, receipt: Receipt | None) -> None:
    """What a hook has written there stays, unless no receipt tells that from what we copied."""
    machine = draft.machine
    if receipt:
        for name in {*receipt.files, STUB}:
            _retire(draft, receipt, name)
        _leave_the_rest(draft, receipt)
    else:
        _remove(draft, place.stub(machine))
        for path in _files_in(place.folder(machine)):
            if path != place.stub(machine):
                draft.keep_backup = True
                _remove(draft, path)
    draft.write(place.receipt(machine), None, "receipt")
    draft.empty_folders.append(receipts_folder(machine.state))
    if place.scope != "user" and not _has_project_stubs(draft):
        _remove(draft, dispatcher_file(machine.state))


def _has_project_stubs(draft: Draft) -> bool:
    on_disk = [stub for stub in projects_folder(draft.machine.state).rglob(STUB) if stub.is_file()]
    recorded = [receipt.place.stub(draft.machine) for receipt in all_receipts(draft) if receipt.place.project]
    return any(draft.read(stub) for stub in (*on_disk, *recorded))


def _retire(draft: Draft, receipt: Receipt, name: str) -> None:
    path = receipt.place.folder(draft.machine) / name
    edited = is_edited(draft, receipt, name)
    if edited and name != STUB:
        draft.next_steps.append(f"Left in place: {draft.machine.show(path)}, which has been edited")
        return
    if edited:
        draft.keep_backup = True
    _remove(draft, path)


def _leave_the_rest(draft: Draft, receipt: Receipt) -> None:
    folder = receipt.place.folder(draft.machine)
    for path in _files_in(folder):
        if path.suffix == ".pyc":
            _remove(draft, path)
        elif str(path.relative_to(folder)) not in (*receipt.files, STUB):
            draft.next_steps.append(f"Left in place: what {receipt.place.name} wrote into {draft.machine.show(folder)}")


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _remove(draft: Draft, path: Path) -> None:
    path, state = Path(os.path.normpath(path)), draft.machine.state
    if state in path.parents:  # the name may come from a receipt, which anyone could have edited
        draft.write(path, None, _role(path.name))
        draft.empty_folders += [folder for folder in path.parents if state in folder.parents]


def _role(name: str) -> Role:
    return "stub" if name == STUB else "copy"


def _mode(executable: bool) -> int:
    return 0o700 if executable else 0o600
