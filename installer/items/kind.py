"""The shape that every kind of item has, and what it is given to work on."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol, TypeVar

from ...agents.agent import Agent
from ..inventory import Inventory
from ..inventory.files import SettingsFile
from ..inventory.installs import identity_of
from ..packs.model import Pack
from ..packs.render import Renderer, Rendering
from ..state.receipts import InstallKey, Receipt
from .staging import Staging


class Wanted(NamedTuple):
    """One install as it should be: a pack with its values, worked out for this machine."""

    pack: Pack
    before: Receipt  # of the install as it is
    values: Mapping[str, str]  # those that the user chose
    programs: Mapping[str, str]  # where each required program is
    renderings: Mapping[Agent, Rendering]  # the entries for each agent that is to be wired
    stub: bytes | None  # None: no entry needs one
    renderer: Renderer  # fills the values into any other text of the pack
    skipped: Collection[Agent] = ()  # agents whose files are broken, and stay as they are
    with_primer: bool = False
    keep_edits: bool = False  # what was changed by hand stays so, and only what is missing is put back
    overwrite: Collection[str] = ()  # the files in the pack's folder whose edits may go
    is_repair: bool = False  # the doctor has shown what it will undo, and keeps to the files in view

    @property
    def key(self) -> InstallKey:
        return self.before.key

    @property
    def agents(self) -> list[Agent]:
        """Those to install into."""
        return [agent for agent in self.renderings if agent not in self.skipped]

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
    settings_files: list[SettingsFile]  # those to take items out of
    leaving: list[InstallKey]  # the installs of which nothing stays
    staying: list[Receipt]  # of packs that are meant but stay elsewhere, with only the agents and files they keep
    with_primers: bool = False

    def means(self, pack: str | None) -> bool:
        return pack is not None and is_meant(pack, self.names)


def is_meant(pack: str, names: list[str]) -> bool:
    """Naming no pack means them all."""
    return not names or pack in names


Drift = TypeVar("Drift")


class Kind(Protocol[Drift]):
    """A module with these three functions. tests/unit/test_kinds.py has a whole small one."""

    def compare(self, wanted: Wanted, inventory: Inventory) -> Drift:
        """How what exists differs from what is wanted, in a type of the kind's own. It only reads."""
        ...

    def stage(self, drift: Drift, wanted: Wanted, staging: Staging) -> None:
        """Stages the changes that end the drift, apart from edits under `wanted.keep_edits`.

        It changes a settings file through `staging.editor`, tells `staging.record` where the item is, and adds the
        agent to `staging.served`.
        """
        ...

    def unstage(self, removal: Removal, inventory: Inventory, staging: Staging) -> set[str]:
        """Stages the removal. Returns the packs that it took something from."""
        ...
