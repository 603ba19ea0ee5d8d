"""Wires hooks into agents' settings, and takes them out again. See docs/library.md.

Planning changes nothing, and `apply` writes a plan. Nothing here prints, prompts or exits.
"""

from ..common.errors import HookwrightError, InvalidFile, Refusal, WriteFailed
from ..common.machine import Machine
from .backups import Backup, list_backups, plan_restore
from .install import plan_install, plan_refresh
from .loading import build_pack, load_pack
from .pack import Pack
from .plan import Change, Plan
from .uninstall import plan_uninstall
from .writer import Declined, Result, apply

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
