"""Holds a tool call against the policy."""

from __future__ import annotations

from ...common.values import Object
from ...shell import UNKNOWN, Command, resolve
from ...shell.model import split_fields
from ...shell.programs import language
from ..intents.calls import ParsedCall
from ..intents.programs import saved_files
from .load import Policy
from .paths import Files
from .patterns import Arguments, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


NO_ANSWER = "no-answer"


class Verdict:
    def __init__(self, verdict: str, rule: str = "", reason: str = "", subject: str = "") -> None:
        self.verdict = verdict  # allow, ask or deny
        self.rule = rule
        self.reason = reason
        self.subject = subject  # the command, path or host that the rule met


def no_answer(why: str) -> Verdict:
    return Verdict("ask", NO_ANSWER, f"The guard could not check this call: {why}. `hookwright doctor` may say more.")


def judge(action: ParsedCall, policy: Policy) -> Verdict:
    """The first rule that denies, else the first that asks."""
    case = _Matcher(action, policy)
    for rule in sorted(policy.rules, key=_order):
        if policy.broken and rule["verdict"] != "deny":
            break
        if (subject := next(case.subjects(rule), None)) is not None:
            return Verdict(rule["verdict"], rule["id"], " ".join(rule["reason"].split()), subject.replace(UNKNOWN, "…"))
    return no_answer(policy.broken.message) if policy.broken else Verdict("allow")


def _order(rule: Object) -> int:
    if rule["verdict"] != "deny":
        return 2
    return 1 if "text" in rule else 0  # a regular expression can take for ever, and must not hold up other denials


class _Matcher:
    def __init__(self, action: ParsedCall, policy: Policy) -> None:
        self.action, self.workspace = action, action.workspace
        self.files = Files(action, policy.trusted_paths)
        self.by_name: dict[str, list[tuple[Command, Arguments]]] = {}
        for command in action.commands:
            if not command.function:
                arguments = Arguments(command)
                for name in _program_names(command):
                    self.by_name.setdefault(name, []).append((command, arguments))

    def subjects(self, rule: Object) -> Iterator[str]:
        """Everything in the call that the rule applies to."""
        action = self.action
        if "commands" in rule and self.by_name:
            yield from (" ".join(word.text for word in command.words) for command in self._commands(rule))
        if "paths" in rule or "where" in rule:
            yield from self.files.subjects(rule)
        if "code_from" in rule:
            yield from self._code_sources([program.casefold() for program in rule["code_from"]])
        for pattern in rule.get("hosts", ()):
            yield from (i.path for i in action.intents if i.access == "fetch" and matches(pattern.lower(), i.path))
        yield from (action.tool for pattern in rule.get("tools", ()) if _is_tool(pattern, action))
        for name in rule.get("built_in", ()):
            if action.forks_forever if name == "fork-bomb" else not action.readable:
                yield ""

    def _commands(self, rule: Object) -> Iterator[Command]:
        for pattern in rule["commands"]:
            programs, _, rest = pattern.partition(" ")
            for command, arguments in self._calls_of(programs):
                fits = arguments.fit(split_fields(rest)) and not arguments.only_pretends
                if fits and ("text" not in rule or _says(command, rule["text"])):
                    yield command

    def _calls_of(self, programs: str) -> Iterator[tuple[Command, Arguments]]:
        for program in programs.casefold().split("|"):
            name = program.rpartition("/")[2]
            names = [found for found in self.by_name if matches(name, found)] if "*" in name else [name]
            for found in names:
                yield from self.by_name.get(found, ())

    def _code_sources(self, programs: list[str]) -> Iterator[str]:
        """Programs whose output another runs: through a pipe, a substitution, or a file written just before."""
        saved: dict[str, Command] = {}
        for command in self.action.commands:
            runs = [word for word in (*command.words[:1], command.code, command.script) if word]
            if language(command) and not command.script and not command.code:
                runs += [word for operator, word in command.redirects if operator == "<"]
            sources = [source for word in runs for source in word.sources]
            sources += [saved[path] for word in runs if saved and (path := resolve(word.text, command.cwd)) in saved]
            yield from (f"{source.name} into {command.name}" for source in sources if source.program in programs)
            if command.program in programs:
                saved |= dict.fromkeys(saved_files(command, self.workspace.home), command)


def _says(command: Command, pattern: str) -> bool:
    """Whether the command's arguments, or what is fed to it, hold a match."""
    import re

    texts = [
        " ".join(fed.args) + "\n" + (fed.stdin.text if fed.stdin else "") for fed in (command, *command.piped_from)
    ]
    return any(re.search(pattern, text, re.IGNORECASE) for text in texts)


def _program_names(command: Command) -> set[str]:
    """What a pattern may call it: also without a version (`pip3.12`, `prisma@6`) or a file system (`mkfs.ext4`)."""
    name = command.program.partition("@")[0]
    stem, _, suffix = name.partition(".")
    is_variant = stem == "mkfs" or suffix.replace(".", "").isdigit()
    return {command.name.casefold(), name, stem if is_variant else name}


def _is_tool(pattern: str, action: ParsedCall) -> bool:
    """A pattern has the agent's own name for the tool, or `mcp__SERVER__TOOL` for every agent."""
    # Where the agent does not say which server it is, it may be the one that the pattern means.
    meant = pattern.split("__")[1] if pattern.count("__") > 1 else ""
    names = [action.tool, *(f"mcp__{server or meant}__{tool}" for server, tool in action.mcp)]
    return any(matches(pattern, name) for name in names)
