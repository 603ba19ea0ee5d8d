"""A HOME may be copied or moved with its state. The paths recorded there then stand for their twins in this one."""

from pathlib import Path
from typing import NamedTuple

from ...common.folders import is_within
from ...common.machine import Machine


class FormerHome(NamedTuple):
    """The HOME and the state folder in which something was recorded. Either is empty if it is not known."""

    home: str
    state: str

    def twin(self, path: Path, machine: Machine) -> Path:
        for there, here in self._moves(machine):
            for spelling in (there, there.resolve()):
                if path.is_relative_to(spelling):
                    return here / path.relative_to(spelling)
        return path

    def holds(self, path: Path, machine: Machine) -> bool:
        """Whether a path leads into the original, as a copied link may."""
        real = path.resolve()
        for there, here in self._moves(machine):
            there, here = there.resolve(), here.resolve()
            in_nested_copy = here.is_relative_to(there) and real.is_relative_to(here)
            if real.is_relative_to(there):
                return not in_nested_copy
        return False

    def _moves(self, machine: Machine) -> list[tuple[Path, Path]]:
        """A HOME of `/` holds every path, so it says nothing about any."""
        pairs = ((self.state, machine.state), (self.home, machine.home))
        known = [(Path(there), here) for there, here in pairs if there not in ("", "/")]
        return [(there, here) for there, here in known if there.resolve() != here.resolve()]


def in_this_home(path: str, written_in: str, machine: Machine) -> str:
    """The twin of a path in a receipt. Those of release 0.1 do not say where they were written, but backups do."""
    if written_in == str(machine.home) or (not written_in and is_within(path, str(machine.home))):
        return path
    homes = [written_in] if written_in else former_homes(machine)
    twins = (str(FormerHome(home, "").twin(Path(path), machine)) for home in homes)
    return next((twin for twin in twins if twin != path), path)


def former_homes(machine: Machine) -> list[str]:
    """Every HOME in which this state folder has been used."""
    from .backups import list_backups

    return sorted({backup.home for backup in list_backups(machine)})
