"""Why one program or script of a hook cannot run, what that does to the agent, and what would mend it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..agents.terms import Level
from ..common.files import MAX_SIZE, head_of
from ..installer.inventory.hooks import FoundHook
from ..installer.inventory.programs import Target, is_gone, spaced_path
from ..installer.inventory.sharing import is_behind_link
from ..installer.plan.change import unwritable
from ..shell.programs import language
from .findings import Code, Finding, about_hook
from .other_homes import other_home, with_tilde
from .repairs import Repair, removal

_FILLED_BY_TOOLS = ("plugins", "extensions", "node_modules", ".venv", "venv", "dist", "build", "target")
_BLOCKS = {"UserPromptSubmit": "rejects every prompt", "Stop": "keeps every turn from ending"}


def unchecked(hook: FoundHook, why: str) -> Finding:
    return about_hook(hook, "unchecked", "note", f"this command was not checked: {why}", "nothing, if it works")


class Diagnosis:
    def __init__(self, hook: FoundHook, target: Target) -> None:
        self.hook = hook
        self.target = target
        self.machine = hook.file.machine

    def findings(self) -> Iterator[Finding | None]:
        target, path = self.target, self.target.path
        if path is None:
            if (
                target.is_known
                and target.command.uses_initial_path
                and not self.hook.file.environment.which(target.word.text)
            ):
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
        self, code: Code, problem: str, fix: str, repair: Repair | None = None, level: Level = "error"
    ) -> Finding:
        if self.target.command.has_fallback:
            level = "warning"
        blockage = self._blockage()
        message = f"{problem}, so the hook {blockage or 'cannot do its work'}"
        return about_hook(self.hook, code, level, message, fix, repair)._replace(blocks=bool(blockage))

    def _blockage(self) -> str:
        hook, command = self.hook, self.target.command
        handler = hook.entry.handler
        # These exit with 2 when their script is missing, and to an agent 2 means "block".
        exits_2 = self.target.is_script and (
            language(command) in ("python", "perl") or command.name in ("sh", "dash", "uv")
        )
        strict = (
            hook.agent.protocol.fails_closed or handler.get("onFailure") == "block" or handler.get("failClosed") is True
        )
        if command.status_ignored or handler.get("async") or not (exits_2 or strict):
            return ""
        if hook.event == "PreToolUse":
            tools = "tool" if hook.entry.matcher in (None, "", "*", ".*") else hook.entry.matcher
            return f"{'exits with 2' if exits_2 else 'fails'} and blocks every {tools} call"
        return f"exits with 2 and {_BLOCKS[hook.event]}" if hook.event in _BLOCKS and exits_2 else ""

    def _not_on_path(self) -> Finding | None:
        name = self.target.word.text
        if self.target.command.has_fallback:  # `notify-send ... || true` is how people say "if this machine has it"
            return None
        fix = f"install {name} or give its full path; or remove the entry"
        return self._failure("orphaned-entry", f"`{name}` is not on PATH", fix, removal(self.hook))

    def _gone(self, path: Path) -> Finding | None:
        hook, target = self.hook, self.target
        shown = self.machine.show(path)
        if target.word.text.startswith(("~", "$")):
            why = "its quotes keep the shell from expanding"
            if "args" in hook.entry.handler:
                why = "with `args` there is no shell to expand"
            return self._failure("orphaned-entry", f"{why} {target.word.text}", "write the full path")
        names_project = re.search(r"PROJECT_DIR|rev-parse|PWD|\bpwd\b", str(hook.entry.handler))
        if hook.source.scope not in ("project", "local") and (names_project or hook.invocation.wanders(target)):
            # One of the user's hooks that runs a script of whichever project is open: others may well have it.
            if not self.machine.in_project:
                return unchecked(hook, "it depends on the project, and this folder is none")
            problem, fix = f"this project has no {shown}", "test for it first: test ! -e FILE || ..."
            return self._failure("orphaned-entry", problem, fix, level="warning")
        if os.path.islink(path):
            problem = f"{shown} is a link to {os.readlink(path)}, which is gone"
            return self._failure("orphaned-entry", problem, "mend the link, or remove the entry", removal(hook))
        home = other_home(path, self.machine)
        old, new = target.word.raw, with_tilde(target.word.raw, home)
        if home and "args" not in hook.entry.handler and old != new and old in hook.entry.command:
            repair = Repair("start the path with ~", lambda planner: planner.replace_word(hook, old, new))
            problem, fix = f"{shown} lies in another HOME", f"write ~/{path.relative_to(home)}, which is here"
            return self._failure("orphaned-entry", problem, fix, repair)
        repair = removal(hook, certain=not hook.pack and self._was_the_agents_own(path) and self._is_all_it_does())
        return self._failure("orphaned-entry", f"{shown} is gone", "put it back, or remove the entry", repair)

    def _was_the_agents_own(self, path: Path) -> bool:
        """Any other path may work in a container, on another machine, with a drive mounted or after a build."""
        machine, word = self.machine, self.target.word
        folder = self.hook.agent.locations.folder(machine)
        if not path.is_relative_to(folder) or machine.home not in folder.parents or is_behind_link(path, machine):
            return False
        variables = set(re.findall(r"\$\{?(\w+|\()", word.raw + str(self.hook.entry.handler.get("args"))))
        is_built = not set(path.relative_to(folder).parts).isdisjoint(_FILLED_BY_TOOLS)
        return word.text.startswith("/") and variables <= {"HOME"} and not is_built

    def _is_all_it_does(self) -> bool:
        """Whether nothing else in the command is worth keeping."""
        chain = [self.target.command]
        while chain[-1].parent:
            chain.append(chain[-1].parent)
        for other in self.hook.invocation.targets:
            wraps_it = other.command in chain and not other.is_script
            is_dead = other.path is not None and is_gone(other.path) and self._was_the_agents_own(other.path)
            if other is not self.target and not (wraps_it or is_dead):
                return False
        return not any(c.name in ("echo", "printf") and not c.conditional for c in self.hook.invocation.script.commands)

    def _not_executable(self, path: Path) -> Finding | None:
        shown = self.machine.show(path)
        if os.path.isdir(path):
            return self._failure("not-executable", f"{shown} is a folder", "name the script in it")
        if os.path.isfile(path) and not os.access(path, os.X_OK):
            repair = self._making_executable(path.resolve())
            return self._failure("not-executable", f"{shown} is not executable", f"chmod +x {shown}", repair)
        return None

    def _making_executable(self, real: Path) -> Repair | None:
        status = real.stat()
        if unwritable(real) or status.st_size > MAX_SIZE or "/plugins/" in str(real):
            return None
        bits = 0o100 | (status.st_mode & 0o044) >> 2  # for its owner, and for whoever may read it
        is_projects = self.machine.in_project and real.is_relative_to(self.machine.project)
        certain = self.hook.file.is_users and not is_projects
        return Repair("make it executable", lambda planner: planner.chmod(real, add=bits), certain=certain)

    def _bad_shebang(self, line: bytes, shown: str) -> Finding | None:
        if not line.startswith(b"#!"):
            return None
        if line.endswith(b"\r"):
            return self._failure("crlf-shebang", f"the first line of {shown} ends in CRLF", "save it with LF line ends")
        program, *arguments = os.fsdecode(line[2:]).replace("\0", "").split() or [""]
        if os.path.basename(program) == "env" and os.path.exists(program):
            program = next((word for word in arguments if not word.startswith("-") and "=" not in word), "env")
        if (
            program
            and not self.hook.file.environment.which(program)
            and (self.target.command.uses_initial_path or "/" in program)
        ):
            problem = f"{shown} needs {program}, which is missing"
            return self._failure("interpreter-missing", problem, "install it, or correct the script's first line")
        return None
