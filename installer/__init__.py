"""Wires hooks into agents' settings, and takes them out again. See docs/library.md.

Planning changes nothing, and `apply` writes a plan. Nothing here prints, prompts or exits.
"""

from ..common.errors import HookwrightError, InvalidFile, Refusal, WriteFailed
from ..common.machine import Machine
from .operations.install import plan_install, plan_refresh
from .operations.load import load_pack
from .operations.restore import plan_restore
from .operations.uninstall import plan_uninstall
from .packs.find import build_pack
from .packs.model import Pack
from .plan.change import Change
from .plan.model import Plan
from .state.backups import Backup, list_backups
from .writer.apply import Declined, Result, apply

__all__ = [
    "Backup",
    "Change",
    "Declined",
    "HookwrightError",
    "InvalidFile",
    "Machine",
    "Pack",
    "Plan",
    "Refusal",
    "Result",
    "WriteFailed",
    "apply",
    "build_pack",
    "list_backups",
    "load_pack",
    "plan_install",
    "plan_refresh",
    "plan_restore",
    "plan_uninstall",
]
