"""What a run did to each file, read from the backups and named by this HOME's paths."""

from pathlib import Path

from ....common.errors import InvalidFile, Refusal
from ....common.files import read_if_present
from ....common.machine import Machine
from ....common.state import MANIFEST, USUAL_NAME, backup_folder
from ...plan.change import Role
from ...plan.draft import Draft
from ...state.backups import BackedUpFile, Backup
from ...state.stored import checksum
from ...state.twins import FormerHome

_DOCTORS_BITS = 0o133  # the executable bits, and writing by others


class Run:
    def __init__(self, backup: Backup, backups: list[Backup], machine: Machine) -> None:
        self.backup = backup
        self.backups = backups
        self.machine = machine
        self.folder = backup_folder(machine.state, backup.id)
        self.former_home = FormerHome(backup.home or self._likely_home(), backup.state)
        self.steps = [Step(self, record) for record in backup.files]

    def _likely_home(self) -> str:
        """The original of a copied HOME has this very backup. A moved one is named by other backups."""
        folders = {folder for path in self.backup.paths for folder in Path(path).parents}
        manifest = read_if_present(self.folder / MANIFEST)
        for folder in folders:
            other = backup_folder(folder / USUAL_NAME, self.backup.id) / MANIFEST
            try:
                if read_if_present(other) == manifest:
                    return str(folder)
            except InvalidFile:
                continue
        return next((other.home for other in self.backups if other.home and Path(other.home) in folders), "")

    def here(self, recorded: str) -> Path:
        """What a path that the run recorded stands for in this HOME."""
        return self.former_home.twin(Path(recorded), self.machine)

    def later(self) -> list["Run"]:
        return [Run(other, self.backups, self.machine) for other in self.backups if other.id > self.backup.id]

    def created_folders(self) -> list[Path]:
        return [self.here(folder) for folder in self.backup.folders]


class Step:
    """One file in one run."""

    def __init__(self, run: Run, record: BackedUpFile) -> None:
        self.run = run
        self.record = record
        self.path = run.here(record.path)
        self.role: Role = record.role
        self.mode_before: int | None = record.mode or None

    def refuse_the_original(self) -> None:
        if self.run.former_home.holds(self.path, self.run.machine):
            where = self.run.former_home.home or self.run.former_home.state
            problem = f"{self.path} leads into {where}, where that run was made, and this HOME is a copy"
            raise Refusal(problem, "restore it from there")

    def refuse_a_lost_folder(self) -> None:
        """A project that has moved has taken the file along, and its former folder must not come back."""
        missing = [folder for folder in self.path.parents if not folder.exists()]
        if self.role != "file" or not missing or missing[-1].name.startswith("."):  # an agent's folder comes and goes
            return
        machine, backups = self.run.machine, self.run.backups
        if not any(missing[-1] in Run(backup, backups, machine).created_folders() for backup in backups):
            problem = f"that run changed a file in {machine.show(missing[-1])}, which has moved or is gone"
            raise Refusal(problem, "use `install` or `uninstall` where it is now; --force makes the folder anew")

    def is_as_left(self, data: bytes | None) -> bool:
        return checksum(data) == self.record.after

    def is_as_found(self, data: bytes | None) -> bool:
        return checksum(data) == self.record.before

    @property
    def kept_content(self) -> bool:
        """Whether the run changed only the mode."""
        return self.record.before == self.record.after

    def before(self) -> bytes | None:
        copy = self.run.folder / self.record.copy
        data = read_if_present(copy) if self.record.copy else None
        if not self.is_as_found(data):
            raise InvalidFile(copy, "this copy is missing or damaged", hint="name another backup")
        return data

    def after(self) -> bytes | None:
        """From this backup, or from any other that has met the same content. Raises LookupError without one."""
        if not self.record.after:
            return None
        for backup in (self.run.backup, *self.run.backups):
            names = [file.copy for file in backup.files if file.before == self.record.after]
            names += [backup.results.get(file.path) for file in backup.files if file.after == self.record.after]
            for name in filter(None, names):
                data = read_if_present(self.run.folder.with_name(str(backup.id)) / name)
                if self.is_as_left(data):
                    return data
        raise LookupError(self.path)

    def write(self, draft: Draft, data: bytes | None, whole: bool = False) -> None:
        """Stages the content, and undoes what the run did to the mode. With `whole`, later modes go too."""
        if data is None and self.path.is_symlink():
            problem = f"{self.path} has become a link since that run created it"
            raise Refusal(problem, "use `hookwright uninstall` instead")
        if self.role == "file" and not self.path.exists():
            draft.properties[self.path] = self.run.backup.properties_of(self.record.path)
        draft.write(self.path, data, self.role, self.mode_before if whole else self.undone_mode())
        draft.lock_like_agent(self.path, self.record.lock)
        if data is None:
            draft.empty_folders += [folder for folder in self.path.parents if draft.machine.state in folder.parents]

    def undone_mode(self) -> int | None:
        """Only the bits that the run changed, so that a later chmod stays."""
        before, after = self.mode_before, self.run.backup.modes.get(self.record.path)
        if before is None or not self.path.exists():
            return before
        now = self.path.stat().st_mode & 0o7777
        if not self.record.after:
            changed = 0
        elif after is not None:
            changed = before ^ after
        else:  # the backup does not say, so go by what a run can have changed
            changed = _DOCTORS_BITS if self.kept_content or self.role != "file" else 0
        return (now & ~changed) | (before & changed)
