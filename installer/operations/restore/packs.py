"""Keeps our own files in step with the entries: no entry may be left to run another version's stub, or none."""

import json
from collections import Counter
from pathlib import Path

from ....common.state import STUB, dispatcher_file, projects_folder
from ....common.values import as_array, as_object, as_text, dig
from ...packs.stub import template
from ...plan.draft import Draft
from . import Collision
from .steps import Run, Step
from .values import mentions


def is_receipt(step: Step) -> bool:
    return step.role == "receipt" and step.path.name.startswith("pack-")


def is_ledger(step: Step) -> bool:
    return step.role == "receipt" and not is_receipt(step)


def is_dispatcher(step: Step) -> bool:
    return step.path == dispatcher_file(step.run.machine.state)


def mention_counts(data: bytes | None) -> Counter[str]:
    """How often each pack is named. Without its NULs, UTF-16 reads as ASCII."""
    return Counter(mentions((data or b"").replace(b"\0", b"").decode("latin-1")))


def _record(draft: Draft, step: Step) -> object:
    try:
        return json.loads(step.before() or draft.read(step.path) or b"{}")
    except ValueError:
        return {}


def ledger_subject(draft: Draft, ledger: Step) -> Path:
    """The file that a ledger is about."""
    path = Path(as_text(dig(_record(draft, ledger), "path")))
    return ledger.run.origin.twin(path, draft.machine).resolve()


def ledger_folders(draft: Draft, ledger: Step) -> list[Path]:
    """Those that were made for the file, by this run or an earlier one."""
    folders = [as_text(folder) for folder in as_array(dig(_record(draft, ledger), "folders"))]
    return [ledger.run.origin.twin(Path(folder), draft.machine) for folder in folders if folder]


def pack_of(draft: Draft, receipt: Step) -> str:
    return as_text(dig(_record(draft, receipt), "place", "name"))


def wires(draft: Draft, receipt: Step, path: Path) -> bool:
    agents = as_object(dig(_record(draft, receipt), "agents"))
    recorded = [Path(as_text(dig(file, "path"))) for files in agents.values() for file in as_array(files)]
    return path in [receipt.run.origin.twin(other, draft.machine) for other in recorded]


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
            line = (result or b"").replace(b"\0", b"").rpartition(f"hookwright:{name}".encode())[0].count(b"\n") + 1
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
        draft.write(path, template("in-project.sh"), "copy", 0o700)
