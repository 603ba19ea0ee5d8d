"""Finds the pack that the user means."""

import os
import re
from pathlib import Path

from ...common.machine import Machine
from ..packs.find import installed_pack, is_ready, read_pack
from ..packs.marks import NAME
from ..packs.model import Pack
from ..plan.draft import Draft
from ..state.receipts import InstallKey, load_receipt
from .moves import moved_here


def load_pack(
    source: str | Path = "guard", *, name: str | None = None, scope: str = "user", machine: Machine | None = None
) -> Pack:
    """Reads a YAML file, a folder that holds `hookwright.yaml`, a JSON snippet, or the ready pack of that name.

    Any other name means the pack that is already installed under it in `scope`.
    """
    machine = machine or Machine.detect()
    is_bare_name = re.fullmatch(NAME, str(source)) and not os.path.lexists(machine.cwd / source)
    if is_bare_name and not name and not is_ready(source):
        draft, key = Draft(machine), InstallKey.of(str(source), scope, machine)
        if receipt := load_receipt(draft, key.receipt(machine)) or moved_here(key, draft):
            return installed_pack(receipt, machine)
    return read_pack(source, machine, name)
