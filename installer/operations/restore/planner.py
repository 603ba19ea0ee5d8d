"""Plans a restore."""

from pathlib import Path

from ....common.errors import InvalidFile, Refusal
from ....common.machine import Machine
from ...editor import JsonDocument
from ...items.settings import SettingsEditor
from ...plan.draft import Draft
from ...plan.model import Plan
from ...state.backups import backup_ids, find_backup, list_backups
from ...state.receipts import all_receipts
from . import packs
from .collision import Collision
from .settings import find_source, undo_json, undo_settings
from .steps import Run, Step
from .text import undo_text


def plan_restore(number: int | None = None, *, force: bool = False, machine: Machine | None = None) -> Plan:
    """Undoes a run, by default the latest, and keeps what came after it. Where the two collide, it refuses.

    With `force`, the run's files go back whole instead, and the backup of what they replace is never pruned.
    """
    machine = machine or Machine.detect()
    if number is None:
        number = max(backup_ids(machine), default=None)
    draft = Draft(machine)
    draft.summary = "There is no backup to restore."
    if number is not None:
        backups = list_backups(machine)
        _Restore(draft, Run(find_backup(machine, backups, number), backups, machine), force).stage()
    return draft.plan(f"restore {number}", lambda: plan_restore(number, force=force, machine=machine))


