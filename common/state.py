"""Every path in the state folder. docs/architecture.md says what each holds.

The guard passes the folder as a string and the installer as a `Path`. Each gets back what it gave.
"""

from __future__ import annotations

import os

from .folders import expand_home, home_folder, make_private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path
    from typing import Literal, TypeVar

    Folder = TypeVar("Folder", str, Path)
    ReceiptKind = Literal["pack", "file"]

USUAL_NAME = ".hookwright"
STUB = "run"  # in a pack's folder
MANIFEST = "manifest.json"  # in a backup's folder
DISPATCHER = "in-project"
# For a project's entries, which may not name a path of this machine.
DISPATCHER_IN_SHELL = f'"${{HOOKWRIGHT_HOME:-$HOME/{USUAL_NAME}}}"/{DISPATCHER}'


def state_folder(env: Mapping[str, str], home: str = "", base: str = ".") -> str:
    """A relative HOOKWRIGHT_HOME starts at `base`. `home` is for a caller that has worked HOME out already."""
    chosen = expand_home(env.get("HOOKWRIGHT_HOME") or f"~/{USUAL_NAME}", home or home_folder(env))
    return os.path.abspath(os.path.join(base, chosen))


def home_of(state: str) -> str:
    """The HOME whose usual state folder this is, or nothing."""
    home, name = os.path.split(state)
    return home if name == USUAL_NAME else ""


def make_state_folder(state: str | Path, inside: str = "") -> None:
    """HOME is often a repository of dotfiles, and the state holds prompts and unmasked backups: git must skip it."""
    make_private_folder(inside or str(state))
    with open(os.open(f"{state}/.gitignore", os.O_RDWR | os.O_CREAT | os.O_NONBLOCK, 0o600), "r+b", 0) as file:
        rules = file.read() or b""
        if b"*" not in rules.splitlines():
            file.write(b"\n*\n" if rules else b"*\n")


def _inside(state: Folder, name: str) -> Folder:
    return type(state)(f"{state}/{name}")


def packs_folder(state: Folder, scope: str, project: str) -> Folder:
    """Holds a folder for each pack. A project's is under its own path, so that templates/in-project.sh can find it."""
    if scope == "user":
        return _inside(state, "packs")
    return _inside(state, f"projects{project}/.{scope}")


def projects_folder(state: Folder) -> Folder:
    return _inside(state, "projects")


def dispatcher_file(state: Folder) -> Folder:
    return _inside(state, DISPATCHER)


def receipts_folder(state: Folder) -> Folder:
    return _inside(state, "receipts")


def receipt_file(state: Folder, kind: ReceiptKind, subject: str) -> Folder:
    """A receipt is about an installed pack, or about a file of the user's."""
    return _inside(receipts_folder(state), f"{kind}-{subject}.json")


def receipt_subject(name: str, kind: ReceiptKind) -> str | None:
    """What the file of that name is about, if it is a receipt of that kind."""
    if name.startswith(f"{kind}-") and name.endswith(".json"):
        return name.removeprefix(f"{kind}-").removesuffix(".json")
    return None


def backups_folder(state: Folder) -> Folder:
    return _inside(state, "backups")


def backup_folder(state: Folder, number: int) -> Folder:
    return _inside(backups_folder(state), str(number))


def state_holding(receipt_or_backup: str) -> str:
    """The state folder that a receipt or a backup's folder lies in."""
    return os.path.dirname(os.path.dirname(receipt_or_backup))


def debris_file(state: Folder) -> Folder:
    return _inside(state, "in-progress")


def lock_file(state: Folder) -> Folder:
    return _inside(state, "lock")


def journal_folder(state: Folder) -> Folder:
    return _inside(state, "journal")


def policy_file(state: Folder) -> Folder:
    return _inside(state, "policy.yaml")


def cache_folder(state: Folder) -> Folder:
    return _inside(state, "cache")


def approvals_folder(state: Folder) -> Folder:
    return _inside(state, "approvals")
