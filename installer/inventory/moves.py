"""Projects that have moved. An install is kept under its project's path, so it has to follow."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ...common.errors import Refusal
from ...common.files import read_if_present
from ...common.folders import birth_of_repository, rebased, repository_of
from ...common.state import STUB
from ...common.text import listing
from ..items.files import move_folder
from ..packs.stub import repository_mark
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt, all_ledgers, all_receipts, save_receipt
from ..state.twins import in_this_home
from .files import agents_holding


def identity_of(project: str) -> str:
    """What a project keeps when it is moved, even to another disk."""
    if status := birth_of_repository(project):
        return f"git:{status.st_mtime_ns}"
    return f"folder:{os.stat(project).st_ino}" if os.path.isdir(project) else ""


def moved_install(draft: Draft, place: InstallKey) -> Receipt | None:
    """The receipt of this very project, from when it had another path."""
    identity = identity_of(place.project)
    return next((receipt for receipt in former_installs(draft, place) if receipt.identity == identity), None)


def stub_in_use(draft: Draft, place: InstallKey) -> Path:
    """The stub that a project's entries run. After a move on one disk, that is the one under its former path."""
    mark = repository_mark(place.project).encode()
    for receipt in former_installs(draft, place):
        stub = receipt.place.stub(draft.machine)
        if mark and mark in (draft.read(stub) or b""):
            return stub
    return place.stub(draft.machine)


def former_installs(draft: Draft, place: InstallKey) -> list[Receipt]:
    """Where a project has a pack's entries and no receipt: the installs that they may stem from."""
    if place.scope == "user" or draft.read(place.receipt(draft.machine)) is not None:
        return []
    receipts = [receipt for receipt in all_receipts(draft) if _may_be_the_same(receipt, place, draft)]
    return receipts if receipts and agents_holding(draft, place) else []


def _may_be_the_same(receipt: Receipt, place: InstallKey, draft: Draft) -> bool:
    former = receipt.place
    if (former.name, former.scope) != (place.name, place.scope):
        return False
    identity = identity_of(place.project)
    if identity == receipt.identity and identity != identity_of(former.project):
        return True  # even if something else lies at its former path by now
    both_have_git = identity.startswith("git:") and receipt.identity.startswith("git:")
    if both_have_git and identity != receipt.identity and not _may_be_a_clone(place.project, former.project):
        return False
    twin = os.path.realpath(in_this_home(former.project, receipt.home, draft.machine))
    return not os.path.isdir(former.project) or place.project in (twin, repository_of(former.project))


def _may_be_a_clone(project: str, former: str) -> bool:
    config = read_if_present(f"{project}/.git/config") or b""
    names_it = re.search(rb"url = %s(/\.)?\n" % re.escape(os.fsencode(former)), config)
    return os.path.basename(project) == os.path.basename(former) or names_it is not None


def follow_move(draft: Draft, place: InstallKey) -> None:
    """Stages a moved project's stub, files and records under its new path."""
    receipt = moved_install(draft, place) if place.project else None
    if receipt is None:
        return
    old = in_this_home(receipt.place.project, receipt.home, draft.machine)
    move_folder(draft, receipt, place)
    moved = receipt.with_paths(lambda path: rebased(path, old, place.project))
    save_receipt(draft, moved._replace(place=place))
    for ledger in all_ledgers(draft):
        if not os.path.lexists(ledger.path):
            ledger.follow(Path(old), Path(place.project))
    draft.notes.append(f"The project has moved here from {draft.machine.show(receipt.place.project)}.")


def likely_values(draft: Draft, place: InstallKey, wanted: set[str]) -> dict[str, str]:
    """Values from an install that may be this project's. Starting afresh would turn enforce into shadow.

    Only those behind a stub count, because any other would be written into the project.
    """
    receipts = [receipt for receipt in former_installs(draft, place) if STUB in receipt.files]
    namesakes = [r for r in receipts if os.path.basename(r.place.project) == os.path.basename(place.project)]
    receipts = namesakes or receipts
    choices = [{name: value for name, value in r.values.items() if name in wanted} for r in receipts]
    if not any(choices):
        return {}
    folders = listing(draft.machine.show(receipt.place.project) for receipt in receipts)
    if any(choice != choices[0] for choice in choices):
        names = sorted({name for choice in choices for name in choice})
        problem = f"this project may have moved here, and {place.name} had different values in {folders}"
        raise Refusal(problem, "add " + " ".join(f"--set {name}=VALUE" for name in names))
    draft.notes.append(f"Keeps the {listing(choices[0])} that {place.name} had in {folders}.")
    return choices[0]
