"""Wires hooks into agents' settings, and takes them out again. See docs/library.md.

Planning changes nothing, and `apply` writes a plan. Nothing here prints, prompts or exits.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ..common.errors import HookwrightError, InvalidFile, Refusal, WriteFailed
from ..common.machine import Machine

if TYPE_CHECKING:
    from .operations.install import plan_install, plan_refresh
    from .operations.load import load_pack
    from .operations.restore.planner import plan_restore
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

# Importing any room runs this file. So that the doctor need not load the writer, a name is imported when it is used.
_MODULES = {
    "Backup": "state.backups",
    "Change": "plan.change",
    "Declined": "writer.apply",
    "Pack": "packs.model",
    "Plan": "plan.model",
    "Result": "writer.apply",
    "apply": "writer.apply",
    "build_pack": "packs.find",
    "list_backups": "state.backups",
    "load_pack": "operations.load",
    "plan_install": "operations.install",
    "plan_refresh": "operations.install",
    "plan_restore": "operations.restore.planner",
    "plan_uninstall": "operations.uninstall",
}


def _load(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for ours
    __getattr__ = _load
