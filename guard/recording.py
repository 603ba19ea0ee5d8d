"""What the journal gets to know about one event. docs/guard.md promises that this is all."""

from __future__ import annotations

import os

from ..agents.tools import COMMAND
from ..common.quickjson import dumps
from ..common.redact import RULES
from ..common.values import Object, as_text, dig
from ..journal.scrub import FIELD_LIMIT, Scrubber
from ..shell.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..agents.agent import Agent
    from ..agents.protocol import ReceivedEvent
    from .intents.model import Intent
    from .policy.judge import Verdict
    from .workspace import Workspace

MAX_INTENTS = 50


def describe(
    agent: Agent, call: ReceivedEvent, workspace: Workspace, verdict: Verdict | None, intents: list[Intent]
) -> Object:
    given = call.native_input if call.detail else None  # an error may repeat a secret that only the input gives away
    if verdict:
        from .intents.calls import recordable

        given = recordable(agent.protocol.tool_kind(call.native_tool), call.native_input)
    scrubber = Scrubber(given, call.native_tool)
    fields: Object = {
        "agent": agent.name,
        "event": call.name,
        "session": call.session[:200],
        "project": workspace.project,
        "subagent": call.subagent[:200],
        "tool": call.native_tool[:200],
        "call": call.call_id[:200],
        "asks_user": call.asks_user,
        "text": scrubber.text(call.text),
        "detail": scrubber.text(call.detail.partition("\n")[0], 200),
        "background": call.background,
        "masking": RULES,
    }
    if call.name == "Stop":
        from ..journal.views.endings import ending_of

        fields["ending"] = ending_of(call.text)  # from the whole text: a question may stand past the cut
    if verdict:
        fields |= {
            "cwd": workspace.cwd,
            "input": scrubber.input(),
            "intents": _listed(intents, as_text(dig(call.native_input, COMMAND)), scrubber),
            "verdict": verdict.verdict,
            "rule": verdict.rule,
            "reason": scrubber.text(verdict.reason, FIELD_LIMIT),
        }
    return fields


def listed(intents: list[Intent], command: str) -> list[Object]:
    return _listed(intents, command, Scrubber({COMMAND: command}))


def _listed(intents: list[Intent], command: str, scrubber: Scrubber) -> list[Object]:
    distinct = list(dict.fromkeys((intent.access, intent.path) for intent in intents))[:MAX_INTENTS]
    paths = scrubber.paths([path.replace(UNKNOWN, "…") for _, path in distinct], command)
    return [{"access": access, "path": path} for (access, _), path in zip(distinct, paths, strict=True)]


def echo_key(fields: Object, entry: str) -> str:
    """Tells the event, and the entry that reports it: an agent may run the guard from several files."""
    from zlib import crc32

    event = crc32(dumps([value for key, value in fields.items() if key != "mode"]))
    return f"{event:08x}-{crc32(os.fsencode(entry)):08x}"
