"""The guard, as a function from a request to a response.

All that it knows of the agent's surroundings is in the request. It neither reads nor changes the state of the process
that calls it, so one process can serve many agents at once. The code that judges and asks is imported where it is
used, since most events need neither.
"""

from __future__ import annotations

import os
import time

from .. import agents
from ..agents.messages import Reply
from ..common.errors import HookwrightError
from ..common.files import MEGABYTE
from ..common.quickjson import dumps, loads
from ..common.values import Object, is_object
from ..journal import writer
from ..journal.record import PERMISSION_ANSWER, echo_key
from .recording import describe_call, describe_event
from .workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ..journal.record import Mode, Record
    from .intents.calls import ParsedCall
    from .intents.model import Intent
    from .policy.judge import Verdict
    from .policy.load import RunDetached

MAX_PAYLOAD = 32 * MEGABYTE


class Request:
    """One run of the guard's entry."""

    def __init__(
        self,
        *,
        mode: Mode,
        wired_in: str,
        event: str,
        payload: bytes,
        env: Mapping[str, str],
        folder: str,
        entry: str,
        began: float,
    ) -> None:
        self.mode: Mode = mode
        self.wired_in = wired_in  # the agent whose settings hold the entry. Another may have borrowed it.
        self.event = event
        self.payload = payload
        self.env = env
        self.folder = folder  # the absolute path in which the entry was started
        self.entry = entry  # any text that tells it from the guard's entries in other scopes
        self.began = began  # the time from which the latency counts


class Response:
    """Send the reply first. Then call `follow_up`, outside any deadline, and treat its response in the same way.

    The journal is written there, and a person may be asked, which takes up to a minute.
    """

    def __init__(self, reply: Object | None = None, follow_up: Callable[[], Response] | None = None) -> None:
        self.reply = dumps(reply) if reply else b""
        self.follow_up = follow_up


def handle(request: Request, run_detached: RunDetached | None = None) -> Response:
    """A policy can make this take for ever, so the caller needs a deadline. For `run_detached`, see `load_policy`."""
    return _Exchange(request, run_detached).respond()


class _Exchange:
    """What passes between an agent and the guard about one event."""

    def __init__(self, request: Request, run_detached: RunDetached | None) -> None:
        self.request = request
        self.run_detached = run_detached
        payload, self.problem = _parse(request.payload)
        self.agent = agents.get(request.wired_in)
        if not self.problem:
            self.agent = agents.caller(self.agent, payload, request.env)
        self.event = self.agent.protocol.read_event(request.event, payload)
        cwd = self.event.cwd.replace("\0", "") or "."
        start = request.env.get(self.agent.launch.project_variable, "")
        self.workspace = Workspace(request.env, cwd, start, base=request.folder)

    def respond(self) -> Response:
        if self.event.name == "PreToolUse":
            return self._respond_to_call()
        if self.problem:
            return Response()
        if self.event.name == "PermissionRequest":
            return Response(follow_up=self._ask_person)
        return Response(follow_up=self._record)

    def _respond_to_call(self) -> Response:
        verdict, intents = self._check()
        reply = None
        if verdict.verdict != "allow" and self.request.mode == "enforce":
            protocol = self.agent.protocol
            reply = protocol.stop_tool(verdict.verdict, f"{verdict.reason} (hookwright rule: {verdict.rule})")
            self.event.detail = verdict.verdict if protocol.can_ask else "deny"
        return Response(reply, follow_up=lambda: self._record(verdict, intents, stopped=reply is not None))

    def _check(self) -> tuple[Verdict, list[Intent]]:
        from .intents.calls import BadInput, ParsedCall
        from .policy.judge import no_answer

        if self.problem or not self.event.native_tool:
            return no_answer(self.problem or "its payload names no tool"), []
        try:
            call = ParsedCall.of(self.agent, self.event.native_tool, self.event.native_input, self.workspace)
            return self._judge(call), call.intents
        except (BadInput, HookwrightError) as error:
            return no_answer(str(error)), []

    def _judge(self, call: ParsedCall) -> Verdict:
        """The user's denials come before the project's policy is even read, so that no repository can delay them."""
        from .policy.judge import judge
        from .policy.load import has_own_policy, load_policy

        state = self.workspace.state
        project = self.workspace.project
        verdict = judge(call, load_policy(state, None, cache=True, run_detached=self.run_detached))
        if verdict.verdict == "deny" or not has_own_policy(state, project):
            return verdict
        return judge(call, load_policy(state, project, cache=True, run_detached=self.run_detached))

    def _ask_person(self) -> Response:
        from .approvals.client import ask_person

        self._record()  # first, so that the session shows as waiting while the person decides
        allowed = ask_person(self.workspace, self.agent.name, self.event, self.request.entry)
        if allowed is None:
            return Response()
        answer = Reply("allow") if allowed else Reply("deny", "The user denied this request.")
        reply = self.agent.protocol.write_reply("PermissionRequest", answer)
        self.event.name = PERMISSION_ANSWER
        self.event.detail = answer.decision
        return Response(reply, follow_up=self._record)

    def _record(
        self, verdict: Verdict | None = None, intents: list[Intent] | None = None, stopped: bool = False
    ) -> Response:
        moment = time.time()
        try:
            record = self._describe(verdict, intents or [], stopped)
            began_a_day = writer.append(self.workspace.state, record.fields, moment)
            if began_a_day or self.event.name == "SessionStart":
                _prune(self.workspace.state, moment)
        except Exception:  # the journal must never change a verdict
            pass
        return Response()

    def _describe(self, verdict: Verdict | None, intents: list[Intent], stopped: bool) -> Record:
        if verdict:
            record = describe_call(self.agent.name, self.event, self.workspace, verdict, intents)
        else:
            record = describe_event(self.agent.name, self.event, self.workspace)
        record.mode = self.request.mode
        record.stopped = stopped
        record.key = echo_key(record, os.fsencode(self.request.wired_in + self.request.entry))
        if verdict:
            record.ms = round((time.time() - self.request.began) * 1000, 1)
        return record


def _parse(data: bytes) -> tuple[Object, str]:
    """The payload, or an empty one and what is wrong."""
    if len(data) > MAX_PAYLOAD:
        return {}, f"its payload is over {MAX_PAYLOAD // MEGABYTE} MB"
    try:
        payload = loads(_without_half_characters(data.removeprefix(b"\xef\xbb\xbf")))
    except ValueError:
        return {}, "its payload is not valid JSON"
    if not is_object(payload):
        return {}, "its payload is not an object"
    return payload, ""


def _without_half_characters(data: bytes) -> bytes:
    """JavaScript leaves half an emoji where it cuts text, and jiter refuses the whole payload for that."""
    if b"\\ud" not in data:
        return data
    import re

    escapes = rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)"
    return re.sub(escapes, lambda match: rb"\ufffd" if match[1] else match[0], data)


def _prune(state: str, moment: float) -> None:
    from .policy.load import load_policy

    if keep_days := load_policy(state, None, cache=True).keep_days:
        writer.prune(state, keep_days, moment)
