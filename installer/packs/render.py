"""Works out what a pack's hooks look like in one agent's settings."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from ...agents import matchers
from ...agents.agent import Agent
from ...common.errors import Refusal
from ...common.folders import expand_home
from ...common.machine import Machine
from ...common.text import listing
from ...common.values import Object, is_array, is_object
from ..state.receipts import InstallKey
from ..state.stored import checksum
from .entry_commands import SH, as_one_command, dispatcher_call, shell_for, stub_call, with_pasted_variables
from .marks import marked
from .model import HookSpec, Pack
from .placeholders import fill, fill_shell, machine_values, names_in_text, shell_path
from .secrets import chosen_secrets, refuse_secrets, secret_variables, shows_secret, uses_secret

_NEEDING_A_STUB = ("files", "env", "only_if_env", "requires", "on_failure")


class RenderedHook(NamedTuple):
    event: str  # in the agent's spelling
    matcher: str
    handler: Object
    plain: str  # the command as its author wrote it, for recognising someone else's copy


class Rendering(NamedTuple):
    entries: list[RenderedHook]
    cases: dict[str, str]  # for the stub: its arguments, and the command that they select
    notes: list[str]
    numbered: dict[str, str]  # the arguments of release 0.1, which counted an event's hooks, where today's differ


class Renderer:
    def __init__(
        self,
        pack: Pack,
        key: InstallKey,
        values: dict[str, str],
        machine: Machine,
        interpreter: Mapping[str, str] | None = None,  # other values for {{python}} and {{python_path}}
    ) -> None:
        self.pack = pack
        self.key = key
        self.machine = machine
        self.values = {name: expand_home(value, str(machine.home)) for name, value in values.items()}
        self.values.update(machine_values(machine, key.folder(machine)))
        self.values.update(interpreter or {})
        self.secret = secret_variables(pack, values)
        self.chosen_secret = chosen_secrets(pack, values)
        self.always_stub = any(pack.data.get(name) for name in _NEEDING_A_STUB)
        self._stub = shell_path(key.stub(machine), machine.home)
        self._stub_body = cache(self.for_stub)

    def for_stub(self, text: str, project: str = '"$project"') -> str:
        """Fills in shell text. A path in HOME is spelt from there, so that a copied HOME keeps to its own files."""
        expressions = {"project": project, "agent": '"$agent"', "event": '"$event"', "hook_home": '"$hook_home"'}
        literals: dict[str, str] = {}
        for name, value in self.values.items():
            shown = self.machine.show(value)
            if shown != value and name not in ("python", "python_path"):  # an environment does not survive a move
                expressions[name] = '"$hook_home"' + shlex.quote(shown.removeprefix("~"))
            else:
                literals[name] = value
        return fill_shell(text, literals, expressions)

    def shell_text(self, template: str, agent: Agent, event: str = "") -> str:
        """A command of the pack as its author would have typed it into the agent's settings."""
        values = self.values | {"agent": agent.name, "event": event}
        return fill_shell(template, values, {"project": agent.launch.project_expression})

    def holds(self, conditions: dict[str, str]) -> bool:
        return all(self.values[name] == value for name, value in conditions.items())

    def render(self, agent: Agent) -> Rendering:
        result = Rendering(entries=[], cases={}, notes=[], numbered={})
        wanted = [hook for hook in self.pack.hooks if hook.is_for(agent.name) and self.holds(hook.when)]
        gaps = [_what_is_missing(hook, agent) for hook in wanted]
        hooks = _each_once(hook for hook, gap in zip(wanted, gaps, strict=True) if not gap)
        per_event = Counter(hook.event for hook in hooks)
        per_matcher = Counter((hook.event, hook.matcher) for hook in hooks)
        seen = Counter[str]()
        for hook in hooks:
            case = f"{agent.name} {hook.event}"
            seen[hook.event] += 1
            if per_event[hook.event] > 1:
                numbered = case if seen[hook.event] == 1 else f"{case} {seen[hook.event]}"
                case += " " + _fingerprint(hook, with_command=per_matcher[hook.event, hook.matcher] > 1)
                result.numbered[numbered] = case
            result.entries.append(self._entry(hook, agent, case, result.cases))
            if hook.fields.get("async") and "async" not in result.entries[-1].handler:
                result.notes.append(f"{agent.title} has no `async`, so it waits for the {hook.event} hook.")
        if lacking := [gap for gap in gaps if gap]:
            result.notes.append(f"Skipped for {agent.title}, which lacks {listing(dict.fromkeys(lacking))}.")
        return result

    def _entry(self, hook: HookSpec, agent: Agent, case: str, cases: dict[str, str]) -> RenderedHook:
        values = self.values | {"agent": agent.name, "event": hook.event}
        what = f"a {hook.event} hook of {self.pack.name}"
        fields = dict(hook.fields)
        if "args" in fields:
            as_shell = shlex.join([fields["command"], *fields["args"]])
            as_shell = re.sub(r"\$\{[A-Z]+_PROJECT_DIR\}", "{{project}}", as_shell)  # the agent would have filled it in
            needs_stub = self.always_stub or self._is_private(as_shell)
            if needs_stub or "args" not in agent.format.handlers["command"] or is_interpreter(fields["command"]):
                del fields["args"]
                fields["command"] = as_shell
        if "command" in fields and "args" not in fields:
            plain = self.shell_text(fields["command"], agent, hook.event)
            command = self._command(fields["command"], plain, agent, case, cases)
            fields["command"] = ""  # it keeps its place among the keys
            self.refuse_what_is_private(what, fields, hook.matcher)
            fields = _filled(fields, values) | {"command": marked(command, self.pack.name)}
        else:
            self.refuse_what_is_private(what, fields, hook.matcher)
            fields, plain = _filled(fields, values | {"project": f"${{{agent.launch.project_variable}}}"}), ""
        matcher = matchers.translate(fill(hook.matcher, values), agent, hook.event)
        return RenderedHook(
            agent.protocol.events[hook.event], matcher, agent.format.handler(fields, self.pack.name), plain
        )

    def _command(self, template: str, plain: str, agent: Agent, case: str, cases: dict[str, str]) -> str:
        """The command of the entry. If that calls the stub, what the stub has to run is added to `cases`."""
        scope, machine = self.key.scope, self.machine
        if not (self.always_stub or self._needs_stub(template, plain)):
            text = _tested(plain) if agent.protocol.fails_closed or scope != "user" else plain
            return as_one_command(text, agent, scope, machine)
        # The author of a plain command did not ask for the stub, and wrote for the agent's shell.
        shell = SH if self.always_stub else shell_for(plain, agent, "user", machine)
        body = self._stub_body(template, agent.launch.project_expression) if shell == SH else plain
        body = with_pasted_variables(body, agent)
        if agent.protocol.fails_closed and not self.pack.on_failure:
            body = _tested(body)
        cases[case] = body if shell == SH else f"{shell} -c {shlex.quote(body)}"
        return self._stub_call(agent, case)

    def _needs_stub(self, template: str, plain: str) -> bool:
        return "\n" in plain or self._is_private(template) or self._names_this_machine(template, plain)

    def _is_private(self, command: str) -> bool:
        """Settings get shared and listed, so a secret stays in the stub, which only its owner can read."""
        if uses_secret(command, self.secret):
            return True
        return self.key.scope != "user" and shows_secret(command, self.values, self.secret)

    def refuse_what_is_private(self, what: str, fields: Object, matcher: str = "") -> None:
        """No secret and no path of this machine may go into a project. For templates that have no stub to go into."""
        if self.key.scope == "user":
            return
        refuse_secrets(what, fields | {"matcher": matcher}, self.values, self.chosen_secret)
        if self._names_this_machine(str(fields), str(_filled(fields, self.values))):
            hint = "give it a shell `command`, or install it without --scope"
            raise Refusal(f"{what} would put a path of this machine in the project", hint)

    def _names_this_machine(self, template: str, text: str) -> bool:
        if self.key.scope == "user":
            return False
        substituted = (self.values.get(name, "") for name in names_in_text(template))
        folders = (f"{self.machine.home}/", f"{self.machine.project}/")
        return any(value.startswith("/") for value in substituted) or any(folder in text for folder in folders)

    def _stub_call(self, agent: Agent, case: str) -> str:
        if self.key.scope == "user":
            return stub_call(self._stub, case)
        return dispatcher_call(agent, self.key.scope, self.pack.name, case)


