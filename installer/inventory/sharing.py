"""Whether a settings file may also serve another machine or person, where what is missing here may work."""

from __future__ import annotations

import os
from pathlib import Path

from ...common.machine import Machine

# Bare repositories of dotfiles, as people and their tools (yadm, vcsh) keep them. Their work tree is HOME.
_BARE_INDEXES = (".*/index", "*/index", ".local/share/yadm/repo.git/index", ".config/vcsh/repo.d/*/index")


def is_shared(path: Path, machine: Machine) -> bool:
    """True unless the file lies in this HOME, and neither a link nor a repository carries it elsewhere."""
    if not path.is_relative_to(machine.home) or is_behind_link(path, machine):
        return True
    if os.path.exists(path) and path.stat().st_nlink > 1:
        return True
    return _is_in_chezmoi(path, machine) or _is_tracked(path, machine)


def is_behind_link(path: Path, machine: Machine) -> bool:
    """Whether the path, or a folder between HOME and it, is a link or a mount."""
    steps = [step for step in (path, *path.parents) if machine.home in step.parents]
    return any(os.path.islink(step) or os.path.ismount(step) for step in steps)


def _is_in_chezmoi(path: Path, machine: Machine) -> bool:
    """chezmoi keeps `.claude/settings.json` under a name such as `private_dot_claude/settings.json.tmpl`."""
    source = machine.folder("XDG_DATA_HOME", machine.home / ".local/share") / "chezmoi"
    pattern = "/".join(f"*{part.removeprefix('.')}*" for part in path.relative_to(machine.home).parts)
    return any(source.glob(pattern)) or any(source.glob(f"*/{pattern}"))


def _is_tracked(path: Path, machine: Machine) -> bool:
    repositories = [(folder / ".git", folder) for folder in path.parents if os.path.exists(folder / ".git")]
    for pattern in _BARE_INDEXES:
        found = [index.parent for index in machine.home.glob(pattern) if os.path.exists(index.with_name("HEAD"))]
        repositories += [(folder, machine.home) for folder in found]
    return any(_git_tracks(git_folder, tree, path, machine) for git_folder, tree in dict.fromkeys(repositories))


def _git_tracks(git_folder: Path, tree: Path, path: Path, machine: Machine) -> bool:
    """True also if git is missing or cannot say."""
    import subprocess

    git = machine.which("git")
    if git is None:
        return True
    # A repository's own settings could name a program for fsmonitor, which git would run.
    options = ["-c", "core.fsmonitor=false", "--literal-pathspecs", f"--git-dir={git_folder}", f"--work-tree={tree}"]
    env = {name: value for name, value in machine.env.items() if not name.startswith("GIT_")}
    command = [git, *options, "ls-files", "--", path.relative_to(tree)]
    answer = subprocess.run(command, cwd=tree, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    return answer.returncode != 0 or answer.stdout != b""
