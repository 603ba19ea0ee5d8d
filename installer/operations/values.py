"""Settles the values of a pack's variables."""

import os
import re
from collections.abc import Mapping

from ...common.errors import Refusal
from ...common.state import STUB
from ...common.text import listing, suggest
from ..inventory import Inventory
from ..inventory.installs import former_installs
from ..packs.entry_commands import as_authored
from ..packs.model import Pack, Var
from ..packs.placeholders import names_in_text, template_pattern
from ..packs.secrets import secret_variables
from ..state.receipts import InstallKey


def settle_values(pack: Pack, earlier: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """Those that the user has chosen, now or earlier. Refuses unless every variable ends up with a valid one."""
    chosen = {name: value for name, value in earlier.items() if name in pack.vars}
    chosen |= {name: str(value) for name, value in given.items()}
    for name, var in pack.vars.items():
        value = chosen.get(name, var.default)
        if value is None:
            raise Refusal(f"{pack.name} needs a value for `{name}`", f"add --set {name}=VALUE")
        if var.choices and value not in var.choices:
            raise Refusal(f"`{name}` cannot be `{value}`", suggest(value, var.choices))
    return dict(sorted(chosen.items()))


def refuse_unknown_variables(pack: Pack, given: Mapping[str, str]) -> None:
    for name in given:
        if name not in pack.vars:
            hint = suggest(name, pack.vars) if pack.vars else "it has none"
            raise Refusal(f"{pack.name} has no variable `{name}`", hint)


def values_from_former_path(pack: Pack, key: InstallKey, names: set[str], inventory: Inventory) -> dict[str, str]:
    """From an install that may be this project's. Starting afresh would turn enforce into shadow.

    Only those behind a stub count, because any other would be written into the project. A secret never does.
    """
    receipts = [receipt for receipt in former_installs(key, inventory) if STUB in receipt.files]
    folder_name = os.path.basename(key.project)
    receipts = [receipt for receipt in receipts if os.path.basename(receipt.key.project) == folder_name] or receipts
    choices = [{name: value for name, value in receipt.values.items() if name in names} for receipt in receipts]
    if not any(choices):
        return {}
    folders = listing(inventory.machine.show(receipt.key.project) for receipt in receipts)
    if any(choice != choices[0] for choice in choices):
        unsettled = sorted({name for choice in choices for name in choice})
        problem = f"this project may have moved here, and {key.name} had different values in {folders}"
        raise Refusal(problem, "add " + " ".join(f"--set {name}=VALUE" for name in unsettled))
    inventory.draft.notes.append(f"Keeps the {listing(choices[0])} that {key.name} had in {folders}.")
    secret = secret_variables(pack, choices[0])
    return {name: value for name, value in choices[0].items() if name not in secret}


def values_in_entries(pack: Pack, key: InstallKey, inventory: Inventory) -> dict[str, str]:
    """A plain command is written with its values, so they can be read back where no receipt has them."""
    found: dict[str, str] = {}
    for present in inventory.marked_hooks(key):
        for hook in pack.hooks:
            template = hook.fields.get("command", "")
            match = re.search(template_pattern(template), as_authored(present.entry.command))
            if match and template and present.agent.protocol.events.get(hook.event) == present.entry.event:
                found |= dict(zip(names_in_text(template), match.groups(), strict=True))
    return {name: value for name, value in found.items() if name in pack.vars and _is_choice(value, pack.vars[name])}


def _is_choice(value: str, var: Var) -> bool:
    """Whether the user may have chosen it."""
    return value != var.default and (not var.choices or value in var.choices)
