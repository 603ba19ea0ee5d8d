"""Asks git which changed paths it ignores. Where it cannot say, only what it tracks is recorded."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ..common.folders import is_within, main_checkout
from ..common.machine import Machine

RULES = ".gitignore"


class _Answer(NamedTuple):
    error: str  # its first line, if git failed
    fields: list[str]


class Ignores:
    """A folder's path ends in a slash here, since git cannot tell that of one that is gone."""

    def __init__(self, machine: Machine, roots: list[str], warn: Callable[[str], None]) -> None:
        self._git = machine.which("git")
        self._roots = roots
        self._warn = warn
        # These would point git at another repository, or make it refuse every path.
        self._env = {
            name: value
            for name, value in machine.env.items()
            if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE") and not name.endswith("_PATHSPECS")
        }
        self._broken: set[str] = set()
        self._ruled = {folder for root in roots for folder in _folders_with_rules(root)}

    def among(self, paths: Collection[str]) -> set[str]:
        self._ruled.update(os.path.dirname(path) for path in paths if os.path.basename(path) == RULES)
        asked: dict[str, dict[str, list[str]]] = {}  # in each repository: what is asked about, and on whose behalf
        for path in paths:
            for repository, subject in self._questions(path):
                asked.setdefault(repository, {}).setdefault(subject, []).append(path)
        ignored: set[str] = set()
        for repository, subjects in asked.items():
            for subject in self._ignored_in(repository, list(subjects)):
                ignored.update(subjects[subject])
        return ignored

    def _questions(self, path: str) -> Iterator[tuple[str, str]]:
        """Its repository is asked about the path, and each around that about the one inside: it may be vendored."""
        subject = path
        for folder in _parents(path):
            if self._git and _is_repository(folder):
                yield folder, subject
                is_worktree = main_checkout(folder) != folder  # agents keep theirs in an ignored folder
                if is_worktree or any(is_within(root, folder) for root in self._roots):
                    return
                subject = f"{folder}/"

    def _ignored_in(self, repository: str, paths: list[str]) -> set[str]:
        linked = {path for path in paths if any(map(os.path.islink, _folders_of(path, repository)))}
        doubtful = linked | self._matched(repository, [path for path in paths if path not in linked])
        # A cache or a virtual environment has its own rules, which go with it. This is looked at after git has run.
        doubtful.update(path for path in paths if self._lost_its_rules(path, repository))
        if not doubtful:
            return set()
        tracked = {f"{repository}/{name}" for name in self._run(repository, "ls-files", "-z").fields}
        return {path for path in doubtful if path.removesuffix("/") not in tracked}

    def _lost_its_rules(self, path: str, repository: str) -> bool:
        ruled = self._ruled.intersection(_folders_of(path, repository))
        return any(not os.path.exists(f"{folder}/{RULES}") for folder in ruled) and not os.path.lexists(path)

    def _matched(self, repository: str, paths: list[str]) -> set[str]:
        """Those that a rule matches, and those that git refuses to judge."""
        matched: set[str] = set()
        while paths:
            # With its index, git would stop at the first path in a submodule.
            options = "--no-index", "--stdin", "-z", "--verbose", "--non-matching"
            answer = self._run(repository, "check-ignore", *options, given="\0".join(paths))
            rules = answer.fields[2::4]  # for each path: the file of rules, the line, the rule, and the path
            matched.update(path for path, rule in zip(paths, rules, strict=False) if rule and not rule.startswith("!"))
            if len(rules) >= len(paths):
                break
            if self._is_broken(repository, answer.error):
                return matched.union(paths)
            refused, *paths = paths[len(rules) :]
            matched.add(refused)
        return matched

    def _is_broken(self, repository: str, error: str) -> bool:
        if not self._run(repository, "rev-parse", "--show-toplevel").error:
            return False
        if repository not in self._broken:
            self._broken.add(repository)
            self._warn(f"git cannot say what {repository} ignores, so changes there are not recorded: {error}")
        return True

    def _run(self, repository: str, *arguments: str, given: str = "") -> _Answer:
        # A repository's own settings could name a program for fsmonitor, which git would run.
        command = [str(self._git), "-c", "core.fsmonitor=false", "-C", repository, *arguments]
        done = subprocess.run(command, input=os.fsencode(given), capture_output=True, env=self._env)
        error = os.fsdecode(done.stderr).partition("\n")[0] if done.returncode > 1 else ""
        return _Answer(error, os.fsdecode(done.stdout).split("\0")[:-1])


def _is_repository(folder: str) -> bool:
    return os.path.isfile(f"{folder}/.git") or os.path.exists(f"{folder}/.git/HEAD")


def _parents(path: str) -> Iterator[str]:
    folder = os.path.dirname(path.removesuffix("/"))
    while folder != os.path.dirname(folder):
        yield folder
        folder = os.path.dirname(folder)


def _folders_of(path: str, repository: str) -> list[str]:
    """Those below the repository's own, with the path itself if it is one."""
    return [folder for folder in _parents(f"{path}x") if len(folder) > len(repository)]


def _folders_with_rules(root: str) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        if ".git" in folders:
            folders.remove(".git")
        if RULES in files:
            yield folder
