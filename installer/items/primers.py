"""Primers: a pack's marked section in a project's instructions for agents."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ... import agents as registry
from ...agents.agent import Agent
from ...common.errors import InvalidFile, Refusal
from ...common.folders import project_root, repository_of
from ...common.text import BOM, decode, newline_of
from ...common.yamltext import LocatedYaml
from ..packs.marks import NAME
from ..packs.parse import check_pack
from ..packs.placeholders import fill
from ..packs.secrets import chosen_secrets, shows_secret
from ..plan.draft import Draft
from ..state.receipts import InstallKey, Ledger, Receipt, all_ledgers, all_receipts

_MARKER = rf"<!-- hookwright:({NAME}) (begin|end) -->"
_FENCE = r" {0,3}(`{3,}+(?!.*`)|~{3,})(.*)"


class Instructions:
    """A Markdown file, and where the sections stand in it."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self.path = path
        text, self.codec = decode(data or b"", path)
        self.bom = BOM if text.startswith(BOM) else ""
        self.text = text.removeprefix(BOM)
        self.markers: dict[str, list[tuple[str, int, int, int]]] = {}  # kind, line, start and end
        self.imports: list[str] = []
        self.open_fence = 0  # the line of a code fence that is never closed
        fence, offset = "", 0
        for number, line in enumerate(self.text.split("\n"), 1):
            if match := re.match(_FENCE, line):
                if not fence:
                    fence, self.open_fence = match[1], number
                elif match[1].startswith(fence) and not match[2].strip():
                    fence, self.open_fence = "", 0
            elif not fence and (match := re.fullmatch(_MARKER, line.rstrip())):
                self.markers.setdefault(match[1], []).append((match[2], number, offset, offset + match.end()))
            elif not fence and "@" in line:
                self.imports += re.findall(r"(?<!\S)@(\S+\.md)\b", line)
            offset += len(line) + 1

    def is_paired(self, name: str) -> bool:
        return [kind for kind, *_ in self.markers.get(name, [])] == ["begin", "end"]

    def span(self, name: str) -> tuple[int, int] | None:
        markers = self.markers.get(name)
        if not markers:
            return None
        if not self.is_paired(name):
            problem = f"the markers of the {name} primer do not form one pair of `begin` and `end`"
            raise InvalidFile(self.path, problem, markers[-1][1], hint="put them right, or delete the section")
        return markers[0][2], markers[1][3]

    def body(self, name: str) -> list[str]:
        start, end = self.span(name) or (0, 0)
        return self.text[start:end].splitlines()[1:-1]

    def with_section(self, name: str, body: str) -> bytes:
        text, newline = self.text, newline_of(self.text)
        lines = [f"<!-- hookwright:{name} begin -->", *body.splitlines(), f"<!-- hookwright:{name} end -->"]
        section = newline.join(lines)
        if span := self.span(name):
            text = text[: span[0]] + section + text[span[1] :]
        elif self.open_fence:
            raise InvalidFile(self.path, "this code fence is never closed", self.open_fence, hint="close it")
        elif text:
            # Before the final line end, if there is one: then taking it out needs no record of which it was.
            end = len(text.removesuffix("\n").removesuffix("\r"))
            text = text[:end] + newline * 2 + section + text[end:]
        else:
            text = section + newline
        data = (self.bom + text).encode(self.codec)
        if len(Instructions(self.path, data).markers.get(name, [])) != 2:
            raise Refusal(f"the primer of {name} holds a marker or an unclosed code fence", "correct the pack")
        return data

    def without_section(self, name: str) -> bytes:
        start, end = self.span(name) or (0, 0)
        before, after = self.text[:start], self.text[end:]
        for _ in range(2 if end else 0):
            if start:
                before = before[:-1].removesuffix("\r") if before.endswith("\n") else before
            else:
                after = re.sub(r"\A\r?\n", "", after)
        return (self.bom + before + after).encode(self.codec)


