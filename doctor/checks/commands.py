"""Checks of what each hook's command would run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...agents.dialect import TOOL_EVENTS
from ...common.files import MAX_SIZE
from ...common.folders import is_within, temporary_folders
from ...common.machine import Machine
from ...common.shell.programs import language
from ...installer.plan import unwritable
from ..findings import Finding
from ..repairs import Repair
from ..survey import Hook, Survey
from ..targets import Target, head_of, is_gone, spaced_path

_PINNED = [
    f"/{folder}"
    for folder in (
        "Cellar/ Caskroom/ .nvm/versions/ .pyenv/versions/ .rbenv/versions/ .asdf/installs/ mise/installs/ "
        "node-versions/ fnm_multishells/ .volta/tools/image/ _npx/ uv/archive-v uv/environments-v pipx/.cache/ "
        "plugins/cache/"
    ).split()
]
_REMOVABLE_DISKS = ("/mnt", "/media", "/Volumes", "/run/media", "/net")
_BLOCKS = {"UserPromptSubmit": "rejects every prompt", "Stop": "keeps every turn from ending"}


def failing_commands(survey: Survey) -> Iterator[Finding]:
    for hook in (hook for hook in survey.hooks if hook.entry.command):
        script, found = hook.script, hook.targets
        if not script.complete:
            yield _unparsable(hook)
            continue
        # What depends on a test, or has an alternative, is the author's business.
        has_alternative = any(target.command.conditional for target in found)
        needed = [t for t in found if not t.command.conditional and not (t.command.excused and has_alternative)]
        findings = (f for target in needed for f in _Diagnosis(survey, hook, target, found).findings())
        yield from {finding.message: finding for finding in findings if finding}.values()
        if (
            unknown := next((target.word.raw for target in found if not target.is_known), None)
            if not hook.pack
            else None
        ):
            yield _unchecked(hook, f"`{unknown[:80]}` is only known when it runs")


def _unchecked(hook: Hook, why: str) -> Finding:
    return hook.finding("unchecked", "note", f"this command was not checked: {why}", "nothing, if it works")


def _unparsable(hook: Hook) -> Finding:
    words = hook.entry.command.split(" ")[:12]
    for path in (" ".join(words[start:end]) for start in (0, 1) for end in range(start + 1, len(words) + 1)):
        if "'" in path and os.path.isfile(path):
            message = f"the path {path} is not quoted, so the shell cannot read the command and exits with 2"
            return hook.finding("unquoted-path", "error", message, "put it in double quotes")
    return _unchecked(hook, "its shell syntax could not be read")


class _Diagnosis:
    def __init__(self, survey: Survey, hook: Hook, target: Target, siblings: list[Target]) -> None:
        self.survey, self.machine, self.hook, self.target, self.siblings = (
            survey,
            survey.machine,
            hook,
            target,
            siblings,
        )

    def findings(self) -> Iterator[Finding | None]:
        target, path = self.target, self.target.path
        if path is None:
            if target.is_known and target.command.own_path and not self.survey.which(target.word.text):
                yield self._not_on_path()
        elif not os.path.isfile(path) and (meant := spaced_path(target)):
            problem = f"the shell splits {self.machine.show(meant)} at its space"
            yield self._failure("unquoted-path", problem, "put the path, or the variable in it, in double quotes")
        elif is_gone(path):
            yield self._gone(path)
        elif not target.is_script:
            yield self._not_executable(path)
            yield self._bad_shebang(head_of(path, 256).partition(b"\n")[0], self.machine.show(path))

    def _failure(
        self, code: str, problem: str, fix: str, repair: Repair | None = None, level: str = "error"
    ) -> Finding:
        level = "warning" if self.target.command.excused else level
        return self.hook.finding(code, level, f"{problem}, so {self._outcome()}", fix, repair)

    def _outcome(self) -> str:
        hook, command = self.hook, self.target.command
        handler = hook.entry.handler
        # These exit with 2 when their script is missing, and to an agent 2 means "block".
        exits_2 = self.target.is_script and (
            language(command) in ("python", "perl") or command.name in ("sh", "dash", "uv")
        )
        strict = hook.agent.fails_closed or handler.get("onFailure") == "block" or handler.get("failClosed") is True
        if command.forgiven or handler.get("async") or not (exits_2 or strict):
            return "the hook cannot do its work"
        how = "exits with 2" if exits_2 else "fails"
        if hook.event == "PreToolUse":
            tools = "tool" if hook.entry.matcher in (None, "", "*", ".*") else hook.entry.matcher
            return f"the hook {how} and blocks every {tools} call"
        return (
            f"the hook {how} and {_BLOCKS[hook.event]}"
            if hook.event in _BLOCKS and exits_2
            else "the hook fails every time"
        )

    def _not_on_path(self) -> Finding | None:
        name = self.target.word.text
        if self.target.command.excused:  # `notify-send ... || true` is how people say "if this machine has it"
            return None
        fix = f"install {name} or give its full path; or remove the entry"
        return self._failure("orphaned-entry", f"`{name}` is not on PATH", fix, self.hook.removal(False))

    def _gone(self, path: Path) -> Finding | None:
        hook, target, shown = self.hook, self.target, self.machine.show(path)
        follows_project = re.search(
            r"PROJECT_DIR|rev-parse|PWD|\bpwd\b", hook.entry.command + str(hook.entry.handler.get("args"))
        )
        fixed_folder = hook.agent.hook_folder(hook.source, self.machine) is not None
        if target.word.text.startswith(("~", "$")) and "args" in hook.entry.handler:
            problem = f"with `args` there is no shell to expand {target.word.text}"
            return self._failure("orphaned-entry", problem, "write the full path")
        if hook.source.scope not in ("project", "local") and (
            follows_project or (target.is_relative and not fixed_folder)
        ):
            # One of the user's hooks that runs a script of whichever project is open: others may well have it.
            if not self.machine.in_project:
                return None if target.is_relative else _unchecked(hook, "it depends on the project")
            return self._failure(
                "orphaned-entry",
                f"this project has no {shown}",
                "test for it first: [ -e FILE ] && ...",
                level="warning",
            )
        if os.path.islink(path):
            problem = f"{shown} is a link to {os.readlink(path)}, which is gone"
            return self._failure("orphaned-entry", problem, "mend the link, or remove the entry", hook.removal(False))
        repair = hook.removal(self._is_surely_dead(path))
        return self._failure("orphaned-entry", f"{shown} is gone", "put it back, or remove the entry", repair)

    def _is_surely_dead(self, path: Path) -> bool:
        """The path means the same everywhere, and nothing else in the command is worth keeping."""
        target, chain = self.target, [self.target.command]
        while chain[-1].parent:
            chain.append(chain[-1].parent)
        others = (
            t
            for t in self.siblings
            if t is not target and (t.command not in chain or t.is_script) and t.command.own_path
        )
        worthless = all(other.path is not None and is_gone(other.path) for other in others)
        speaks = any(c.name in ("echo", "printf") and not c.conditional for c in self.hook.script.commands)
        variables = set(re.findall(r"\$\{?(\w+)", target.word.raw)) - {"HOME", self.hook.agent.project_variable}
        detached = any(is_within(str(path), folder) for folder in _REMOVABLE_DISKS) or any(
            os.path.islink(folder) and is_gone(folder) for folder in path.parents
        )
        return worthless and not (speaks or variables or detached or target.is_relative)

    def _not_executable(self, path: Path) -> Finding | None:
        shown = self.machine.show(path)
        if os.path.isdir(path):
            return self._failure("not-executable", f"{shown} is a folder", "name the script in it")
        if os.path.isfile(path) and not os.access(path, os.X_OK):
            real = path.resolve()
            own = self.hook.file.is_own and not (self.machine.in_project and real.is_relative_to(self.machine.project))
            repair = Repair(
                "make it executable",
                own,
                lambda mender: mender.chmod(real, add=0o100 | (real.stat().st_mode & 0o044) >> 2),
            )
            able = not unwritable(real) and real.stat().st_size <= MAX_SIZE and "/plugins/" not in str(real)
            return self._failure(
                "not-executable", f"{shown} is not executable", f"chmod +x {shown}", repair if able else None
            )
        return None

    def _bad_shebang(self, line: bytes, shown: str) -> Finding | None:
        if not line.startswith(b"#!"):
            return None
        if line.endswith(b"\r"):
            return self._failure("crlf-shebang", f"the first line of {shown} ends in CRLF", "save it with LF line ends")
        program, *arguments = os.fsdecode(line[2:]).replace("\0", "").split() or [""]
        if os.path.basename(program) == "env" and os.path.exists(program):
            program = next((word for word in arguments if not word.startswith("-") and "=" not in word), "env")
        if program and not self.survey.which(program) and (self.target.command.own_path or "/" in program):
            problem = f"{shown} needs {program}, which is missing"
            return self._failure("interpreter-missing", problem, "install it, or correct the script's first line")
        return None


def fragile_paths(survey: Survey) -> Iterator[Finding]:
    machine = survey.machine
    for hook in (hook for hook in survey.hooks if hook.source.scope != "plugin"):
        moves = any(command.name in ("cd", "pushd") for command in hook.script.commands)
        for target in {target.path: target for target in hook.targets if target.path}.values():
            text = target.word.text
            if target.is_relative:
                if not moves and not hook.agent.hook_folder(hook.source, machine) and not text.startswith(("~", "$")):
                    message = f"`{text}` is relative, so the hook fails whenever the agent is in another folder"
                    start = "~" if hook.file.is_own else hook.agent.project_expression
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
