"""Checks of the scripts that lie in hooks folders."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ...common.files import MAX_SIZE, head_of, names_in, searchable
from ...common.folders import is_within
from ...installer.inventory import Inventory
from ...installer.inventory.hooks import FoundHook
from ...installer.operations.repair import RepairPlanner
from ...installer.plan.change import unwritable
from ...shell.programs import SCRIPT_SUFFIXES
from ..findings import Finding
from ..repairs import Repair

MAX_SCRIPT = 256 * 1024
MAX_DEPTH = 3

_NOT_SCRIPTS = ("node_modules", "__pycache__", "venv", "tests", "test", "__tests__", "__init__.py")
_IMPORTED = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb")  # these are named without their suffix
# All that a script which does nothing may say, once its spaces, quotes and brackets are taken out.
_IDLE = (
    "set-e set-u set-eu set-euopipefail importsys importjson importjson,sys pass true : exit exit0 sys.exit sys.exit0 "
    "process.exit0 cat>/dev/null cat>/dev/null2>&1 sys.stdin.read echo{} echo-n{} printf{} printf%s{} print{} "
    "printjson.dumps{} console.log{} process.stdout.write{}"
).split()


def unused_scripts(inventory: Inventory) -> Iterator[Finding]:
    found = {
        path: agent for folder, agent in _hook_folders(inventory).items() for path in _scripts_in(folder, MAX_DEPTH)
    }
    callers = _callers(inventory)
    texts = {path: head_of(path, MAX_SCRIPT).decode(errors="replace") for path in (*found, *callers)}
    uncalled = found.keys() - callers.keys()
    called = {os.path.realpath(path) for path in callers} if uncalled else set[str]()
    usage = _Usage(inventory, texts) if uncalled else None
    for path, text in texts.items():
        hooks = callers.get(path, [])
        agent = found.get(path) or hooks[0].agent.name
        if usage and not hooks and (os.path.realpath(path) in called or usage.mentions(path)):
            continue
        if _is_idle(text) and len(text) < MAX_SCRIPT and os.access(path, os.R_OK):
            yield _idle(agent, path, hooks)
        elif not hooks:
            message = "no setting and no other script here uses this script, so it never runs"
            fix = "wire it in or delete it, unless another project uses it"
            repair = _discard(path, hooks)
            yield Finding("orphaned-script", "warning", message, fix, agent=agent, file=path, line=1, repair=repair)


def _callers(inventory: Inventory) -> dict[Path, list[FoundHook]]:
    """The hooks that start each script, apart from our own scripts."""
    callers: dict[Path, list[FoundHook]] = {}
    state = str(inventory.machine.state)
    for hook in inventory.hooks:
        for target in hook.invocation.targets:
            if target.path and not is_within(str(target.path), state) and os.path.isfile(target.path):
                callers.setdefault(target.path, []).append(hook)
    return callers


def _idle(agent: str, path: Path, hooks: list[FoundHook]) -> Finding:
    message, fix = "this script does nothing", "delete it"
    if hooks:
        message += ", yet a hook starts it every time"
        fix += ", and its entries"
    return Finding(
        "leftover-stub", "warning", message, fix, agent=agent, file=path, line=1, repair=_discard(path, hooks)
    )


def _hook_folders(inventory: Inventory) -> dict[Path, str]:
    folders: dict[str, tuple[Path, str]] = {}
    for agent, source in inventory.sources:
        parent = source.path.parent
        # A project's own `hooks` folder, beside a settings file in its root, is none of our business.
        if source.editable and (parent.name.startswith(".") or parent.name == "hooks" or source.scope == "user"):
            folder = parent if parent.name == "hooks" else parent / "hooks"
            if os.path.isdir(folder):
                folders.setdefault(os.path.realpath(folder), (folder, agent.name))
    return dict(folders.values())


def _scripts_in(folder: Path, depth: int) -> Iterator[Path]:
    for name in names_in(folder):
        path = folder / name
        if name.startswith((".", "test_")) or name in _NOT_SCRIPTS or ".test." in name or ".spec." in name:
            continue
        if os.path.isdir(path):
            if depth > 1:
                yield from _scripts_in(path, depth - 1)
        elif os.path.isfile(path) and (name.endswith(SCRIPT_SUFFIXES) or head_of(path, 2) == b"#!"):
            yield path


def _is_idle(text: str) -> bool:
    lines = (line for line in text.splitlines() if not line.lstrip().startswith(("#", "//")))
    bare = str.maketrans("", "", " \t'\"()")
    statements = (part.replace("\\n", "").translate(bare) for line in lines for part in line.split(";"))
    return all(statement in _IDLE for statement in statements if statement)


class _Usage:
    """Which names the settings and the scripts mention. A name is enough: we would rather miss an orphan."""

    def __init__(self, inventory: Inventory, scripts: dict[Path, str]) -> None:
        paths = {source.path for _, source in inventory.sources}
        folders = {path.parent for path in paths if path.parent.name.startswith(".")}
        # Subagents, skills and commands can name hooks in their front matter.
        for folder in folders:
            for pattern in ("agents/*.md", "commands/*.md", "skills/*/*.md"):
                paths.update(folder.glob(pattern))
        self.settings = "\n".join(searchable(head_of(path)) for path in paths)
        self.in_settings = _words(self.settings)
        self.scripts = {path: _words(text) for path, text in scripts.items()}
        self.in_scripts = Counter(word for words in self.scripts.values() for word in words)
        everything = "\n".join([self.settings, *scripts.values()])
        # The folders of which every script may be run: by a glob, or by run-parts.
        self.swept = set(re.findall(r"(?<![\w.-])([\w.-]++)\\?\"?/\*", everything))
        self.swept.update(re.findall(r"run-parts .*?([\w.-]++)(?![/\w])", everything))

    def mentions(self, path: Path) -> bool:
        if path.name in self.in_settings or path.parent.name in self.swept:
            return True
        if (" " in path.name and path.name in self.settings) or f"'{path.stem}'" in self.settings:
            return True
        names = {path.name, path.stem} if path.suffix in _IMPORTED else {path.name}
        own = Counter(names & self.scripts[path])  # a script that names itself is not used by that
        return any(self.in_scripts[name] > own[name] for name in names)


def _words(text: str) -> set[str]:
    words = set(re.findall(r"[\w.-]+", text))
    return words | {part for word in words if "." in word for part in word.split(".")}


def _discard(path: Path, hooks: list[FoundHook]) -> Repair | None:
    sole_purpose = all(hook.file.is_editable and len(hook.invocation.script.commands) == 1 for hook in hooks)
    if not sole_purpose or path.is_symlink() or unwritable(path) or path.stat().st_size > MAX_SIZE:
        return None

    def stage(planner: RepairPlanner) -> None:
        planner.discard(path)
        for hook in hooks:
            planner.remove(hook)

    label = "move it to the backups, and remove its entries" if hooks else "move it to the backups"
    return Repair(label, stage)
