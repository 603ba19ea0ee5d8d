"""Checks of what each hook's command would run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ...agents.protocol import TOOL_EVENTS
from ...common.folders import is_within, temporary_folders
from ...common.machine import Machine
from ...installer.inventory.programs import is_gone
from ..diagnosis import Diagnosis, unchecked
from ..findings import Finding
from ..survey import Hook, Survey

_PINNED = [
    f"/{folder}"
    for folder in (
        "Cellar/ Caskroom/ .nvm/versions/ .pyenv/versions/ .rbenv/versions/ .asdf/installs/ mise/installs/ "
        "node-versions/ fnm_multishells/ .volta/tools/image/ _npx/ uv/archive-v uv/environments-v pipx/.cache/ "
        "plugins/cache/"
    ).split()
]


def failing_commands(survey: Survey) -> Iterator[Finding]:
    for hook in (hook for hook in survey.hooks if hook.entry.command):
        if hook.is_conditional:
            yield unchecked(hook, "whether it is added depends on the script around it")
        elif not hook.script.complete:
            yield _unparsable(hook)
        else:
            yield from _failures(hook, survey.machine)


def _failures(hook: Hook, machine: Machine) -> Iterator[Finding]:
    # What depends on a test, or has an alternative, is the author's business.
    has_alternative = any(target.command.conditional for target in hook.targets)
    needed = [t for t in hook.targets if not t.command.conditional and not (t.command.has_fallback and has_alternative)]
    findings = (finding for target in needed for finding in Diagnosis(hook, target, machine).findings())
    yield from {finding.message: finding for finding in findings if finding}.values()
    unknown = [target.word.raw for target in hook.targets if not target.is_known]
    if unknown and not hook.pack:
        yield unchecked(hook, f"`{unknown[0][:80]}` is only known when it runs")
    if 1 in hook.agent.protocol.blocking_exits and hook.event == "PreToolUse" and hook.script.commands:
        yield from _failing_test(hook, machine)


def _failing_test(hook: Hook, machine: Machine) -> Iterator[Finding]:
    test = hook.script.commands[0]
    if test.name != "test" or test.conditional or test.status_ignored or len(test.args) != 2:
        return
    flag, path = test.args
    if flag in ("-e", "-f", "-x") and path.startswith("/") and is_gone(Path(path)):
        message = f"{machine.show(path)} is gone, so the test for it fails and blocks every matching call"
        yield hook.finding("orphaned-entry", "error", message, "end the command with `|| true`", hook.removal(False))


def _unparsable(hook: Hook) -> Finding:
    words = hook.entry.command.split(" ")[:12]
    for path in (" ".join(words[start:end]) for start in (0, 1) for end in range(start + 1, len(words) + 1)):
        if "'" in path and os.path.isfile(path):
            message = f"the path {path} is not quoted, so the shell cannot read the command and exits with 2"
            return hook.finding("unquoted-path", "error", message, "put it in double quotes")
    return unchecked(hook, "its shell syntax could not be read")


def fragile_paths(survey: Survey) -> Iterator[Finding]:
    machine = survey.machine
    for hook in (hook for hook in survey.hooks if hook.source.scope != "plugin"):
        for target in {target.path: target for target in hook.targets if target.path}.values():
            text = target.word.text
            if hook.wanders(target) and not text.startswith(("~", "$")):
                message = f"`{text}` is relative, so the hook fails whenever the agent is in another folder"
                start = "~" if hook.file.is_own else hook.agent.launch.project_expression
                yield hook.finding("relative-path", "warning", message, f"start the path with {start}/")
            elif target.path and not is_gone(target.path) and (found := fragility(str(target.path), machine)):
                yield hook.finding(
                    found[0], "warning", found[1], "use a path that stays, such as a link in ~/.local/bin"
                )


def fragility(path: str, machine: Machine) -> tuple[str, str] | None:
    """A code and a message, if a path that works now will not last."""
    if any(folder in path for folder in _PINNED):
        return "pinned-path", f"{machine.show(path)} belongs to one version, so an upgrade will break the hook"
    lasting = any(is_within(path, str(folder)) for folder in (machine.home, machine.project, machine.state))
    temporary = not lasting and any(is_within(path, folder) for folder in temporary_folders(machine.env))
    if temporary and not is_within(path, str(machine.home.resolve())):
        return "temporary-path", f"{path} lies in a temporary folder, so a restart may break the hook"
    return None


def slow_starts(survey: Survey) -> Iterator[Finding]:
    for hook in (hook for hook in survey.hooks if hook.event in TOOL_EVENTS and not hook.entry.handler.get("async")):
        for command in hook.script.commands:
            runner = " ".join([command.name, *command.args[:1]])
            if command.name in ("npx", "uvx", "bunx") or runner in ("pnpm dlx", "yarn dlx", "pipx run"):
                message = f"`{command.name}` looks its package up on every tool call, which adds to each one's time"
                level = "note" if command.conditional else "warning"
                yield hook.finding("slow-start", level, message, "install the package, and call its program directly")
                break
