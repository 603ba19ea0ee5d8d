"""Where a tool call takes place, and so which paths are the agent's to change."""

from __future__ import annotations

import os

from ..common import folders
from ..common.folders import is_within
from ..common.state import state_folder
from ..shell import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .intents.model import Intent


class Workspace:
    def __init__(self, env: Mapping[str, str], cwd: str, start: str = "") -> None:
        """`start` is the folder in which the agent was started, if it says."""
        self.env = env
        self._real: dict[str, str] = {}
        self.home = folders.home_folder(env)
        self.state = state_folder(env)
        self.cwd = os.path.abspath(cwd)
        self.start = os.path.abspath(start or cwd)
        # An agent reports its folder by the real path, also where HOME is behind a link.
        home = self.home if is_within(self.start, self.home) else self.real(self.home)
        self.project = folders.project_root(self.start, home)
        # Only variables that hold paths are expanded, so that no secret finds its way into an intent.
        self.variables = {name: value for name, value in env.items() if value.startswith("/") or name == "USER"}
        self.variables = {"TMPDIR": "/tmp", "SHELL": "/bin/sh", **self.variables, "HOME": self.home}

    def expand(self, pattern: str) -> str:
        """A path pattern of the policy, with `~`, $VARIABLE or a path in the project made absolute."""
        first, slash, rest = pattern.partition("/")
        if first == "~" or first.startswith("$"):
            known = {"~": self.home, "$HOOKWRIGHT_HOME": self.state}
            name = first[1:].strip("{}")
            value = known.get(first) or self.variables.get(name) or self.env.get(name)
            if not value:
                return f"{first}/{rest}"  # which no path fits
            return os.path.normpath(os.path.join(self.start, folders.expand_home(value, self.home), f"./{rest}"))
        if slash and first not in ("", "*", "**"):
            return os.path.normpath(f"{self.project}/{pattern}")
        return pattern.rstrip("/")

    def place_of(self, intent: Intent, real: str) -> str:
        """One of "project", "temporary", "whole" (either of those itself), "outside" and "unknown"."""
        if real.startswith(UNKNOWN):
            return "unknown"
        # `build/*` and `build/$name` are as much as `build`.
        whole: str = real
        while os.path.basename(whole).strip("*." + UNKNOWN) == "" and whole != "/":
            whole = os.path.dirname(whole)
        home, project = self.real(self.home), self.real(self.project)
        if is_within(home, project):
            # An agent that was started in HOME has no project, so only what it names from there is its own.
            relative = not intent.spelling.startswith(("/", "~", ".."))
            if is_within(whole, project) and whole != project != "/" and (relative or not intent.recursive):
                return "project"
        elif is_within(whole, project):
            return "whole" if whole == project else "project"
        root = folders.project_root(os.path.dirname(whole), home)
        if root != project and folders.main_checkout(root) == folders.main_checkout(project):
            return "project"  # another worktree of it
        # Where the disk ignores case, `/tmp/PROJECT` is the project and no scratch folder.
        folded, home, project = whole.casefold(), home.casefold(), project.casefold()
        if is_within(folded, home) or is_within(home, folded) or is_within(project, folded):
            return "outside"
        return self._place_elsewhere(whole)

    def _place_elsewhere(self, path: str) -> str:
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
