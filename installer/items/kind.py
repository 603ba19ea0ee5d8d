"""The shape that every kind of item has, and what it is given to work on."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol, TypeVar

from ...agents.agent import Agent
from ..inventory import Inventory
from ..inventory.files import SettingsFile
from ..inventory.hooks import FoundHook
from ..inventory.installs import identity_of
from ..packs.model import Pack
from ..packs.render import Rendering
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Receipt


class Wanted(NamedTuple):
    """One install as it should be: a pack with its values, worked out for this machine."""

    pack: Pack
    before: Receipt  # of the install as it is
    values: Mapping[str, str]  # those that the user chose
    programs: Mapping[str, str]  # where each required program is
    renderings: Mapping[Agent, Rendering]  # the entries for each agent that is to be wired
    stub: bytes | None  # None: no entry needs one
    note: str  # the pack's own, filled in
    skipped: Collection[Agent] = ()  # those among them whose files are broken, and stay as they are
    with_primer: bool = False
    keep_edits: bool = False  # entries that were changed by hand stay so
    overwrite: Collection[str] = ()  # the files in the pack's folder whose edits may go
    is_repair: bool = False  # the doctor has shown what it will undo, and keeps to the files in view

    @property
    def key(self) -> InstallKey:
        return self.before.key

    @property
    def agents(self) -> list[Agent]:
        """Those that will have hooks of the pack."""
        return [
            agent for agent, rendering in self.renderings.items() if rendering.entries and agent not in self.skipped
        ]

    @property
    def is_upgrade(self) -> bool:
        return (self.pack.data, self.values) != (self.before.pack, self.before.values)

    def receipt(self) -> Receipt:
        """The new one, before the kinds have added what they staged."""
        return self.before._replace(
            pack=self.pack.data,
            text=self.pack.text,
            ready=self.pack.ready,
            snippet_file=self.pack.snippet_file,
            values=self.values,
            programs=self.programs,
            identity=identity_of(self.key.project),
        )


class Removal(NamedTuple):
    """What an uninstall takes out."""

    names: list[str]  # the packs that were named; empty: all
    agents: list[Agent]  # likewise
    receipts: Mapping[str, Receipt]  # those of the scope, by name
    files: list[SettingsFile]  # the settings files within its reach
    hooks: list[FoundHook]  # those in them that go
    leaving: list[InstallKey]  # the installs of which nothing stays
    staying: list[Receipt]  # those of the others that were named, with the wiring that is left
    with_primers: bool = False


Drift = TypeVar("Drift")


class Kind(Protocol[Drift]):
    """A module with these three functions. Each has its own type of drift, which the doctor reports too."""

    def compare(self, wanted: Wanted, inventory: Inventory) -> Drift:
        """How what exists differs from what is wanted. It only reads."""
        ...

    def stage(self, drift: Drift, wanted: Wanted, receipt: Receipt, draft: Draft) -> Receipt:
        """Stages the changes that end the drift. Returns the receipt, with what `unstage` will need to know."""
        ...

    def unstage(self, removal: Removal, inventory: Inventory, draft: Draft) -> set[str]:
        """Stages the removal. Returns the packs that it took something from."""
        ...
