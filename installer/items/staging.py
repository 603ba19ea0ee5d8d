"""What the kinds of item share while they stage one install or uninstall."""

import os
from collections.abc import Iterable

from ...agents.agent import Agent
from ...agents.locations import Source
from ...common.errors import Refusal
from ..inventory import Inventory
from ..inventory.files import SettingsFile
from ..inventory.hooks import owner
from ..state.receipts import InstallKey, Receipt, WiredFile
from .settings import SettingsEditor


class Staging:
    """The operation makes one, passes it to each kind, and then finishes the files and saves the receipts."""

    def __init__(self, inventory: Inventory, receipts: Iterable[Receipt]) -> None:
        self.draft = inventory.draft
        self.receipts = {receipt.key: receipt for receipt in receipts}  # those to be saved, as the kinds leave them
        self.served: set[Agent] = set()  # the agents that get anything from the install
        self._former_receipts = inventory.receipts
        self._editors: dict[str, SettingsEditor] = {}

    def editor(self, file: SettingsFile) -> SettingsEditor:
        """Several kinds may change one file, so they share its editor. Two agents may not."""
        real = os.path.realpath(file.source.path)
        if real not in self._editors:
            self._editors[real] = SettingsEditor(self.draft, file.agent, file.source)
        editor = self._editors[real]
        if editor.agent is not file.agent:
            problem = f"{editor.agent.title} and {file.agent.title} share one file, {real}"
            raise Refusal(problem, "name one of them with --agent")
        return editor

    def record(self, key: InstallKey, agent: Agent, *sources: Source) -> None:
        """Notes in the receipt that the install is in an agent, and in which files. An uninstall goes by that."""
        receipt = self.receipts[key]
        files = list(receipt.agents.get(agent.name, []))
        files += [file for file in map(WiredFile.of, sources) if file not in files]
        self.receipts[key] = receipt._replace(agents={**receipt.agents, agent.name: files})

    def finish_files(self, unchanged_too: bool = False) -> None:
        """Only once every kind has had its turn is it known whether a file still holds anything of ours."""
        receipts = [*self._former_receipts, *self.receipts.values()]
        for editor in self._editors.values():
            if not (editor.changed or unchanged_too):
                continue
            has_our_hooks = any(owner(entry, editor.source, receipts) for entry in editor.entries())
            if editor.changed or not has_our_hooks:
                editor.finish(has_our_hooks)
