"""A pack: the hooks that one tool wants, and what they need. See docs/packs.md."""

from collections.abc import Mapping
from typing import NamedTuple

from ... import agents
from ...common.values import Object


class HookSpec(NamedTuple):
    event: str
    matcher: str
    fields: Object  # the handler, in Claude Code's terms
    agents: list[str]  # empty: all of the pack's
    when: dict[str, str]  # values that it depends on

    def is_for(self, agent: str) -> bool:
        return not self.agents or agent in self.agents


class Var(NamedTuple):
    default: str | None  # None: the user has to set it
    choices: list[str]


class Fallback(NamedTuple):
    """What the stub answers when a command fails."""

    answer: str
    reason: str
    when: dict[str, str]


class File(NamedTuple):
    data: bytes
    executable: bool


class Pack(NamedTuple):
    name: str
    description: str
    agents: list[str]  # empty: not stated
    hooks: list[HookSpec]
    vars: dict[str, Var]
    env: dict[str, str]
    only_if_env: list[str]
    requires: list[str]
    replaces: list[str]
    on_failure: Fallback | None
    primer: str
    note: str
    data: Object  # what all of the above was read from
    files: Mapping[str, File] = {}
    text: str = ""  # the YAML that `data` was parsed from
    ready: bool = False
    snippet_file: str = ""
    named_by_file: bool = False  # nobody chose its name
    from_state: bool = False  # its files are the installed copies, which may have been edited

    @property
    def default_agents(self) -> list[str]:
        named = (name for hook in self.hooks for name in hook.agents)
        return self.agents or list(dict.fromkeys([*agents.DEFAULT_NAMES, *named]))

    def with_defaults(self, chosen: Mapping[str, str]) -> dict[str, str]:
        return {name: chosen.get(name, var.default or "") for name, var in self.vars.items()}
