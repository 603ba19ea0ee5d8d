"""Holds a tool call against the policy."""

from __future__ import annotations

from ...journal.record import NO_ANSWER
from ...shell import UNKNOWN, Command, resolve
from ...shell.model import split_fields
from ...shell.programs import language
from ..intents.programs import saved_files
from .patterns import Arguments, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...journal.record import VerdictName
    from ...shell.model import Word
    from ..intents.calls import ParsedCall
    from .paths import Files
    from .rules import BuiltIn, Policy, Rule


class Verdict:
    def __init__(self, verdict: VerdictName, rule: str = "", reason: str = "", subject: str = "") -> None:
        self.verdict: VerdictName = verdict
        self.rule = rule
        self.reason = reason
        self.subject = subject  # the command, path or host that the rule met


def no_answer(why: str) -> Verdict:
    return Verdict("ask", NO_ANSWER, f"The guard could not check this call: {why}. `hookwright doctor` may say more.")


def judge(call: ParsedCall, policy: Policy) -> Verdict:
    """The first rule that denies, else the first that asks."""
    matcher = _Matcher(call, policy.trusted_paths)
    for rule in sorted(policy.rules, key=_precedence):
        if policy.broken and rule.verdict != "deny":
            break
        subject = next(matcher.subjects(rule), None)
        if subject is not None:
            reason = " ".join(rule.reason.split())
            return Verdict(rule.verdict, rule.id, reason, subject.replace(UNKNOWN, "…"))
    if policy.broken:
        return no_answer(policy.broken.message)
    return Verdict("allow")


def _precedence(rule: Rule) -> int:
    if rule.verdict != "deny":
        return 2
    if rule.text is not None:  # a regular expression can take for ever, and must not hold up other denials
        return 1
    return 0


class _Matcher:
    """One call, sorted once for all the rules that are tried on it."""

    def __init__(self, call: ParsedCall, trusted_paths: list[str]) -> None:
        self._call = call
        self._files = _files_of(call, trusted_paths)
        self._by_program: dict[str, list[tuple[Command, Arguments]]] = {}
        for command in call.commands:
            if not command.function:
                arguments = Arguments(command)
                for name in _program_names(command):
                    self._by_program.setdefault(name, []).append((command, arguments))

    def subjects(self, rule: Rule) -> Iterator[str]:
        """Everything in the call that one of the rule's conditions holds for."""
        if self._by_program and rule.commands:
            yield from self._commands(rule.commands, rule.text)
        if self._files and (rule.paths or rule.where):
            yield from self._files.subjects(rule)
        if rule.code_from:
            yield from self._code_sources(rule.code_from)
        if rule.hosts:
            yield from self._hosts(rule.hosts)
        if rule.tools and any(_is_tool(pattern, self._call) for pattern in rule.tools):
            yield self._call.tool
        if rule.built_in and any(_has_trait(name, self._call) for name in rule.built_in):
            yield ""

    def _commands(self, patterns: list[str], text: str | None) -> Iterator[str]:
        for pattern in patterns:
            programs, _, rest = pattern.partition(" ")
            for command, arguments in self._commands_that_start(programs):
                fits = arguments.fit(split_fields(rest)) and not arguments.only_pretends
                if fits and (text is None or _says(command, text)):
                    yield " ".join(word.text for word in command.words)

    def _commands_that_start(self, programs: str) -> list[tuple[Command, Arguments]]:
        found: list[tuple[Command, Arguments]] = []
        for program in programs.casefold().split("|"):
            pattern = program.rpartition("/")[2]
            if "*" in pattern:
                for name, commands in self._by_program.items():
                    if matches(pattern, name):
                        found += commands
            elif pattern in self._by_program:
                found += self._by_program[pattern]
        return found

    def _code_sources(self, programs: list[str]) -> Iterator[str]:
        """Programs whose output another runs: through a pipe, a substitution, or a file written just before."""
        programs = [program.casefold() for program in programs]
        saved_by: dict[str, Command] = {}
        for command in self._call.commands:
            for source in _sources_of_code(command, saved_by):
                if source.program in programs:
                    yield f"{source.name} into {command.name}"
            if command.program in programs:
                saved_by |= dict.fromkeys(saved_files(command, self._call.workspace.home), command)

    def _hosts(self, patterns: list[str]) -> Iterator[str]:
        for pattern in patterns:
            for intent in self._call.intents:
                if intent.access == "fetch" and matches(pattern.lower(), intent.path):
                    yield intent.path


def _files_of(call: ParsedCall, trusted_paths: list[str]) -> Files | None:
    """Many calls name no file, and need not wait for the code that deals with files to load."""
    if not call.intents and not call.guesses:
        return None
    from .paths import Files

    return Files(call, trusted_paths)


def _sources_of_code(command: Command, saved_by: dict[str, Command]) -> list[Command]:
    words = _words_that_run(command)
    sources = [source for word in words for source in word.sources]
    if saved_by:
        paths = [resolve(word.text, command.cwd) for word in words]
        sources += [saved_by[path] for path in paths if path in saved_by]
    return sources


def _words_that_run(command: Command) -> list[Word]:
    """The program, and the code or script that it is given."""
    words = [word for word in (*command.words[:1], command.code, command.script) if word]
    if language(command) and not command.script and not command.code:
        words += [word for operator, word in command.redirects if operator == "<"]
    return words


def _says(command: Command, pattern: str) -> bool:
    """Whether the command's arguments, or what is fed to it, hold a match."""
    import re

    for speaker in (command, *command.piped_from):
        stdin = speaker.stdin.text if speaker.stdin else ""
        if re.search(pattern, " ".join(speaker.args) + "\n" + stdin, re.IGNORECASE):
            return True
    return False


def _program_names(command: Command) -> set[str]:
    """What a pattern may call it: also without a version (`pip3.12`, `prisma@6`) or a file system (`mkfs.ext4`)."""
    name = command.program.partition("@")[0]
    names = {command.name.casefold(), name}
    stem, _, suffix = name.partition(".")
    if stem == "mkfs" or suffix.replace(".", "").isdigit():
        names.add(stem)
    return names


def _is_tool(pattern: str, call: ParsedCall) -> bool:
    """A pattern has the agent's own name for the tool, or `mcp__SERVER__TOOL` for every agent."""
    # Where the agent does not say which server it is, it may be the one that the pattern means.
    meant = pattern.split("__")[1] if pattern.count("__") > 1 else ""
    names = [call.tool, *(f"mcp__{server or meant}__{tool}" for server, tool in call.mcp)]
    return any(matches(pattern, name) for name in names)


def _has_trait(name: BuiltIn, call: ParsedCall) -> bool:
    match name:
        case "fork-bomb":
            return call.forks_forever
        case "unreadable":
            return not call.readable
