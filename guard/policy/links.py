"""The names that a policy's paths have behind links. Dotfiles are often links into a repository."""

from __future__ import annotations

import os

from ...common.folders import is_within
from .patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..workspace import Workspace

MAX_ENTRIES = 2000  # of one folder
MAX_HOPS = 40
# Links here are the system's, and one that leads here only switches something off.
_NOT_FILES = ("/dev/", "/proc/")


class Disk:
    """What has been looked up for one call."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._listings: dict[str, list[os.DirEntry[str]]] = {}
        self._is_link: dict[str, bool] = {}

    def is_link(self, path: str) -> bool:
        if path not in self._is_link:
            self._is_link[path] = os.path.islink(path)
        return self._is_link[path]

    def named_by(self, pattern: str) -> Iterator[str]:
        """The paths that a pattern protects and that may be links, with the folders on the way to them."""
        if pattern.startswith("/"):
            yield from self._along(pattern)
        elif not pattern.startswith("$"):  # it holds anywhere, but we cannot search everywhere
            relative = pattern.lstrip("*/") if "/" in pattern else pattern
            for folder in dict.fromkeys((self.workspace.home, self.workspace.project, self.workspace.start)):
                yield from self._along(f"{folder}/{relative}")

    def _along(self, pattern: str) -> Iterator[str]:
        if pattern.startswith(_NOT_FILES):
            return
        path = ""
        for name in pattern.strip("/").split("/"):
            if "*" in name:
                folded = name.casefold()
                for entry in self._listing(path or "/"):
                    if matches(folded, entry.name.casefold()):
                        yield entry.path
                return
            path = f"{path}/{name}"
            yield path
        yield from self._inside(path)

    def _inside(self, folder: str) -> Iterator[str]:
        # A project's own links, such as those of node_modules or .git/hooks, lead to code that is there to be edited.
        project = self.workspace.project
        in_project = is_within(folder, project) and not is_within(self.workspace.home, project)
        for entry in self._listing(folder):
            is_folder = os.path.isdir(entry.path)
            if not (in_project and is_folder):
                yield entry.path
            if is_folder and not in_project:
                yield from (inner.path for inner in self._listing(entry.path))

    def _listing(self, folder: str) -> list[os.DirEntry[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = []
            try:
                with os.scandir(folder) as entries:
                    listing += (entry for entry, _ in zip(entries, range(MAX_ENTRIES), strict=False))
                self._is_link |= {entry.path: entry.is_symlink() for entry in listing}
            except (OSError, ValueError):
                pass
        return self._listings[folder]

    def targets(self, link: str) -> Iterator[str]:
        """Each path that a link turns into as it is followed: deleting any link on the way breaks it."""
        path = link
        for _ in range(MAX_HOPS):
            hop = next((folder for folder in _from_root(path) if self.is_link(folder)), None)
            if hop is None:
                break
            path = os.path.normpath(os.path.join(os.path.dirname(hop), os.readlink(hop)) + path[len(hop) :])
            yield path
        yield os.path.realpath(link)


class Aliases:
    """Turns the real name of a file into those by which some patterns know it."""

    def __init__(self, patterns: Iterable[str], disk: Disk) -> None:
        self.paths = list(dict.fromkeys(path for pattern in patterns for path in disk.named_by(pattern)))
        self.links: list[tuple[str, str]] = []  # where it leads, and the link
        for path in self.paths:
            if disk.is_link(path):
                targets = dict.fromkeys(disk.targets(path))
                self.links += [(target, path) for target in targets if not target.startswith(_NOT_FILES)]

    def of(self, real: str, sweeping: bool, glob: bool) -> Iterator[str]:
        """With `sweeping`, also those of what lies below it."""
        folded = real.casefold()
        for target, link in self.links:
            folded_target = target.casefold()
            if is_within(folded, folded_target):
                below_target = real.split("/")[target.count("/") + 1 :]
                yield "/".join([link, *below_target])
            elif (sweeping and is_within(folded_target, folded)) or (glob and _glob_finds(folded, folded_target)):
                yield link

    def hard_links(self, real: str) -> list[str]:
        status = _status(real)
        if status is None or status.st_nlink < 2 or os.path.isdir(real):
            return []
        return [path for path in self.paths if (other := _status(path)) and os.path.samestat(status, other)]


def _glob_finds(glob: str, path: str) -> bool:
    """A shell's `*` matches no slash, and no dot that starts a name."""
    same_shape = glob.count("/") == path.count("/") and glob.count("/.") == path.count("/.")
    return same_shape and matches(glob, path)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _from_root(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(2, len(parts) + 1)]
