"""The surroundings that a command runs in, as one value that callers can replace."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from . import folders
from .errors import Refusal
from .state import state_folder


def refuse_windows() -> None:
    """Entries and stubs are written for a POSIX shell, and the writer relies on POSIX modes and owners."""
    if os.name == "nt" or sys.platform == "win32":
        raise Refusal("hookwright does not run on native Windows: use it, and your agents, inside WSL")


class Machine(NamedTuple):
    env: Mapping[str, str]
    home: Path
    state: Path
    cwd: Path
    project: Path
    system: Path  # the root under which /etc is looked for

    @classmethod
    def detect(cls, env: Mapping[str, str] | None = None, cwd: str | Path | None = None) -> "Machine":
        """This process's environment and working folder, unless others are given."""
        refuse_windows()
        env = dict(os.environ if env is None else env)
        home = folders.home_folder(env)
        cwd = os.path.realpath(cwd or ".")
        return cls(
            env=env,
            home=Path(home),
            state=Path(state_folder(env)),
            cwd=Path(cwd),
            project=Path(folders.project_root(cwd, os.path.realpath(home))),
            system=Path(env.get("HOOKWRIGHT_SYSTEM_ROOT") or "/"),
        )

    @property
    def in_project(self) -> bool:
        return str(self.project) != os.path.realpath(self.home)

    @property
    def main_checkout(self) -> Path:
        return Path(folders.main_checkout(str(self.project)))

    @property
    def folders_to_cwd(self) -> list[Path]:
        """Each folder from the project's root down to the working folder."""
        chain = [*reversed(self.cwd.parents), self.cwd]
        return chain[chain.index(self.project) :] if self.in_project else []

    def folder(self, variable: str, default: Path) -> Path:
        """The folder that a variable names. Like the agents, we take an empty one as unset."""
        value = self.env.get(variable)
        return Path(os.path.normpath(self.cwd / value)) if value else default

    def which(self, program: str) -> Path | None:
        folders = [""] if "/" in program else os.get_exec_path(self.env)
        paths = (os.path.abspath(os.path.join(self.cwd, folder, program.replace("\0", ""))) for folder in folders)
        return next((Path(path) for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), None)

    def refuse_foreign_home(self) -> None:
        """Under sudo, what we made would be private to root: no hook could run, and no later command write."""
        if os.geteuid() != 0:
            return
        written = [self.home] if self.state.is_relative_to(self.home) else [self.home, self.state]
        for folder in written:
            if folder.exists() and folder.stat().st_uid != 0 and not _is_roots_home(folder):
                problem = f"this runs as root, and {folder} belongs to another user"
                raise Refusal(problem, "run it as that user, without sudo; or set HOME to root's own")

    def show(self, path: object) -> str:
        return folders.shorten(path, self.home)


def _is_roots_home(folder: Path) -> bool:
    """In a container, it is often mounted from the host and has an owner from there."""
    return folder.resolve() == Path(os.path.expanduser("~root")).resolve()
