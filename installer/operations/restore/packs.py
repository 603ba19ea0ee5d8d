"""Keeps our own files in step with the entries: no entry may be left to run another version's stub, or none."""

from collections import Counter
from pathlib import Path

from ....common.files import searchable
from ....common.state import STUB, dispatcher_file, projects_folder, receipt_subject
from ...items.files import write_dispatcher
from ...plan.draft import Draft
from ...state.origins import FILE_ORIGIN
from ...state.receipts import RECEIPT
from ...state.stored import Format, Record
from .collision import Collision
from .steps import Run, Step
from .values import mentions


def is_receipt(step: Step) -> bool:
    return step.role == "receipt" and receipt_subject(step.path.name, "pack") is not None


def is_origin(step: Step) -> bool:
    return step.role == "receipt" and not is_receipt(step)


def is_dispatcher(step: Step) -> bool:
    return step.path == dispatcher_file(step.run.machine.state)


def mention_counts(data: bytes | None) -> Counter[str]:
    """How often each pack is named."""
    return Counter(mentions(searchable(data or b"")))


def _record(draft: Draft, step: Step, format: Format[Record]) -> Record | None:
    """As it was before the run or, if the run created it, as it is now."""
    return format.read(step.before() or draft.read(step.path), step.path)


def origin_subject(draft: Draft, step: Step) -> Path | None:
    """The file that an origin is about."""
    origin = _record(draft, step, FILE_ORIGIN)
    return step.run.here(origin.path).resolve() if origin else None


def origin_folders(draft: Draft, step: Step) -> list[Path]:
    """Those that were made for the file, by this run or an earlier one."""
    origin = _record(draft, step, FILE_ORIGIN)
    return [step.run.here(folder) for folder in origin.folders] if origin else []


def pack_of(draft: Draft, step: Step) -> str:
    receipt = _record(draft, step, RECEIPT)
    return receipt.key.name if receipt else ""


def wires(draft: Draft, step: Step, path: Path) -> bool:
    receipt = _record(draft, step, RECEIPT)
    if receipt is None:
        return False
    return any(step.run.here(file.path) == path for files in receipt.agents.values() for file in files)


def changed_receipts(draft: Draft, later: list[Run]) -> list[Step]:
    """For each receipt that later runs have left different, the first step that changed it."""
    first: dict[Path, Step] = {}
    for run in later:
        for step in filter(is_receipt, run.steps):
            first.setdefault(step.path, step)
    return [step for step in first.values() if not step.is_as_found(draft.read(step.path))]


def check_no_strays(before: bytes | None, after: bytes | None, result: bytes | None, packs: set[str]) -> None:
    """An entry that was copied or moved since would outlive the stub that it was written for."""
    old, middle = mention_counts(before), mention_counts(after)
    for name in mention_counts(result) - old:
        if name in packs or old[name] != middle[name]:
            line = searchable(result or b"").rpartition(f"hookwright:{name}")[0].count("\n") + 1
            raise Collision(f"an entry of {name}", line=line)


def stage_dispatcher(draft: Draft, steps: list[Step], later: list[Run]) -> None:
    """All projects share it, so it follows their stubs and never collides."""
    path, projects = dispatcher_file(draft.machine.state), projects_folder(draft.machine.state)
    own = next(filter(is_dispatcher, steps), None)
    touched = [step.path for step in steps if step.role == "stub" and projects in step.path.parents]
    if not (own or touched):
        return
    stubs = {*touched, *(stub for stub in projects.rglob(STUB) if stub.is_file())}
    served_since = any(projects in step.path.parents for run in later for step in run.steps)
    if own and own.is_as_left(draft.read(path)) and not served_since:
        own.write(draft, own.before())
    elif not any(map(draft.read, stubs)):
        draft.write(path, None, "copy")
    elif draft.read(path) is None:
        write_dispatcher(draft)
