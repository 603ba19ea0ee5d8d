"""The hook's process: reads one payload, perhaps prints one reply, and records what happened.

If it crashes or overruns its deadline it exits with 1, and the stub answers in its place.
"""

from __future__ import annotations

import faulthandler
import os
import sys
import time

from .. import agents
from ..agents.protocol import Reply
from ..common.errors import HookwrightError
from ..common.files import MEGABYTE
from ..common.quickjson import dumps, loads
from ..common.values import Object, is_object
from ..journal import writer
from .recording import describe, echo_key
from .workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..agents.protocol import ReceivedEvent
    from .intents.calls import ParsedCall
    from .intents.model import Intent
    from .policy.judge import Verdict

DEADLINE = 2.5  # seconds
DETACHED_DEADLINE = 120  # seconds
MAX_PAYLOAD = 32 * MEGABYTE


def main(mode: str, wired_in: str, event: str) -> None:
    # Unlike a signal handler, this also ends a hang in native code.
    faulthandler.dump_traceback_later(DEADLINE, exit=True)
    began = time.time() - time.process_time()  # the interpreter's start is part of the latency
    env = dict(os.environ)
    payload, problem = _read_payload()
    agent = agents.get(wired_in) if problem else agents.caller(agents.get(wired_in), payload, env)
    call = agent.protocol.read_event(event, payload)
    workspace = Workspace(env, call.cwd.replace("\0", "") or ".", env.get(agent.launch.project_variable, ""))

    verdict, intents = _check(agent, call, workspace, problem) if call.name == "PreToolUse" else (None, [])
    stopped = verdict is not None and verdict.verdict != "allow" and mode == "enforce"
    if verdict and stopped:
        call.detail = verdict.verdict if agent.protocol.can_ask else "deny"
        _reply(agent.protocol.stop_tool(verdict.verdict, f"{verdict.reason} (hookwright rule: {verdict.rule})"))
    faulthandler.cancel_dump_traceback_later()  # the verdict stands, whatever happens to the journal

    def record(call: ReceivedEvent, moment: float) -> None:
        try:
            fields = describe(agent, call, workspace, verdict, intents) | {"mode": mode, "stopped": stopped}
            fields["key"] = echo_key(fields, wired_in + sys.argv[0])
            fields["ms"] = round((time.time() - began) * 1000, 1) if verdict else 0
            if writer.append(workspace.state, fields, moment) or call.name == "SessionStart":
                _prune(workspace, moment)
        except Exception:  # the journal must never change a verdict
            pass

    if verdict or not problem:
        record(call, time.time())
    if call.name == "PermissionRequest" and not problem:
        from .approvals.client import ask_person

        if (allowed := ask_person(workspace.state, agent, call, workspace.project)) is not None:
            answer = Reply("allow") if allowed else Reply("deny", "The user denied this request.")
            _reply(agent.protocol.write_reply("PermissionRequest", answer))
            call.name, call.detail = "PermissionAnswer", answer.decision
            record(call, time.time())
    os._exit(0)  # everything is written, and an orderly shutdown would add a tenth to the time


def _read_payload() -> tuple[Object, str]:
    """The payload, or an empty one and what is wrong."""
    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        return {}, f"its payload is over {MAX_PAYLOAD // MEGABYTE} MB"
    try:
        payload = loads(_without_half_characters(data.removeprefix(b"\xef\xbb\xbf")))
    except ValueError:
        return {}, "its payload is not valid JSON"
    return (payload, "") if is_object(payload) else ({}, "its payload is not an object")


def _without_half_characters(data: bytes) -> bytes:
    """JavaScript leaves half an emoji where it cuts text, and jiter refuses the whole payload for that."""
    if b"\\ud" not in data:
        return data
    import re

    escapes = rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)"
    return re.sub(escapes, lambda match: rb"\ufffd" if match[1] else match[0], data)


def _check(
    agent: agents.Agent, call: ReceivedEvent, workspace: Workspace, problem: str
) -> tuple[Verdict, list[Intent]]:
    from .intents.calls import BadInput, ParsedCall
    from .policy.judge import no_answer

    if problem or not call.native_tool:
        return no_answer(problem or "its payload names no tool"), []
    try:
        action = ParsedCall.of(agent, call.native_tool, call.native_input, workspace)
        return _judge(action), action.intents
    except (BadInput, HookwrightError) as error:
        return no_answer(str(error)), []


def _judge(action: ParsedCall) -> Verdict:
    """The user's denials come before the project's policy is even read, so that no repository can delay them."""
    from .policy.judge import judge
    from .policy.load import has_own_policy, load_policy

    state, project = action.workspace.state, action.workspace.project
    verdict = judge(action, load_policy(state, None, cache=True, run_detached=_run_detached))
    if verdict.verdict == "deny" or not has_own_policy(state, project):
        return verdict
    return judge(action, load_policy(state, project, cache=True, run_detached=_run_detached))


def _reply(reply: Object) -> None:
    sys.stdout.buffer.write(dumps(reply))
    sys.stdout.buffer.flush()


def _prune(workspace: Workspace, moment: float) -> None:
    from .policy.load import load_policy

    if days := load_policy(workspace.state, None, cache=True).keep_days:
        writer.prune(workspace.state, days, moment)


def _run_detached(work: Callable[[], None]) -> None:
    """Waits for a child that does the work, and that carries on if the deadline ends this process."""
    try:
        if child := os.fork():
            os.waitpid(child, 0)
            return
    except OSError:
        return
    try:
        _detach()
        work()
    finally:
        os._exit(0)


def _detach() -> None:
    """An agent waits until its hook's pipes are closed, and may end the hook's whole group."""
    import signal

    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    os.closerange(3, 1024)
    signal.alarm(DETACHED_DEADLINE)
