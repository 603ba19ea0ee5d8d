"""Holds the files of a tool call against the policy's path rules."""

from __future__ import annotations

import os

from ...shell import UNKNOWN
from .links import Aliases, Disk
from .patterns import covers, lies_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..intents.calls import ParsedCall
    from ..intents.model import Intent
    from ..workspace import Place, Workspace
    from .rules import Access, Rule

AGENT_SETTINGS = "<agent-settings>"
MAX_GLOB_MATCHES = 200
MAX_PATH = 4096

# The words of a rule's `access`, and the intents that each stands for.
_INTENTS: dict[Access, tuple[str, ...]] = {
    "read": ("read", "copy-from"),
    "copy": ("copy-from",),
    "write": ("write", "copy-to"),
    "delete": ("delete",),
    "move": ("move",),
    "chmod": ("chmod",),
}


class _File:
    """An intent's file, and the names that it goes by."""

    def __init__(self, intent: Intent, workspace: Workspace, guessed: bool) -> None:
        path = intent.path
        self.intent = intent
        self.guessed = guessed
        self.real = path
        self.sweeping = intent.recursive  # whether all that lies below it is affected
        self._globbed: list[str] = []
        self._removed = intent.access in ("delete", "move")
        self._on_disk = not path.startswith((UNKNOWN, "/dev/", "/proc/")) and len(path) <= MAX_PATH
        if not self._on_disk:
            return
        # Deleting a link leaves its target alone, unless a slash leads into it.
        follow = not self._removed or intent.spelling.endswith("/")
        self.real = _real(path, workspace, follow)
        if self._removed and path != "/" and os.path.isdir(path):  # `/` is often a cookie's or a site's
            self.sweeping = True
        if intent.glob:
            self._globbed = _globbed(path, workspace, follow)

    def names(self, aliases: Aliases) -> list[str]:
        names = list(dict.fromkeys([self.real, self.intent.path, *self._globbed]))
        if self._on_disk:
            names += [alias for name in names for alias in aliases.of(name, self.sweeping, self.intent.glob)]
            if not self._removed:
                names += aliases.hard_links(self.real)
        return names


def _real(path: str, workspace: Workspace, follow: bool) -> str:
    if follow and os.path.islink(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.join(workspace.real(folder), name)


def _globbed(path: str, workspace: Workspace, follow: bool) -> list[str]:
    """The shortest name that a glob stands for, and those that it finds."""
    folder, name = os.path.split(path)
    shortest = os.path.normpath(path.replace("*", ""))
    names = [shortest, _real(shortest, workspace, follow or name == "*")]
    if name != "*" and folder.count("*") <= 1:  # more could mean a search of the whole disk
        from glob import iglob
        from itertools import islice

        for found in islice(iglob(path), MAX_GLOB_MATCHES):
            names += found, _real(found, workspace, follow)
    return names


class _Patterns:
    """A rule's `paths` and `except`."""

    def __init__(self, paths: list[str], exceptions: list[str]) -> None:
        self._paths = paths
        self._exceptions = exceptions
        self._folded_paths = [path.casefold() for path in paths]
        self._folded_exceptions = [path.casefold() for path in exceptions]

    def protect(self, name: str, sweeping: bool) -> bool:
        """Whether they do on a disk that ignores case, or on one that does not: we cannot tell which it is.

        Taking the two apart keeps an exception from growing: `id_rsa.PUB` is still a key.
        """
        folded = name.casefold()
        if not _any_names(self._folded_paths, folded, sweeping):
            return False
        if not _any_names(self._folded_exceptions, folded):
            return True
        return _any_names(self._paths, name, sweeping) and not _any_names(self._exceptions, name)


def _any_names(patterns: list[str], name: str, sweeping: bool = False) -> bool:
    return any(covers(pattern, name) or (sweeping and lies_under(pattern, name)) for pattern in patterns)


class Files:
    def __init__(self, call: ParsedCall, trusted_paths: list[str]) -> None:
        self._workspace = call.workspace
        self._disk = Disk(call.workspace)
        self._files = _distinct_files(call)
        self._trusted = self._expanded(trusted_paths)

    def subjects(self, rule: Rule) -> Iterator[str]:
        """The names of those that the rule applies to."""
        files = [file for file in self._files if _has_access(file.intent, rule)]
        if not files:
            return
        exceptions = self._expanded(rule.exceptions or [])
        if rule.where is not None:
            files = [file for file in files if self._lies_in(file, rule.where, self._trusted + exceptions)]
        if rule.paths is None:
            # What is only guessed to be a file is often none, like the `/users/42` of a web service.
            yield from (file.intent.path for file in files if not file.guessed)
        elif files:
            yield from self._protected_names(files, self._expanded(rule.paths), exceptions)

    def _protected_names(self, files: list[_File], paths: list[str], exceptions: list[str]) -> Iterator[str]:
        patterns = _Patterns(paths, exceptions)
        aliases = Aliases(paths, self._disk)
        for file in files:
            for name in file.names(aliases):
                if patterns.protect(name, file.sweeping):
                    yield name

    def _lies_in(self, file: _File, places: list[Place], exempt: list[str]) -> bool:
        names = {file.real, file.intent.path, self._workspace.by_way_of_home(file.real)}
        if any(_any_names(exempt, name) for name in names):
            return False
        if file.real.startswith(UNKNOWN):
            return "unknown" in places
        path = _without_wildcards(file.real)
        return self._workspace.place_of(path, file.intent.spelling, file.intent.recursive) in places

    def _expanded(self, patterns: list[str]) -> list[str]:
        if AGENT_SETTINGS in patterns:
            from ... import agents

            patterns = [pattern for pattern in patterns if pattern != AGENT_SETTINGS]
            for agent in agents.every():
                patterns += agent.locations.guarded
        return [self._workspace.expand(pattern) for pattern in patterns]


def _distinct_files(call: ParsedCall) -> list[_File]:
    """An intent that is certain takes the place of an equal guess."""
    distinct: dict[object, tuple[Intent, bool]] = {}
    for intents, guessed in ((call.guesses, True), (call.intents, False)):
        for intent in intents:
            if intent.access != "fetch":
                key = intent.access, intent.path, intent.recursive, intent.spelling[:1], intent.spelling.endswith("/")
                distinct[key] = intent, guessed
    return [_File(intent, call.workspace, guessed) for intent, guessed in distinct.values()]


def _without_wildcards(path: str) -> str:
    """`build/*` and `build/$name` are as much as `build`."""
    while path != "/" and not os.path.basename(path).strip("*." + UNKNOWN):
        path = os.path.dirname(path)
    return path


def _has_access(intent: Intent, rule: Rule) -> bool:
    if rule.recursive is not None and rule.recursive != intent.recursive:
        return False
    return not rule.access or any(intent.access in _INTENTS[word] for word in rule.access)
