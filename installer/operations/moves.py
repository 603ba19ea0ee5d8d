"""Takes an install along to its project's new path."""

import os

from ...common.folders import is_within, rebased
from ..inventory import Inventory
from ..inventory.installs import moved_install
from ..items.files import move_folder
from ..plan.draft import Draft
from ..state.origins import all_origins, move_origin
from ..state.receipts import InstallKey, Receipt, remove_receipt, save_receipt
from ..state.twins import in_this_home


def moved_here(key: InstallKey, draft: Draft) -> Receipt | None:
    """The receipt from a project's former path. Only a project without one of its own is worth an inventory."""
    if not key.project or draft.read(key.receipt(draft.machine)) is not None:
        return None
    return moved_install(key, Inventory(draft))


def follow_move(draft: Draft, key: InstallKey) -> None:
    """Stages the stub, the files and the records under the new path, if the project has moved."""
    receipt = moved_here(key, draft)
    if receipt is None:
        return
    old = in_this_home(receipt.key.project, receipt.home, draft.machine)
    move_folder(draft, receipt, key)
    remove_receipt(draft, receipt.key)
    moved = receipt.with_paths(lambda path: rebased(path, old, key.project))
    save_receipt(draft, moved._replace(key=key))
    for origin in all_origins(draft):
        if is_within(origin.path, old) and not os.path.lexists(origin.path):
            move_origin(draft, origin, old, key.project)
    draft.notes.append(f"The project has moved here from {draft.machine.show(receipt.key.project)}.")
