"""Primers: a pack's marked section in a project's instructions for agents."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ... import agents
from ...agents.agent import Agent
from ...agents.locations import SCOPES
from ...common.errors import InvalidFile
from ...common.files import searchable
from ...common.folders import project_root, repository_of
from ..inventory import Inventory
from ..inventory.hooks import packs_of
from ..packs.find import recorded_pack
from ..packs.instructions import Instructions
from ..packs.placeholders import fill
from ..packs.secrets import chosen_secrets, refuse_secrets, shows_secret
from ..plan.draft import Draft
from ..state.origins import FileOrigin, all_origins, as_created, close_origin, load_origin, save_origin
from ..state.receipts import InstallKey, Receipt
from .kind import Removal, Wanted, is_meant
from .staging import Staging


class StalePrimer(NamedTuple):
    """A section that says something else than the installed version of its pack."""

    path: Path
    line: int
    key: InstallKey  # of the install that it is about
    body: str  # what it should say
    has_secret: bool  # in that body


class Drift(NamedTuple):
    body: str
    targets: list[Path]  # the files whose section is to be that body, or to go if it is empty
    links: list[Path]  # the agents' files that lead out of the project
    stale: list[StalePrimer]  # in other files, which an upgrade leaves behind


def compare(wanted: Wanted, inventory: Inventory) -> Drift:
    pack, draft = wanted.pack, inventory.draft
    values = pack.with_defaults(wanted.values)
    body = fill(pack.primer, values)
    targets: list[Path] = []
    links: list[Path] = []
    if wanted.with_primer:
        refuse_secrets(pack.name, {"primer": pack.primer}, values, chosen_secrets(pack, values))
    if wanted.with_primer and body:
        files = [_file_of(agent, draft) for agent in wanted.agents if wanted.renderings[agent].entries]
        links = [path for path in files if path.exists() and inventory.machine.project not in path.resolve().parents]
        targets = _without_importers(files, draft)
    elif wanted.with_primer:
        targets = _files_in_project(draft)  # a former version may have had a primer
    return Drift(body, targets, links, _left_behind(wanted, targets, inventory))


def stage(drift: Drift, wanted: Wanted, staging: Staging) -> None:
    """The receipt stays as it is. A primer belongs to its file, and the file's origin records it."""
    draft = staging.draft
    name, show = wanted.pack.name, draft.machine.show
    if wanted.with_primer and not drift.body:
        draft.notes.append(f"{name} has no primer.")
    for path in drift.links:
        draft.notes.append(f"{show(path)} is a link: the primer goes into {path.resolve()}.")
    for path in drift.targets:
        _set_section(draft, path, name, drift.body)
    for stale in drift.stale:
        command = f"{stale.key.install_command()} --primers"
        draft.next_steps.append(f"The primer in {show(stale.path)} is out of date: run `{command}` there.")


def unstage(removal: Removal, inventory: Inventory, staging: Staging) -> set[str]:
    """From every project."""
    if not removal.with_primers:
        return set()
    names = removal.names
    if removal.agents:  # a pack that stays in other agents keeps its primer
        unwired = packs_of(inventory.hooks_in(*removal.settings_files))
        meant = names or {*unwired, *(key.name for key in removal.leaving)}
        staying = {receipt.key.name for receipt in inventory.receipts if receipt.key not in removal.leaving}
        names = [name for name in meant if name not in staying]
        if not names:
            return set()
    removed: set[str] = set()
    for path in _files_with_primers(staging.draft):
        removed |= remove_sections(staging.draft, path, names)
    return removed


def _file_of(agent: Agent, draft: Draft) -> Path:
    """The first of its files that exists, unless that imports another of them."""
    project = draft.machine.project
    candidates = [project / name for name in agent.locations.primer_files]
    first = next(filter(os.path.lexists, candidates), project / agent.locations.primer_default)
    imports = [Path(os.path.normpath(path)) for path in _imports_of(first, draft)]
    return next((path for path in candidates if path in imports and path.exists()), first)


def _imports_of(path: Path, draft: Draft) -> list[Path]:
    return [path.parent / name for name in Instructions(path, draft.read(path)).imports]


