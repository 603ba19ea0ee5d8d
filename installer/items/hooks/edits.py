"""Which entries keep the edits that were made by hand, and which lose them."""

from pathlib import Path

from ....agents.agent import Agent
from ....common.errors import HookwrightError
from ....common.machine import Machine
from ....common.values import Object
from ...packs.find import recorded_pack
from ...packs.marks import mark_of
from ...packs.render import Renderer
from ...state.receipts import Receipt
from ..kind import Wanted
from .comparing import Drift, content_of


def keeps_edits(profile: Drift, wanted: Wanted) -> bool:
    """A profile that is out of view is only brought up to date."""
    if profile.is_other_profile:
        return not wanted.is_upgrade
    return wanted.keep_edits


def edits_to_be_lost(drift: list[Drift], wanted: Wanted, machine: Machine) -> list[tuple[Path, str]]:
    """The file and event of each entry that is overwritten, and is not as the former install wrote it."""
    edits: list[tuple[Path, str]] = []
    for profile in drift:
        overwritten = [found for found in profile.files if found.edited or found.surplus]
        if not overwritten or keeps_edits(profile, wanted):
            continue
        former = _formerly_written(wanted.before, profile.agent, machine)
        for found in overwritten:
            for hook in [old for old, _ in found.edited] + found.surplus:
                entry = found.renewed.get(hook, hook.entry)
                if mark_of(entry.command) and content_of(entry) not in former:
                    edits.append((hook.source.path, entry.event))
    return edits


def _formerly_written(receipt: Receipt, agent: Agent, machine: Machine) -> list[tuple[str, str, Object]]:
    try:
        pack = recorded_pack(receipt)
        hooks = Renderer(pack, receipt.key, pack.with_defaults(receipt.values), machine).render(agent).entries
    except HookwrightError:  # the receipt is lost, or today's rules refuse what it holds
        return []
    return [(hook.event, hook.matcher, hook.handler) for hook in hooks]
