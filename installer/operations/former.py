"""What the entries in the files still tell about the install that wrote them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...agents.agent import Agent
from ...common.errors import HookwrightError
from ...common.yamltext import LocatedYaml
from ..inventory.files import entries_of
from ..items.hooks.comparing import Overwritten
from ..packs.entry_commands import as_authored
from ..packs.model import Pack
from ..packs.parse import check_pack
from ..packs.placeholders import names_in_text, template_pattern
from ..packs.render import Renderer
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt


def values_in_entries(draft: Draft, pack: Pack, place: InstallKey) -> dict[str, str]:
    """A plain command is written with its values, so they can be read back where no receipt has them."""
    found: dict[str, str] = {}
    for agent, entry in entries_of(draft, place):
        for hook in pack.hooks:
            template = hook.fields.get("command", "")
            match = re.search(template_pattern(template), as_authored(entry.command))
            if match and template and agent.protocol.events.get(hook.event) == entry.event:
                found |= dict(zip(names_in_text(template), match.groups(), strict=True))
    variables = pack.vars
    return {
        name: value
        for name, value in found.items()
        if name in variables and value != variables[name].default and value in (variables[name].choices or [value])
    }


def edited_by_hand(draft: Draft, before: Receipt, overwritten: Iterable[Overwritten]) -> Iterator[Overwritten]:
    """Those of the entries that are not as the former install wrote them."""
    written: dict[Agent, list[object]] = {}
    for old in overwritten:
        if old.agent not in written:
            written[old.agent] = _written_by(before, old.agent, draft)
        if (old.event, old.matcher, old.handler) not in written[old.agent]:
            yield old


def _written_by(receipt: Receipt, agent: Agent, draft: Draft) -> list[object]:
    try:
        pack = check_pack(LocatedYaml(receipt.place.name, receipt.pack))
        renderer = Renderer(pack, receipt.place, pack.with_defaults(receipt.values), draft.machine, {})
        entries = renderer.render(agent).entries
    except HookwrightError:  # the receipt is lost, or today's rules refuse what it holds
        return []
    return [(entry.event, entry.matcher, entry.handler) for entry in entries]