def _without_importers(files: list[Path], draft: Draft) -> list[Path]:
    """A file that imports another of them needs no copy of its own."""
    paths = {os.path.realpath(path): path for path in files}
    for real, path in list(paths.items()):
        imported = {os.path.realpath(other) for other in _imports_of(path, draft)}
        if imported & (paths.keys() - {real}):
            del paths[real]
    return list(paths.values())


def _left_behind(wanted: Wanted, targets: list[Path], inventory: Inventory) -> list[StalePrimer]:
    if not (wanted.is_upgrade and wanted.before.pack.get("primer")):
        return []
    receipts = [receipt for receipt in inventory.receipts if receipt.key != wanted.key]
    receipts = [receipt for receipt in (*receipts, wanted.receipt()) if receipt.key.name == wanted.pack.name]
    renewed = {os.path.realpath(path) for path in targets}
    stale = stale_primers(receipts, inventory.draft)
    return [primer for primer in stale if os.path.realpath(primer.path) not in renewed]


def stale_primers(receipts: list[Receipt], draft: Draft) -> Iterator[StalePrimer]:
    """In every project. A section is up to date if it agrees with any install that applies there."""
    receipts = sorted(receipts, key=lambda receipt: SCOPES.index(receipt.key.scope), reverse=True)  # the nearest first
    for file in instructions_with_primers(draft):
        project = repository_of(project_root(str(file.path.parent), str(draft.machine.home.resolve())))
        applying = [receipt for receipt in receipts if receipt.key.project in ("", project)]
        for name in filter(file.is_paired, file.markers):
            versions = [_as_it_should_be(file, receipt) for receipt in applying if receipt.key.name == name]
            if versions and all(version.body.splitlines() != file.body(name) for version in versions):
                yield versions[0]


def _as_it_should_be(file: Instructions, receipt: Receipt) -> StalePrimer:
    pack = recorded_pack(receipt)
    values = pack.with_defaults(receipt.values)
    has_secret = shows_secret(pack.primer, values, chosen_secrets(pack, values))
    return StalePrimer(file.path, file.line(receipt.key.name), receipt.key, fill(pack.primer, values), has_secret)


def instructions_with_primers(draft: Draft) -> Iterator[Instructions]:
    """Those that can be read."""
    for path in _files_with_primers(draft):
        with suppress(InvalidFile):
            if _has_markers(data := draft.read(path)):
                yield Instructions(path, data)


def _files_with_primers(draft: Draft) -> list[Path]:
    """Every file where a primer was put, and the current project's in case the receipts are lost."""
    recorded = [Path(origin.path) for origin in all_origins(draft) if origin.primers]
    return _each_once(_files_in_project(draft) + recorded)


def _files_in_project(draft: Draft) -> list[Path]:
    names = dict.fromkeys(name for agent in agents.every() for name in agent.locations.primer_files)
    paths = [draft.machine.project / name for name in names]
    return _each_once([path for path in paths if os.path.exists(path)])


def _each_once(paths: list[Path]) -> list[Path]:
    return list({os.path.realpath(path): path for path in paths}.values())


def _has_markers(data: bytes | None) -> bool:
    return data is not None and "hookwright:" in searchable(data)


def _set_section(draft: Draft, path: Path, name: str, body: str) -> None:
    """An empty body takes the section out."""
    if not body:
        remove_sections(draft, path, [name])
        return
    data, origin = draft.read(path), load_origin(draft, path)
    if data is None:
        origin = as_created(draft, origin)
    draft.write(path, Instructions(path, data).with_section(name, body))
    record_primers(draft, origin, {*origin.primers, name})


def remove_sections(draft: Draft, path: Path, names: list[str]) -> set[str]:
    """Those of the named packs, or of all. Returns whose it found."""
    data, origin = draft.read(path), load_origin(draft, path)
    present = Instructions(path, data).markers if _has_markers(data) else ()
    found = {name for name in present if is_meant(name, names)}
    for name in found:
        data = Instructions(path, data).without_section(name)
    if found:
        draft.write(path, None if origin.created and not data and not path.is_symlink() else data)
    record_primers(draft, origin, {name for name in origin.primers if not is_meant(name, names)})
    return found


def record_primers(draft: Draft, origin: FileOrigin, names: set[str]) -> None:
    if names:
        save_origin(draft, origin._replace(primers=sorted(names)))
    else:
        close_origin(draft, origin)
