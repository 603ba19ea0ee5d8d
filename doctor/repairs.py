"""What the doctor offers to do about a finding."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..installer.inventory.hooks import FoundHook

if TYPE_CHECKING:
    from ..installer.operations.repair import RepairPlanner


class Repair:
    def __init__(self, label: str, stage: Callable[[RepairPlanner], object], *, certain: bool = False) -> None:
        self.label = label
        self.stage = stage
        self.certain = certain  # `doctor --fix -y` applies it; any other has to be ticked


def removal(hook: FoundHook, *, certain: bool = False) -> Repair:
    """In a file that travels it is never certain, since the hook may work elsewhere."""
    certain = certain and hook.file.is_users and not hook.file.is_shared
    return Repair("remove the entry", lambda planner: planner.remove(hook), certain=certain)
