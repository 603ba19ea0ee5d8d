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
        self.home = folders.home_folder(env)
        self.state = folders.state_folder(env)
        self.cwd = os.path.abspath(cwd)
        self.project = folders.project_root(os.path.abspath(start or cwd), self.home)
        # Only variables that hold paths are expanded, so that no secret finds its way into an intent.
        self.variables = {name: value for name, value in env.items() if value.startswith("/") or name == "USER"}
        self.variables = {"TMPDIR": "/tmp", **self.variables, "HOME": self.home}

    def expand(self, pattern: str) -> str:
        """A path pattern of the policy, with `~`, $VARIABLE or a path in the project made absolute."""
        first, slash, rest = pattern.partition("/")
        if first == "~" or first.startswith("$"):
            known = {"~": self.home, "$HOOKWRIGHT_HOME": self.state}
            return known.get(first, self.variables.get(first[1:].strip("{}"), first)).rstrip("/") + slash + rest
        if slash and first not in ("", "*", "**"):
            return os.path.normpath(f"{self.project}/{pattern}")
        return pattern.rstrip("/")

    def place_of(self, intent: Intent, real: str) -> str:
        """One of "inside", "outside", "whole" (the project or a temporary folder itself) and "unknown"."""
        if real.startswith(UNKNOWN):
            return "unknown"
        # `build/*` and `build/$name` are as much as `build`.
        whole: str = real
        while os.path.basename(whole).strip("*." + UNKNOWN) == "" and whole != "/":
            whole = os.path.dirname(whole)
        home = os.path.realpath(self.home)
        for root in map(os.path.realpath, self._roots()):
            if is_within(home, root):
                # An agent that was started in HOME has no project, so only what it names from there is its own.
                relative = not intent.spelling.startswith(("/", "~", "..")) and self.cwd != "/"
                if is_within(whole, root) and whole != root and (relative or not intent.recursive) and root != "/":
                    return "inside"
            elif is_within(whole, root):
                return "whole" if whole == root else "inside"
        if is_within(whole, home) or is_within(home, whole) or is_within(os.path.realpath(self.project), whole):
            return "outside"
        for folder in folders.temporary_folders(self.env):
            if is_within(whole, folder):
                return "whole" if whole == folder else "inside"
        return "outside"

    def _roots(self) -> list[str]:
        here = folders.project_root(self.cwd, self.home)
        same_repository = here != self.project and folders.main_checkout(here) == folders.main_checkout(self.project)
        return [here, self.project] if same_repository else [self.project]
