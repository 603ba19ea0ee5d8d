"""Where HOME and the project are. Paths are strings here, for the guard's sake."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def home_folder(env: Mapping[str, str]) -> str:
    return os.path.abspath(env.get("HOME") or os.path.expanduser("~"))


def expand_home(path: str, home: str) -> str:
    return home + path[1:] if path == "~" or path.startswith("~/") else path


def shorten(path: object, home: object) -> str:
    """The path as people write it, with `~` for HOME."""
    path = str(path)
    home = str(home)
    if home != "/" and is_within(path, home):
        return "~" + path[len(home) :]
    return path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def rebased(path: str, old: str, new: str) -> str:
    """Where a path is, now that the folder `old` has become `new`."""
    return new + path[len(old.rstrip("/")) :] if is_within(path, old) else path


def project_root(cwd: str, home: str) -> str:
    """The checkout that holds `cwd`, or `cwd` itself. A repository of dotfiles in HOME is no project."""
    folder = cwd
    while folder not in (home, os.path.dirname(folder)):
        if os.path.exists(f"{folder}/.git"):
            return folder
        folder = os.path.dirname(folder)
    return cwd


def main_checkout(root: str) -> str:
    """The checkout that a linked worktree belongs to; any other folder is its own."""
    main, found, _ = _git_link(root).partition("/.git/worktrees/")
    return os.path.realpath(main) if found else root


def repository_of(root: str) -> str:
    """The one folder that stands for all worktrees: the main checkout, or git's own folder if that lies elsewhere."""
    link = _git_link(root)
    if not link or "/.git/worktrees/" in link:
        return main_checkout(root)
    return os.path.realpath(link.rpartition("/worktrees/")[0] or link)


def birth_of_repository(project: str) -> os.stat_result | None:
    """The status of a file that git writes once, as it makes a repository, and that a move takes along."""
    for git in (f"{project}/.git", project):
        if os.path.exists(f"{git}/HEAD") and os.path.exists(f"{git}/description"):
            return os.stat(f"{git}/description")
    return None


def _git_link(root: str) -> str:
    """Where a checkout's `.git` leads, if it is a file."""
    try:
        with open(f"{root}/.git", "rb") as file:
            return os.path.join(root, os.fsdecode(file.readline()).removeprefix("gitdir: ").strip())
    except OSError:
        return ""


def temporary_folders(env: Mapping[str, str]) -> list[str]:
    folders = ["/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/private/tmp", "/private/var/folders"]
    own = os.path.normpath(env.get("TMPDIR") or "/")
    if own.startswith("/") and own != "/":
        folders.append(own)
    return folders


def make_private_folder(folder: str) -> None:
    """`os.makedirs` would give the mode to the last folder only."""
    if not os.path.isdir(folder):
        make_private_folder(os.path.dirname(folder))
        os.makedirs(folder, mode=0o700, exist_ok=True)
