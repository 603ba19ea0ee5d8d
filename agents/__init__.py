"""The agents. Whatever differs between them is a fact in one of these modules, and nowhere else."""

from __future__ import annotations

from ..common.errors import Refusal
from ..common.values import Object
from .agent import Agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


NAMES = (
    "claude",
    "codex",
    "crush",
    "gemini",
    "copilot",
    "cursor",
    "qwen",
    "droid",
)

# The two that speak Claude Code's protocol, which is what a pack's commands expect unless it says more.
DEFAULT_NAMES = ("claude", "codex")


def get(name: str) -> Agent:
    """Modules load on demand: the guard needs only one, on every tool call."""
    if name not in NAMES:
        from ..common.text import suggest

        raise Refusal(f"unknown agent `{name}`", suggest(name, NAMES))
    return __import__(f"{__name__}.known.{name}", fromlist=["AGENT"]).AGENT


def every() -> list[Agent]:
    return [get(name) for name in NAMES]


def caller(wired_in: Agent, payload: Object, env: Mapping[str, str]) -> Agent:
    """The agent that really called a hook. Some also run what they find in another's settings."""
    if wired_in.protocol.is_own_call(payload):
        return wired_in
    return next((agent for agent in every() if agent.protocol.is_borrowed_call(payload, env)), wired_in)