class _Restore:
    def __init__(self, draft: Draft, run: Run, force: bool) -> None:
        self.draft = draft
        self.run = run
        self.force = force
        self.later = run.later()
        self.changed_receipts = packs.changed_receipts(draft, self.later)
        self.packs = {packs.pack_of(draft, step) for step in run.steps if packs.is_receipt(step)}
        self.former_receipts = all_receipts(draft)
        self.merged: set[Path] = set()  # their origins are worked out, and not copied
        self.collisions: list[str] = []

    def stage(self) -> None:
        draft, backup = self.draft, self.run.backup
        steps = list(self.run.steps)
        if self.force:
            steps += self._dependent_steps()
        for step in steps:
            step.refuse_the_original()
            if not self.force:
                step.refuse_a_lost_folder()
        # Ours first, since a file's origin depends on which packs remain.
        for step in sorted(steps, key=lambda step: step.role == "file"):
            if not (packs.is_origin(step) or packs.is_dispatcher(step)):
                self._stage_step(step)
        if self.collisions:
            raise self._refusal()
        for step in filter(packs.is_origin, steps):
            self._stage_origin(step, steps)
        packs.stage_dispatcher(draft, steps, self.later)
        folders = draft.empty_folders + self.run.created_folders()
        draft.empty_folders = [folder for folder in folders if not self.run.former_home.holds(folder, draft.machine)]
        draft.summary = f"The files are as they were before `{backup.action}` ({backup.time})."
        if not self.force and any(map(self._differs_from_before, steps)):
            draft.summary = f"`{backup.action}` ({backup.time}) is undone, and what came after it stays."

    def _differs_from_before(self, step: Step) -> bool:
        if step.role != "file":
            return False
        return not step.is_as_found(self.draft.read(step.path)) or step.undone_mode() != step.mode_before

    def _dependent_steps(self) -> list[Step]:
        """Entries that go back whole need their packs as they were then, wherever later runs have changed those."""
        paths = {step.path for step in self.run.steps}
        files = [step for step in self.run.steps if step.role == "file"]
        marks = {step.path: packs.mention_counts(step.before()) for step in files}
        receipts = {
            receipt.path
            for receipt in self.changed_receipts
            if receipt.path in paths or any(self._is_among(receipt, marks[path], path) for path in marks)
        }
        real_files = {step.path.resolve() for step in files}
        first: dict[Path, Step] = {}
        for run in self.later:
            related = any(step.path in receipts for step in run.steps)
            for step in run.steps:
                if related or (packs.is_origin(step) and packs.origin_subject(self.draft, step) in real_files):
                    first.setdefault(step.path, step)
        return [step for path, step in first.items() if path not in paths]

    def _is_among(self, receipt: Step, names: dict[str, int], path: Path) -> bool:
        return packs.pack_of(self.draft, receipt) in names and packs.wires(self.draft, receipt, path)

    def _stage_step(self, step: Step) -> None:
        before, now = step.before(), self.draft.read(step.path)
        if self.force and step.run is self.run:
            self._replace(step, before, now)
            return
        try:
            step.write(self.draft, self._undone(step, before, now))
        except Collision as collision:
            if self.force:
                self._replace(step, before, now)
            else:
                self.collisions.append(self._describe(step, collision, now))

    def _replace(self, step: Step, before: bytes | None, now: bytes | None) -> None:
        draft = self.draft
        step.write(draft, before, whole=True)
        if step.is_as_left(now) or now == before:
            return
        draft.keep_backup = True
        if step.role != "receipt":
            name = draft.machine.show(step.path)
            draft.notes.append(
                f"{name} has changed since that run. It goes back whole, and this backup stays for good."
            )

    def _undone(self, step: Step, before: bytes | None, now: bytes | None) -> bytes | None:
        if now == before or step.kept_content:
            return now
        if step.role == "file" and not self.force:
            self._check_returning_entries(step, before, now)
        if step.is_as_left(now):
            return before
        if packs.is_receipt(step):
            raise Collision(f"the pack {packs.pack_of(self.draft, step)}".strip())
        if step.role != "file":
            raise Collision()
        try:
            after = step.after()
            result = self._merge(step.path, before, after)
        except LookupError:
            raise Collision("the backup has no copy of what that run wrote, and the file") from None
        except InvalidFile as error:
            raise Collision(f"{error.problem}; the file", line=error.line) from None
        packs.check_no_strays(before, after, result, self.packs)
        self.merged.add(step.path.resolve())
        return result

    def _check_returning_entries(self, step: Step, before: bytes | None, now: bytes | None) -> None:
        """A run may have taken out an entry without touching its pack, which a later run then changed."""
        own = {other.path for other in self.run.steps}
        for receipt in self.changed_receipts:
            if receipt.path not in own and self._is_among(receipt, self._removed_marks(step, before, now), step.path):
                raise Collision(f"the pack {packs.pack_of(self.draft, receipt)}")

    def _removed_marks(self, step: Step, before: bytes | None, now: bytes | None) -> dict[str, int]:
        try:
            return packs.mention_counts(before) - packs.mention_counts(step.after())
        except LookupError:
            return packs.mention_counts(before) - packs.mention_counts(now)

    def _merge(self, path: Path, before: bytes | None, after: bytes | None) -> bytes | None:
        if path.suffix != ".json":
            return undo_text(self.draft, path, before, after)
        receipts = all_receipts(self.draft)
        if found := find_source(self.draft.machine, path, receipts + self.former_receipts):
            agent, source = found
            source.path = path  # it may have been found through a link
            return undo_settings(SettingsEditor(self.draft, agent, source), before, after, receipts)
        return undo_json(path, before, after, self.draft.read(path))

    def _stage_origin(self, step: Step, steps: list[Step]) -> None:
        """An origin goes back with its file. Apart from its file, only if nothing has changed it since."""
        subject = packs.origin_subject(self.draft, step)
        with_its_file = any(other.role == "file" and other.path.resolve() == subject for other in steps)
        if subject in self.merged or not (with_its_file or step.is_as_left(self.draft.read(step.path))):
            return
        if step.before() is None:
            self.draft.empty_folders += packs.origin_folders(self.draft, step)
        step.write(self.draft, step.before())

    def _describe(self, step: Step, collision: Collision, now: bytes | None) -> str:
        line = collision.line
        if collision.key_path is not None:
            line = JsonDocument(step.path, now).line(collision.key_path)
        where = self.draft.machine.show(step.path)
        return f"{where}:{line}: {collision.what}" if line else f"{where}: {collision.what}"

    def _refusal(self) -> Refusal:
        backup = self.run.backup
        # The user's own files were staged last, and are named first.
        found = "; ".join(f"{collision} has changed since" for collision in reversed(self.collisions))
        hint = f"undo the later change first, or put the files back whole: `hookwright restore {backup.id} --force`"
        return Refusal(f"undoing `{backup.action}` collides with later changes: {found}", hint)
