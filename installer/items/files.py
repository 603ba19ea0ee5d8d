"""A pack's folder in the state: its stub and its copied files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...common.state import STUB, dispatcher_file, projects_folder
from ..inventory import Inventory
from ..packs.model import File
from ..packs.stub import template
from ..plan.change import Role
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt, all_receipts
from ..state.stored import checksum
from .kind import Removal, Wanted
from .staging import Staging


class Copy(NamedTuple):
    """One file that the pack wants, and what is there."""

    name: str  # within the pack's folder
    path: Path
    wanted: File
    present: bytes | None
    edited: bool

    @property
    def differs(self) -> bool:
        return self.present is not None and self.present != self.wanted.data


class Drift(NamedTuple):
    copies: list[Copy]
    dropped: list[str]  # the names that the pack no longer has
    dispatcher: Copy | None  # shared by all packs that have a stub in a project


def compare(wanted: Wanted, inventory: Inventory) -> Drift:
    draft, before = inventory.draft, wanted.before
    files = dict(wanted.pack.files)
    if wanted.stub is not None:
        files[STUB] = File(wanted.stub, executable=True)
    folder = wanted.key.folder(inventory.machine)
    copies = [
        Copy(name, folder / name, file, draft.read(folder / name), _is_edited(draft, before, name))
        for name, file in files.items()
    ]
    needs_dispatcher = wanted.stub is not None and wanted.key.scope != "user"
    dispatcher = _dispatcher(draft) if needs_dispatcher else None
    return Drift(copies, sorted({*before.files, STUB} - files.keys()), dispatcher)


def stage(drift: Drift, wanted: Wanted, staging: Staging) -> None:
    draft, before = staging.draft, wanted.before
    for name in drift.dropped:
        _retire(draft, before, name)
    # Dropped names stay among the checksums, in case this run is killed before they are removed.
    checksums, replaced = dict(before.files), dict(before.replaced)
    for copy in drift.copies:
        # A copy that has been edited does not become the pack's by being installed again from where it lies.
        if copy.name == STUB or not (wanted.pack.from_state and before.files):
            checksums[copy.name] = checksum(copy.wanted.data)
        if copy.differs and not copy.edited:
            replaced[copy.name] = checksum(copy.present)
        _stage_copy(copy, wanted, draft)
    if drift.dispatcher:
        _write(draft, drift.dispatcher)
    staging.receipts[wanted.key] = staging.receipts[wanted.key]._replace(
        files=dict(sorted(checksums.items())), replaced=dict(sorted(replaced.items()))
    )


def unstage(removal: Removal, inventory: Inventory, staging: Staging) -> set[str]:
    remove_folders(staging.draft, {key: removal.receipts.get(key.name) for key in removal.leaving})
    return {key.name for key in removal.leaving}


def _dispatcher(draft: Draft) -> Copy:
    path = dispatcher_file(draft.machine.state)
    return Copy(path.name, path, File(template("in-project.sh"), executable=True), draft.read(path), edited=False)


def write_dispatcher(draft: Draft) -> None:
    _write(draft, _dispatcher(draft))


def _stage_copy(copy: Copy, wanted: Wanted, draft: Draft) -> None:
    shown = draft.machine.show(copy.path)
    if copy.differs and copy.edited and copy.name not in wanted.overwrite:
        draft.notes.append(f"{shown} has been edited, so it stays. Move it away to get the pack's version.")
        return
    is_unrecorded = copy.name not in wanted.before.files and copy.name != STUB
    if copy.differs and (copy.edited or is_unrecorded):
        draft.notes.append(f"{shown} is not as it was installed. This run's backup keeps it, edits and all.")
        draft.keep_backup = True
    _write(draft, copy)


def _write(draft: Draft, copy: Copy) -> None:
    draft.write(copy.path, copy.wanted.data, _role(copy.name), _mode(copy.wanted.executable))


def _is_edited(draft: Draft, receipt: Receipt, name: str) -> bool:
    if name not in receipt.files:
        return False
    present = checksum(draft.read(receipt.key.folder(draft.machine) / name))
    return present not in ("", receipt.files[name], receipt.replaced.get(name))


def move_folder(draft: Draft, receipt: Receipt, key: InstallKey) -> None:
    """Takes what we put into one install's folder to another's."""
    old, new = receipt.key.folder(draft.machine), key.folder(draft.machine)
    for name in receipt.files:
        if (data := draft.read(old / name)) is not None:
            draft.write(new / name, data, _role(name), _mode(os.access(old / name, os.X_OK)))
            _remove(draft, old / name)
    _leave_the_rest(draft, receipt)


def remove_folders(draft: Draft, installs: Mapping[InstallKey, Receipt | None]) -> None:
    """The dispatcher goes with the last stub of any project."""
    for key, receipt in installs.items():
        _remove_folder(draft, key, receipt)
    if any(key.scope != "user" for key in installs) and not _has_project_stubs(draft):
        _remove(draft, dispatcher_file(draft.machine.state))


def _remove_folder(draft: Draft, key: InstallKey, receipt: Receipt | None) -> None:
    """What a hook has written there stays, unless no receipt tells that from what we copied."""
    machine = draft.machine
    if receipt:
        for name in sorted({*receipt.files, STUB}):
            _retire(draft, receipt, name)
        _leave_the_rest(draft, receipt)
    else:
        _remove(draft, key.stub(machine))
        for path in _files_in(key.folder(machine)):
            if path != key.stub(machine):
                draft.keep_backup = True
                _remove(draft, path)


def _has_project_stubs(draft: Draft) -> bool:
    on_disk = [stub for stub in projects_folder(draft.machine.state).rglob(STUB) if stub.is_file()]
    recorded = [receipt.key.stub(draft.machine) for receipt in all_receipts(draft) if receipt.key.project]
    return any(draft.read(stub) for stub in (*on_disk, *recorded))


def _retire(draft: Draft, receipt: Receipt, name: str) -> None:
    path = receipt.key.folder(draft.machine) / name
    edited = _is_edited(draft, receipt, name)
    if edited and name != STUB:
        draft.next_steps.append(f"Left in place: {draft.machine.show(path)}, which has been edited")
        return
    if edited:
        draft.keep_backup = True
    _remove(draft, path)


def _leave_the_rest(draft: Draft, receipt: Receipt) -> None:
    folder = receipt.key.folder(draft.machine)
    for path in _files_in(folder):
        if path.suffix == ".pyc":
            _remove(draft, path)
        elif str(path.relative_to(folder)) not in (*receipt.files, STUB):
            draft.next_steps.append(f"Left in place: what {receipt.key.name} wrote into {draft.machine.show(folder)}")


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _remove(draft: Draft, path: Path) -> None:
    path = Path(os.path.normpath(path))
    state = draft.machine.state
    if state in path.parents:  # the name may come from a receipt, which anyone could have edited
        draft.write(path, None, _role(path.name))
        draft.empty_folders += [folder for folder in path.parents if state in folder.parents]


def _role(name: str) -> Role:
    return "stub" if name == STUB else "copy"


def _mode(executable: bool) -> int:
    return 0o700 if executable else 0o600
