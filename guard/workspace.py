"""Where a tool call takes place, and so which paths are the agent's to change."""

from __future__ import annotations

import os

from ..common import folders
from ..common.folders import is_within
from ..common.state import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Literal

    # "whole" is the project or a temporary folder itself, and "unknown" what is known only when the command runs.
    Place = Literal["project", "temporary", "whole", "outside", "unknown"]


class Workspace:
    def __init__(self, env: Mapping[str, str], cwd: str, start: str = "", *, base: str = ".") -> None:
        """`start` is the folder in which the agent was started, if it says.

        Relative folders, here and in `env`, start at `base`. If that is absolute, nothing depends on this process.
        """
        self.env = env
        self._real: dict[str, str] = {}
        self.home = _absolute(_home_in(env), base)
        self.state = state_folder(env, self.home, base)
        self.cwd = _absolute(cwd, base)
        self.start = _absolute(start or cwd, base)
        # An agent reports its folder by the real path, also where HOME is behind a link.
        home = self.home if is_within(self.start, self.home) else self.real(self.home)
        self.project = folders.project_root(self.start, home)
        # Only variables that hold paths are expanded, so that no secret finds its way into an intent.
        harmless = {name: value for name, value in env.items() if value.startswith("/") or name == "USER"}
        self.variables = {"TMPDIR": "/tmp", "SHELL": "/bin/sh", **harmless, "HOME": self.home}

    def expand(self, pattern: str) -> str:
        """A path pattern of the policy, with `~`, $VARIABLE or a path in the project made absolute."""
        first, slash, rest = pattern.partition("/")
        if first == "~" or first.startswith("$"):
            value = self._value_of(first)
            if not value:
                return f"{first}/{rest}"  # which no path fits
            return os.path.normpath(os.path.join(self.start, folders.expand_home(value, self.home), f"./{rest}"))
        if slash and first not in ("", "*", "**"):
            return os.path.normpath(f"{self.project}/{pattern}")
        return pattern.rstrip("/")

    def _value_of(self, variable: str) -> str:
        if variable == "~":
            return self.home
        if variable == "$HOOKWRIGHT_HOME":
            return self.state
        name = variable[1:].strip("{}")
        return self.variables.get(name) or self.env.get(name, "")

    def place_of(self, path: str, spelling: str, recursive: bool) -> Place:
        """Of a real path. `spelling` is how the call names it, and `recursive` whether it means all that lies below."""
        home = self.real(self.home)
        project = self.real(self.project)
        if is_within(home, project):
            # An agent that was started in HOME has no project, so only what it names from there is its own.
            relative = not spelling.startswith(("/", "~", ".."))
            is_below = is_within(path, project) and project not in (path, "/")
            if is_below and (relative or not recursive):
                return "project"
        elif is_within(path, project):
            return "whole" if path == project else "project"
        root = folders.project_root(os.path.dirname(path), home)
        if root != project and folders.main_checkout(root) == folders.main_checkout(project):
            return "project"  # another worktree of it
        # Where the disk ignores case, `/tmp/PROJECT` is the project and no scratch folder.
        if _holds(home, path) or _holds(path, home) or _holds(path, project):
            return "outside"
        return self._place_elsewhere(path)

    def _place_elsewhere(self, path: str) -> Place:
        for folder in folders.temporary_folders(self.env):
            for spelling in (folder, f"/private{folder}", self.real(folder)):  # macOS keeps /var in /private
                if is_within(path, spelling):
                    return "whole" if path == spelling else "temporary"
        return "outside"

    def by_way_of_home(self, real: str) -> str:
        """A real path as `~` would spell it, where HOME is behind a link."""
        home = self.real(self.home)
        return self.home + real[len(home) :] if is_within(real, home) else real

    def real(self, folder: str) -> str:
        if folder not in self._real:
            self._real[folder] = os.path.realpath(folder)
        return self._real[folder]


def _absolute(path: str, base: str) -> str:
    return os.path.abspath(os.path.join(base, path))


def _home_in(env: Mapping[str, str]) -> str:
    """What `~` means to a program with that environment. `expanduser` would go by this process's."""
    if "HOME" in env:
        return env["HOME"] or "/"
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir or "/"
    except KeyError:
        return "~"


def _holds(folder: str, path: str) -> bool:
    """On a disk that ignores case."""
    return is_within(path.casefold(), folder.casefold())
