"""Where a tool call takes place, and so which paths are the agent's to change."""

from __future__ import annotations

import os

from ..common import folders
from ..common.folders import is_within
from ..common.shell import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from .intents import Intent


class Scene:
    def __init__(self, env: Mapping[str, str], cwd: str, start: str = "") -> None:
        """`start` is the folder in which the agent was started, if it says."""
        self.env = env
        self._real: dict[str, str] = {}
        self.home = folders.home_folder(env)
        self.state = folders.state_folder(env)
        self.cwd = os.path.abspath(cwd)
        self.project = folders.project_root(os.path.abspath(start or cwd), self.home)
        # Only variables that hold paths are expanded, so that no secret finds its way into an intent.
        self.variables = {name: value for name, value in env.items() if value.startswith("/") or name == "USER"}
        self.variables = {"TMPDIR": "/tmp", "SHELL": "/bin/sh", **self.variables, "HOME": self.home}

    def expand(self, pattern: str) -> str:
        """A path pattern of the policy, with `~`, $VARIABLE or a path in the project made absolute."""
        first, slash, rest = pattern.partition("/")
        if first == "~" or first.startswith("$"):
            known = {"~": self.home, "$HOOKWRIGHT_HOME": self.state}
            return os.path.normpath(f"{known.get(first) or self.variables.get(first[1:].strip('{}'), first)}/{rest}")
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
        if is_within(whole, home) or is_within(home, whole) or is_within(project, whole):
            return "outside"
        for folder in folders.temporary_folders(self.env):
            if is_within(whole, folder):
                return "whole" if whole == folder else "temporary"
        return "outside"

    def real(self, folder: str) -> str:
        if folder not in self._real:
            self._real[folder] = os.path.realpath(folder)
        return self._real[folder]