def _each_once(hooks: Iterable[HookSpec]) -> list[HookSpec]:
    return list({repr((hook.event, hook.matcher, hook.fields)): hook for hook in hooks}.values())


def _fingerprint(hook: HookSpec, with_command: bool) -> str:
    """Tells a hook from the others of its event.

    A teammate or another worktree may have the entries of another version, and a position would then select the wrong
    command. The command counts only where it has to, since Codex wants each changed entry approved again.
    """
    parts = [hook.matcher, hook.fields.get("command"), hook.fields.get("args")] if with_command else [hook.matcher]
    return checksum(ascii(parts).encode())[:8]


def is_interpreter(program: str) -> bool:
    """An agent that borrows another's settings may drop `args`, and an interpreter would then run the payload."""
    from ...shell import Command, Word
    from ...shell.programs import language

    return bool(language(Command([Word(program)], "/")))


def _what_is_missing(hook: HookSpec, agent: Agent) -> str:
    kind = hook.fields["type"]
    if hook.event not in agent.protocol.events:
        return hook.event
    if kind not in agent.format.handlers:
        return f"`{kind}` handlers"
    # Without its condition, the hook would run for calls that it was never meant to see.
    return "`if`" if "if" in hook.fields and "if" not in agent.format.handlers[kind] else ""


def _filled(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, str):
        return fill(value, values)
    if is_object(value):
        return {key: _filled(item, values) for key, item in value.items()}
    if is_array(value):
        return [_filled(item, values) for item in value]
    return value


def _tested(command: str) -> str:
    """The command, behind a test for each program and script that it is sure to need."""
    from ... import shell

    def is_testable(word: shell.Word) -> bool:
        """Not if it may depend on a variable that the command sets itself."""
        return "$" not in word.raw or not any(f"{name}=" in command for name in re.findall(r"\$\{?(\w+)", word.raw))

    commands = shell.read(command, {}, "/").commands
    substituted = {id(source) for found in commands for word in found.words for source in word.sources}
    tests: list[str] = []
    for found in commands:
        sure = not (found.conditional or found.status_ignored or found.function or id(found) in substituted)
        nested = found.parent and found.parent.code  # then its words are quoted for another shell
        if not found.words or not sure or nested:
            continue
        if found.name == "cd":
            tests.append(" ".join(word.raw for word in found.words) + " 2>/dev/null")
        if found.uses_initial_path and found.name not in shell.BUILTINS and is_testable(found.words[0]):
            tests.append(f"command -v {found.words[0].raw} >/dev/null")
        if found.script and is_testable(found.script):
            tests.append(f"test -e {found.script.raw}")
    test = " && ".join(dict.fromkeys(tests))
    test = f"({test})" if any(step.startswith("cd ") for step in tests) else test
    return f"{test} || exit 0; {command}" if tests else command
