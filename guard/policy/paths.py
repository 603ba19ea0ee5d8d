"""Holds the files of a tool call against the policy's path rules."""

from __future__ import annotations

import os

from ...common.values import Object
from ...shell import UNKNOWN
from .links import Aliases, Disk
from .patterns import covers, lies_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..intents.calls import ParsedCall
    from ..intents.model import Intent
    from ..workspace import Workspace

AGENT_SETTINGS = "<agent-settings>"
MAX_GLOB_MATCHES = 200

# The words of a rule's `access`, and the intents that each stands for.
_ACCESSES = {"read": ("read", "copy-from"), "copy": ("copy-from",), "write": ("write", "copy-to")}


class _File:
    """An intent's file, and the names that it goes by."""

    def __init__(self, intent: Intent, workspace: Workspace, guessed: bool) -> None:
        self.intent, self.guessed = intent, guessed
        path = intent.path
        self.real, self.found = path, []
        self.sweeping = intent.recursive  # whether all that lies below it is affected
        self.on_disk = not path.startswith((UNKNOWN, "/dev/", "/proc/")) and len(path) <= 4096
        if self.on_disk:
            # Deleting a link leaves its target alone, unless a slash leads into it.
            removes = intent.access in ("delete", "move")
            follow = not removes or intent.spelling.endswith("/")
            self.real = _real(path, workspace, follow)
            self.sweeping |= removes and path != "/" and os.path.isdir(path)  # `/` is often a cookie's or a site's
            self.found = _globbed(path, workspace, follow) if intent.glob else []

    def names(self, aliases: Aliases) -> list[str]:
        names = list(dict.fromkeys([self.real, self.intent.path, *self.found]))
        if self.on_disk:
            names += [alias for name in names for alias in aliases.of(name, self.sweeping, self.intent.glob)]
            if self.intent.access not in ("delete", "move"):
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
        self.exact = paths, exceptions
        self.folded = [path.casefold() for path in paths], [path.casefold() for path in exceptions]

    def protect(self, name: str, sweeping: bool) -> bool:
        """Whether they do on a disk that ignores case, or on one that does not: we cannot tell which it is.

        Taking the two apart keeps an exception from growing: `id_rsa.PUB` is still a key.
        """
        folded = name.casefold()
        if not _any_names(self.folded[0], folded, sweeping):
            return False
        if not _any_names(self.folded[1], folded):
            return True
        return _any_names(self.exact[0], name, sweeping) and not _any_names(self.exact[1], name)


def _any_names(patterns: list[str], name: str, sweeping: bool = False) -> bool:
    return any(covers(pattern, name) or (sweeping and lies_under(pattern, name)) for pattern in patterns)


class Files:
    def __init__(self, action: ParsedCall, trusted_paths: list[str]) -> None:
        self.workspace = workspace = action.workspace
        self.disk = Disk(workspace)
        distinct: dict[object, tuple[Intent, bool]] = {}
        for intents, guessed in ((action.guesses, True), (action.intents, False)):
            for intent in intents:
                key = intent.access, intent.path, intent.recursive, intent.spelling[:1], intent.spelling.endswith("/")
                distinct[key] = intent, guessed
        self.files = [
            _File(intent, workspace, guessed) for intent, guessed in distinct.values() if intent.access != "fetch"
        ]
        self.trusted = self._expanded(trusted_paths) if self.files else []

    def subjects(self, rule: Object) -> Iterator[str]:
        """The names of those that the rule applies to."""
        files = [file for file in self.files if _has_access(file.intent, rule)]
        if not files:
            return
        exceptions = self._expanded(rule.get("except", []))
        if "where" in rule:
            files = [file for file in files if self._lies_in(file, rule["where"], self.trusted + exceptions)]
        if "paths" not in rule:
            # What is only guessed to be a file is often none, like the `/users/42` of a web service.
            yield from (file.intent.path for file in files if not file.guessed)
        elif files:
            paths = self._expanded(rule["paths"])
            patterns, aliases = _Patterns(paths, exceptions), Aliases(paths, self.disk)
            for file in files:
                yield from (name for name in file.names(aliases) if patterns.protect(name, file.sweeping))

    def _lies_in(self, file: _File, places: list[str], exempt: list[str]) -> bool:
        names = file.real, file.intent.path, self.workspace.by_way_of_home(file.real)
        if any(_any_names(exempt, name) for name in dict.fromkeys(names)):
            return False
        return self.workspace.place_of(file.intent, file.real) in places

    def _expanded(self, patterns: list[str]) -> list[str]:
        if AGENT_SETTINGS in patterns:
            from ... import agents

            patterns = [*patterns, *(pattern for agent in agents.every() for pattern in agent.locations.guarded)]
        return [self.workspace.expand(pattern) for pattern in patterns if pattern != AGENT_SETTINGS]


def _has_access(intent: Intent, rule: Object) -> bool:
    accesses = [access for word in rule.get("access", ()) for access in _ACCESSES.get(word, (word,))]
    return (not accesses or intent.access in accesses) and rule.get("recursive", intent.recursive) == intent.recursive
