"""The command of an entry: one simple command, which reads alike in sh, bash, zsh and fish.

An agent may put a pipe in front of it or a here-document behind it. In a list, those would feed only the first or the
last command, and after a comment the shell would run the payload. So whatever is more than a program and its
arguments goes into a shell of its own.
"""

from __future__ import annotations

import re
import shlex

from ...agents.agent import Agent
from ...agents.terms import SourceScope
from ...common.machine import Machine
from ...common.state import DISPATCHER, DISPATCHER_IN_SHELL, STUB
from .marks import is_marked_by_comment, mark_of, marked, unmarked
from .placeholders import fill_shell

SH = "/bin/sh"  # by its path, since an agent's settings may set any PATH

# Reading the stub saves starting a second shell. The test keeps the entry harmless once the stub is gone.
_RUN_STUB = f"""{SH} -c 'test ! -x "$0" || . "$0"' """
_RUN_DISPATCHER = f"test ! -x {DISPATCHER_IN_SHELL} || {DISPATCHER_IN_SHELL} "

_WORD = r"""(?:[\w@%+=:,./~-]|\$[A-Za-z_]|'[^'\\]*+'|"(?:[^"\\`$]|\$[A-Za-z_]|(?!))*+"|(?!))++"""
_TESTS = rf"(?:(?:command -v {_WORD} >/dev/null|test -e {_WORD})(?: && )?|(?!))++ \|\| exit 0; "
# After an assignment, in a pipe or in fish, these do not mean what they mean at the start of an sh command.
_SHELL_WORDS = ". and begin builtin cd command coproc eval exec exit export not or return set source time trap".split()


def stub_call(stub: str, case: str) -> str:
    """`stub` is a path as the shell reads it."""
    return f"{_RUN_STUB}{stub} {case}"


def dispatcher_call(agent: Agent, scope: SourceScope, pack: str, case: str) -> str:
    start = agent.launch.project_expression if agent.launch.project_variable else "."
    return _in_shell(SH, f"{_RUN_DISPATCHER}{start} {scope}/{pack} {case}", agent)


def case_in(command: str) -> str:
    """The arguments with which an entry calls its stub, as in `claude Stop`. Nothing if it calls none."""
    if "test ! -x " not in command:
        return ""
    stub = rf"{STUB}'?"
    dispatcher = rf"{DISPATCHER} .* (?:project|local)/\S+"
    case = r"[a-z]+ \w+(?: [0-9a-f]+)?"  # the agent, the event and perhaps a fingerprint
    call = re.search(rf"/(?:{stub}|{dispatcher}) ({case})'?\Z", unmarked(command))
    return call[1] if call else ""


def with_case(command: str, case: str) -> str:
    head, _, tail = command.rpartition(case_in(command))
    return head + case + tail


def as_one_command(text: str, agent: Agent, scope: SourceScope, machine: Machine) -> str:
    if _is_simple(text):
        return text
    return _in_shell(shell_for(text, agent, scope, machine), text, agent)


def shell_for(text: str, agent: Agent, scope: SourceScope, machine: Machine) -> str:
    """The shell in which the text does what it would do if it were pasted into the agent's settings."""
    if agent.launch.shell == "sh" or _is_simple(re.sub(rf"\A{_TESTS}", "", text)):
        return SH
    # A project's shared settings have to come out the same on every machine.
    return "bash" if scope == "project" or machine.which("bash") else SH


def without_comment_mark(command: str, agent: Agent, scope: SourceScope, machine: Machine) -> str:
    """An entry of release 0.1 as an install would write it today. Edits by hand stay, and no receipt is needed."""
    if not is_marked_by_comment(command):
        return command
    text, pack = unmarked(command), mark_of(command) or ""
    if text.startswith(_RUN_DISPATCHER) and case_in(text):
        text = dispatcher_call(agent, scope, pack, case_in(text))
    elif call := re.fullmatch(r"test ! -x (.+/run'?) \|\| \1 ([\w ]+)", text):
        text = stub_call(call[1], call[2])
    else:
        text = as_one_command(text, agent, scope, machine)
    return marked(text, pack)


def as_authored(command: str) -> str:
    """An entry's command without our mark, and without the shell that we put around it."""
    text = unmarked(command)
    if text == command or not (text.startswith((f"{SH} -c '", "bash -c '")) and text.endswith("'")):
        return text
    try:
        words = shlex.split(text)
    except ValueError:
        return text
    return words[2] if len(words) == 3 else text


def _is_simple(text: str) -> bool:
    if not re.fullmatch(rf"{_WORD}(?: ++{_WORD}|(?!))*+", text):
        return False
    after_assignments = re.sub(rf"\A(?:(?=\w+=){_WORD} ++|(?!))*+", "", text)
    program = after_assignments.partition(" ")[0]
    return program not in _SHELL_WORDS and "=" not in program


def _in_shell(shell: str, text: str, agent: Agent) -> str:
    quoted = _quoted(with_pasted_variables(text, agent))
    if agent.launch.expands_settings:
        # A value with an apostrophe would end our quotes. Parted from its dollar sign, a name is left to the shell.
        quoted = re.sub(r"\$(?=[\w{])", "$''", quoted)
    return f"{shell} -c {quoted}"


def with_pasted_variables(text: str, agent: Agent) -> str:
    """The agent does not see into our quotes, so the shell has to make one word of each variable that it pastes."""
    for name in agent.launch.pasted_variables:
        text = text.replace(f"${name}", "{{" + name + "}}")
    return fill_shell(text, {}, {name: f'"${{{name}}}"' for name in agent.launch.pasted_variables})


def _quoted(text: str) -> str:
    """Between single quotes, fish takes a backslash before a backslash or a quote for an escape, and sh does not."""
    ambiguous = r"'|\\(?=[\\']|\Z)"
    inside = re.sub(ambiguous, lambda match: f"'\\{match[0]}'", text)  # outside the quotes, they read it alike
    return f"'{inside}'"
