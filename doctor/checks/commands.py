"""Checks of what each hook's command would run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ...agents.protocol import TOOL_EVENTS
from ...common.folders import is_within, temporary_folders
from ...common.machine import Machine
from ...installer.inventory import Inventory
from ...installer.inventory.hooks import FoundHook
from ...installer.inventory.programs import is_gone
from ..diagnosis import Diagnosis, unchecked
from ..findings import Code, Finding, about_hook
from ..repairs import removal

_PINNED = [
    f"/{folder}"
    for folder in (
        "Cellar/ Caskroom/ .nvm/versions/ .pyenv/versions/ .rbenv/versions/ .asdf/installs/ mise/installs/ "
        "node-versions/ fnm_multishells/ .volta/tools/image/ _npx/ uv/archive-v uv/environments-v pipx/.cache/ "
        "plugins/cache/"
    ).split()
]


def failing_commands(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        if not hook.entry.command:
            continue
        if hook.is_conditional:
            yield unchecked(hook, "whether it is added depends on the script around it")
        elif not hook.invocation.script.complete:
            yield _unparsable(hook)
        else:
            yield from _failures(hook, inventory.machine)


def _failures(hook: FoundHook, machine: Machine) -> Iterator[Finding]:
    # What depends on a test, or has an alternative, is the author's business.
    targets = hook.invocation.targets
    has_alternative = any(target.command.conditional for target in targets)
    findings: dict[str, Finding] = {}
    for target in targets:
        if target.command.conditional or (target.command.has_fallback and has_alternative):
            continue
        findings |= {found.message: found for found in Diagnosis(hook, target).findings() if found}
    yield from findings.values()
    unknown = [target.word.raw for target in targets if not target.is_known]
    if unknown and not hook.pack:
        yield unchecked(hook, f"`{unknown[0][:80]}` is only known when it runs")
    if 1 in hook.agent.protocol.blocking_exits and hook.event == "PreToolUse" and hook.invocation.script.commands:
        yield from _failing_test(hook, machine)


def _failing_test(hook: FoundHook, machine: Machine) -> Iterator[Finding]:
    test = hook.invocation.script.commands[0]
    if test.name != "test" or test.conditional or test.status_ignored or len(test.args) != 2:
        return
    flag, path = test.args
    if flag in ("-e", "-f", "-x") and path.startswith("/") and is_gone(Path(path)):
        message = f"{machine.show(path)} is gone, so the test for it fails and blocks every matching call"
        yield about_hook(hook, "orphaned-entry", "error", message, "end the command with `|| true`", removal(hook))


def _unparsable(hook: FoundHook) -> Finding:
    words = hook.entry.command.split(" ")[:12]
    # The path is the program, or the script after its interpreter.
    candidates = [" ".join(words[start:end]) for start in (0, 1) for end in range(start + 1, len(words) + 1)]
    for path in candidates:
        if "'" in path and os.path.isfile(path):
            message = f"the path {path} is not quoted, so the shell cannot read the command and exits with 2"
            return about_hook(hook, "unquoted-path", "error", message, "put it in double quotes")
    return unchecked(hook, "its shell syntax could not be read")


def fragile_paths(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        if hook.source.scope != "plugin":
            yield from _fragile_paths(hook)


def _fragile_paths(hook: FoundHook) -> Iterator[Finding]:
    targets = {target.path: target for target in hook.invocation.targets if target.path}
    for path, target in targets.items():
        text = target.word.text
        if hook.invocation.wanders(target) and not text.startswith(("~", "$")):
            message = f"`{text}` is relative, so the hook fails whenever the agent is in another folder"
            start = "~" if hook.file.is_users else hook.agent.launch.project_expression
            yield about_hook(hook, "relative-path", "warning", message, f"start the path with {start}/")
        elif not is_gone(path) and (found := fragility(str(path), hook.file.machine)):
            code, message = found
            yield about_hook(hook, code, "warning", message, "use a path that stays, such as a link in ~/.local/bin")


def fragility(path: str, machine: Machine) -> tuple[Code, str] | None:
    """A code and a message, if a path that works now will not last."""
    if any(folder in path for folder in _PINNED):
        return "pinned-path", f"{machine.show(path)} belongs to one version, so an upgrade will break the hook"
    lasting = any(is_within(path, str(folder)) for folder in (machine.home, machine.project, machine.state))
    temporary = not lasting and any(is_within(path, folder) for folder in temporary_folders(machine.env))
    if temporary and not is_within(path, str(machine.home.resolve())):
        return "temporary-path", f"{path} lies in a temporary folder, so a restart may break the hook"
    return None


def slow_starts(inventory: Inventory) -> Iterator[Finding]:
    for hook in inventory.hooks:
        if hook.event not in TOOL_EVENTS or hook.entry.handler.get("async"):
            continue
        for command in hook.invocation.script.commands:
            runner = " ".join([command.name, *command.args[:1]])
            if command.name in ("npx", "uvx", "bunx") or runner in ("pnpm dlx", "yarn dlx", "pipx run"):
                message = f"`{command.name}` looks its package up on every tool call, which adds to each one's time"
                level = "note" if command.conditional else "warning"
                yield about_hook(
                    hook, "slow-start", level, message, "install the package, and call its program directly"
                )
                break
