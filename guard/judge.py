"""Holds a tool call against the policy."""

from __future__ import annotations

import os

from ..common.shell import UNKNOWN, Command, resolve
from ..common.shell.programs import language
from ..common.values import Object
from .file_commands import saved_files
from .intents import Action, Intent
from .patterns import Arguments, covers, lies_under, matches
from .policy import Policy
from .scene import Scene

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


NO_ANSWER = "no-answer"
AGENT_SETTINGS = "<agent-settings>"
MAX_GLOB_MATCHES = 200

# The words of a rule's `access`, and the intents that each stands for.
_ACCESSES = {"read": ("read", "copy-from"), "copy": ("copy-from",), "write": ("write", "copy-to")}


class Verdict:
    def __init__(self, verdict: str, rule: str = "", reason: str = "", subject: str = "") -> None:
        self.verdict = verdict  # allow, ask or deny
        self.rule = rule
        self.reason = reason
        self.subject = subject  # the command, path or host that the rule met


def no_answer(why: str) -> Verdict:
    return Verdict("ask", NO_ANSWER, f"The guard could not check this call: {why}. `hookwright doctor` may say more.")


def judge(action: Action, policy: Policy) -> Verdict:
    """The first rule that denies, else the first that asks."""
    case = _Case(action, policy)
    for rule in sorted(policy.rules, key=lambda rule: rule["verdict"] != "deny"):
        if policy.broken and rule["verdict"] != "deny":
            break
        if (subject := next(case.subjects(rule), None)) is not None:
            return Verdict(rule["verdict"], rule["id"], " ".join(rule["reason"].split()), subject.replace(UNKNOWN, "…"))
    return no_answer(policy.broken.message) if policy.broken else Verdict("allow")


class _Case:
    def __init__(self, action: Action, policy: Policy) -> None:
        self.action, self.scene, self.policy = action, action.scene, policy
        self.by_name: dict[str, list[tuple[Command, Arguments]]] = {}
        for command in action.commands:
            if not command.function:
                self.by_name.setdefault(command.name.partition(".")[0].partition("@")[0], []).append(
                    (command, Arguments(command))
                )
        distinct = {(i.access, i.path, i.recursive, i.spelling[:1]): i for i in action.intents if i.access != "fetch"}
        self.files = [(intent, _names(intent, self.scene)) for intent in distinct.values()]

    def subjects(self, rule: Object) -> Iterator[str]:
        """Everything in the call that the rule applies to."""
        action = self.action
        if "commands" in rule:
            yield from (" ".join(word.text for word in command.words) for command in self._commands(rule))
        if "paths" in rule or "where" in rule:
            yield from self._paths(rule)
        if "code_from" in rule:
            yield from self._code_sources(rule["code_from"])
        for pattern in rule.get("hosts", ()):
            yield from (i.path for i in action.intents if i.access == "fetch" and matches(pattern.lower(), i.path))
        yield from (action.tool for pattern in rule.get("tools", ()) if matches(pattern, action.tool))
        for name in rule.get("built_in", ()):
            if action.forks_forever if name == "fork-bomb" else not action.readable:
                yield ""

    def _commands(self, rule: Object) -> Iterator[Command]:
        for pattern in rule["commands"] if self.by_name else ():
            programs, _, rest = pattern.partition(" ")
            for program in programs.split("|"):
                name = program.rpartition("/")[2].partition(".")[0]
                names = [found for found in self.by_name if matches(name, found)] if "*" in name else [name]
                for command, arguments in (pair for found in names for pair in self.by_name.get(found, ())):
                    fits = arguments.fit(rest.split()) and not arguments.only_pretends
                    if fits and ("text" not in rule or _says(command, rule["text"])):
                        yield command

    def _paths(self, rule: Object) -> Iterator[str]:
        accesses = [access for word in rule.get("access", ()) for access in _ACCESSES.get(word, (word,))]
        files = [
            (intent, names)
            for intent, names in self.files
            if (not accesses or intent.access in accesses)
            and rule.get("recursive", intent.recursive) == intent.recursive
        ]
        if not files:
            return
        patterns, exceptions = self._expanded(rule.get("paths", ())), self._expanded(rule.get("except", ()))
        trusted = self._expanded(self.policy.trusted_paths)
        for intent, names in files:
            real = names[0]
            if "where" in rule:
                is_trusted = any(covers(pattern, name) for pattern in trusted + exceptions for name in names[:2])
                if is_trusted or self.scene.place_of(intent, real) not in rule["where"]:
                    continue
                if "paths" not in rule:
                    yield intent.path
            for name in names:
                hit = any(covers(p, name) or (intent.recursive and lies_under(p, name)) for p in patterns)
                if hit and not any(covers(pattern, name) for pattern in exceptions):
                    yield name

    def _expanded(self, patterns: list[str]) -> list[str]:
        if AGENT_SETTINGS in patterns:
            from .. import agents

            patterns = [*patterns, *(pattern for agent in agents.every() for pattern in agent.guarded)]
        return [self.scene.expand(pattern) for pattern in patterns]

    def _code_sources(self, programs: list[str]) -> Iterator[str]:
        """Programs whose output another runs: through a pipe, a substitution, or a file written just before."""
        saved: dict[str, Command] = {}
        for command in self.action.commands:
            runs = [word for word in (*command.words[:1], command.code, command.script) if word]
            if language(command) and not command.script and not command.code:
                runs += [word for operator, word in command.redirects if operator == "<"]
            sources = [source for word in runs for source in word.sources]
            sources += [saved[path] for word in runs if saved and (path := resolve(word.text, command.cwd)) in saved]
            yield from (f"{source.name} into {command.name}" for source in sources if source.name in programs)
            if command.name in programs:
                saved |= dict.fromkeys(saved_files(command, self.scene.home), command)


def _says(command: Command, pattern: str) -> bool:
    """Whether the command's arguments, or what is fed to it, hold a match."""
    import re

    texts = [" ".join(fed.args) + "\n" + (fed.stdin.text if fed.stdin else "") for fed in (command, *command.feeders)]
    return any(re.search(pattern, text, re.IGNORECASE) for text in texts)


def _names(intent: Intent, scene: Scene) -> list[str]:
    """The names that an intent's file goes by: the real one first, then as written, then what a glob finds."""
    path = intent.path
    if path.startswith(UNKNOWN) or len(path) > 4096:
        return [path]
    # Deleting a link leaves its target alone, unless a slash leads into it.
    removes_link = intent.access in ("delete", "move") and not intent.spelling.endswith("/")
    folder, name = os.path.split(path)
    real = (
        os.path.join(scene.real(folder), name) if removes_link or not os.path.islink(path) else os.path.realpath(path)
    )
    names = [path if path.startswith(("/dev/", "/proc/")) else real, path]
    if intent.glob:
        names.append(os.path.normpath(path.replace("*", "")))
        if name != "*" and "*" not in folder:
            from glob import iglob
            from itertools import islice

            names += islice(iglob(path), MAX_GLOB_MATCHES)
    return names
