"""What the journal gets to know about one event. docs/guard.md promises that this is all.

What only some events need is imported where it is used, so that the others do not wait for it.
"""

from __future__ import annotations

from ..agents.tools import COMMAND
from ..common.redact import RULES
from ..common.values import Object, as_text, dig
from ..journal.record import Record
from ..journal.scrub import FIELD_LIMIT, Scrubber

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..agents.messages import ReceivedEvent
    from .intents.model import Intent
    from .policy.judge import Verdict
    from .workspace import Workspace

MAX_INTENTS = 50
LABEL_LIMIT = 200  # characters of a name, an id or a detail


def describe_event(agent: str, event: ReceivedEvent, workspace: Workspace) -> Record:
    """One that gets no verdict. Its input is not recorded, but may give away a secret that an error repeats."""
    scrubber = Scrubber(event.native_input if event.detail else None, event.native_tool)
    record = _describe(agent, event, workspace, scrubber)
    if event.name == "Stop":
        from ..journal.views.endings import ending_of

        record.ending = ending_of(event.text)  # from the whole text: a question may stand past the cut
    return record


def describe_call(
    agent: str, event: ReceivedEvent, workspace: Workspace, verdict: Verdict, intents: list[Intent]
) -> Record:
    from .intents.calls import recordable

    scrubber = Scrubber(recordable(event.tool, event.native_input), event.native_tool)
    record = _describe(agent, event, workspace, scrubber)
    record.cwd = workspace.cwd
    record.input = scrubber.input()
    record.intents = _listed(intents, as_text(dig(event.native_input, COMMAND)), scrubber)
    record.verdict = verdict.verdict
    record.rule = verdict.rule
    record.reason = scrubber.text(verdict.reason, FIELD_LIMIT)
    return record


def intents_of_command(intents: list[Intent], command: str) -> list[Object]:
    """As the journal would have them."""
    return _listed(intents, command, Scrubber({COMMAND: command}))


def _describe(agent: str, event: ReceivedEvent, workspace: Workspace, scrubber: Scrubber) -> Record:
    record = Record()
    record.agent = agent
    record.event = event.name
    record.session = event.session[:LABEL_LIMIT]
    record.project = workspace.project
    record.subagent = event.subagent[:LABEL_LIMIT]
    record.tool = event.native_tool[:LABEL_LIMIT]
    record.call = event.call_id[:LABEL_LIMIT]
    record.asks_user = event.asks_user
    record.text = scrubber.text(event.text)
    record.detail = scrubber.text(event.detail.partition("\n")[0], LABEL_LIMIT)
    record.background = event.background
    record.masking = RULES
    return record


def _listed(intents: list[Intent], command: str, scrubber: Scrubber) -> list[Object]:
    from ..shell import UNKNOWN

    distinct = list(dict.fromkeys((intent.access, intent.path) for intent in intents))[:MAX_INTENTS]
    paths = scrubber.paths([path.replace(UNKNOWN, "…") for _, path in distinct], command)
    return [{"access": access, "path": path} for (access, _), path in zip(distinct, paths, strict=True)]