def stage_primer(draft: Draft, name: str, body: str, agents: list[Agent]) -> None:
    if not body:
        draft.notes.append(f"{name} has no primer.")
        for path in _files_in_project(draft):
            remove_sections(draft, path, [name])  # a former version may have had one
        return
    paths = {os.path.realpath(path): path for agent in agents for path in [_primer_file(draft, agent)]}
    for real, path in list(paths.items()):
        # A file that imports another of them needs no copy of its own.
        imported = {os.path.realpath(path.parent / other) for other in Instructions(path, draft.read(path)).imports}
        if imported & (paths.keys() - {real}):
            del paths[real]
    for path in paths.values():
        data, ledger = draft.read(path), Ledger(draft, path)
        if data is None:
            ledger.note_creation()
        draft.write(path, Instructions(path, data).with_section(name, body))
        ledger.primers = sorted({*ledger.primers, name})
        ledger.save()


def _primer_file(draft: Draft, agent: Agent) -> Path:
    project = draft.machine.project
    existing = (project / name for name in agent.locations.primer_files if os.path.lexists(project / name))
    path = next(existing, project / agent.locations.primer_default)
    imports = [Path(os.path.normpath(path.parent / name)) for name in Instructions(path, draft.read(path)).imports]
    path = next(
        (project / n for n in agent.locations.primer_files if project / n in imports and (project / n).exists()), path
    )
    if path.exists() and project not in path.resolve().parents:
        draft.notes.append(f"{draft.machine.show(path)} is a link: the primer goes into {path.resolve()}.")
    return path


def _files_in_project(draft: Draft) -> list[Path]:
    names = dict.fromkeys(name for agent in registry.every() for name in agent.locations.primer_files)
    paths = [draft.machine.project / name for name in names]
    return _each_once([path for path in paths if os.path.exists(path)])


def primer_files(draft: Draft) -> list[Path]:
    """Every file where a primer was put, and the current project's in case the receipts are lost."""
    return _each_once([*_files_in_project(draft), *(ledger.path for ledger in all_ledgers(draft) if ledger.primers)])


def _each_once(paths: list[Path]) -> list[Path]:
    return list({os.path.realpath(path): path for path in paths}.values())


def with_primers(draft: Draft) -> Iterator[Instructions]:
    """The readable files that hold a primer."""
    for path in primer_files(draft):
        with suppress(InvalidFile):
            if _has_markers(data := draft.read(path)):
                yield Instructions(path, data)


def _has_markers(data: bytes | None) -> bool:
    return data is not None and b"hookwright:" in data.replace(b"\0", b"")


class StalePrimer(NamedTuple):
    path: Path
    line: int
    place: InstallKey  # of the install that it is about
    body: str  # what it should say
    has_secret: bool  # in that body


def stale_primers(draft: Draft) -> Iterator[StalePrimer]:
    """Sections that say something else than the installed version of their pack."""
    receipts = sorted(all_receipts(draft), key=lambda receipt: receipt.place.project, reverse=True)  # the user's last
    for file in with_primers(draft):
        project = repository_of(project_root(str(file.path.parent), str(draft.machine.home.resolve())))
        for name in filter(file.is_paired, file.markers):
            installs = [r for r in receipts if r.place.name == name and r.place.project in ("", project)]
            wanted = [_as_it_should_be(file, receipt) for receipt in installs]
            if wanted and all(primer.body.splitlines() != file.body(name) for primer in wanted):
                yield wanted[0]


def _as_it_should_be(file: Instructions, receipt: Receipt) -> StalePrimer:
    pack = check_pack(LocatedYaml(receipt.place.name, receipt.pack))
    values = pack.with_defaults(receipt.values)
    has_secret = shows_secret(pack.primer, values, chosen_secrets(pack, values))
    line = file.markers[receipt.place.name][0][1]
    return StalePrimer(file.path, line, receipt.place, fill(pack.primer, values), has_secret)


def stage_removal(draft: Draft, names: list[str]) -> list[str]:
    """Takes the named packs' sections, or all, out of every project. Returns whose it found."""
    removed: set[str] = set()
    for path in primer_files(draft):
        removed |= remove_sections(draft, path, names)
    return sorted(removed)


def remove_sections(draft: Draft, path: Path, names: list[str]) -> set[str]:
    data, ledger = draft.read(path), Ledger(draft, path)
    present = Instructions(path, data).markers if _has_markers(data) else ()
    found = {name for name in present if not names or name in names}
    for name in found:
        data = Instructions(path, data).without_section(name)
    if found:
        draft.write(path, None if ledger.created and not data and not path.is_symlink() else data)
    ledger.primers = [name for name in ledger.primers if names and name not in names]
    if ledger.primers:
        ledger.save()
    else:
        ledger.close()
    return found
