"""Finds and reads packs: YAML files, folders, JSON snippets, the ready ones, and those already installed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ... import templates
from ...common.errors import InvalidFile, Refusal
from ...common.files import MEGABYTE, names_in, read_if_present
from ...common.machine import Machine
from ...common.state import STUB
from ...common.text import decode, nearest
from ...common.values import is_object
from ...common.yamltext import LocatedYaml, load_yaml
from ..plan.draft import Draft
from ..state.receipts import Receipt, all_receipts
from .model import File, Pack
from .parse import check_pack

READY = Path(templates.FOLDER) / "packs"
MAX_PACK_SIZE = MEGABYTE
_PACK_FILES = ("hookwright.yaml", "hookwright.yml")


def is_ready(source: str | Path) -> bool:
    """A bare name means the ready pack even if a folder here has that name: `./guard` is the folder."""
    return isinstance(source, str) and source in names_in(READY)


def read_pack(source: str | Path, machine: Machine, name: str | None = None) -> Pack:
    """From a YAML file, a folder that holds `hookwright.yaml`, a JSON snippet, or the ready pack of that name."""
    ready = is_ready(source)
    path = _pack_file(READY / source if ready else machine.cwd / source, str(source))
    data = read_if_present(path, MAX_PACK_SIZE) or b""
    if path.suffix.lower() in (".json", ".jsonc", ".json5") or data.lstrip().startswith((b"{", b'"hooks"')):
        from .snippets import read_snippet

        located, named_by_file = read_snippet(data, path)
        pack = _with_files(_named(located, name), path.parent)
        return pack._replace(snippet_file=os.path.abspath(path), named_by_file=named_by_file and name is None)
    text = "" if name else decode(data, path)[0]
    pack = _parsed_before(text, path, machine) or _with_files(_named(load_yaml(data, path), name), path.parent)
    return pack._replace(text=text, ready=ready)


def _named(located: LocatedYaml, name: str | None) -> LocatedYaml:
    if name is not None and is_object(located.value):
        located.value["name"] = name
    return located


def _parsed_before(text: str, path: Path, machine: Machine) -> Pack | None:
    """Importing and running the YAML parser takes longer than all the rest of an install, so a receipt stands in."""
    for receipt in all_receipts(Draft(machine)):
        if text and receipt.text == text:
            try:
                return _with_files(LocatedYaml(path, receipt.pack), path.parent)
            except InvalidFile:
                return None  # only the parser knows the line
    return None


def build_pack(data: Mapping[str, Any], folder: str | Path = ".") -> Pack:
    """A pack from the same keys as the YAML format. Its `files` are relative to `folder`."""
    import json

    return _with_files(LocatedYaml("pack", json.loads(json.dumps(dict(data), default=os.fspath))), Path(folder))


def installed_pack(receipt: Receipt, machine: Machine) -> Pack:
    """The pack that a receipt was written for: today's version if it is a ready one, else as it was installed."""
    if receipt.ready and is_ready(receipt.key.name):
        return read_pack(receipt.key.name, machine)
    return pack_as_installed(receipt, machine)


def pack_as_installed(receipt: Receipt, machine: Machine) -> Pack:
    located = LocatedYaml(receipt.key.receipt(machine), receipt.pack)
    pack = _with_files(located, receipt.key.folder(machine))
    return pack._replace(text=receipt.text, ready=receipt.ready, snippet_file=receipt.snippet_file, from_state=True)


def recorded_pack(receipt: Receipt) -> Pack:
    """As it was installed, without the content of its files."""
    return check_pack(LocatedYaml(receipt.key.name, receipt.pack))


def install_source(name: str) -> str:
    """What to give `install` for a pack that no receipt can supply."""
    return name if is_ready(name) else f"path/to/{name}"


def _pack_file(path: Path, given: str) -> Path:
    if path.is_dir():
        found = [name for name in names_in(path) if name.lower() in _PACK_FILES]
        if not found:
            raise Refusal(f"{path} holds no {_PACK_FILES[0]}", "name the pack's file")
        return path / found[0]
    if not path.exists():
        match = nearest(given, names_in(READY))
        hint = f"did you mean {match}?" if match else f"name a file, or a ready pack: {', '.join(names_in(READY))}"
        raise Refusal(f"there is no pack `{given}`", hint)
    return path


def _with_files(located: LocatedYaml, folder: Path) -> Pack:
    pack = check_pack(located)
    files: dict[str, File] = {}
    for index, name in enumerate(located.texts(("files",), pack.data.get("files"))):
        try:
            files |= _read_files(folder.resolve(), name)
        except InvalidFile as error:
            raise located.error(("files", index), f"`{error.path}` {error.problem}", error.hint) from None
    return pack._replace(files=files)


def _read_files(folder: Path, name: str) -> Iterator[tuple[str, File]]:
    path = Path(os.path.normpath(folder / name.replace("\0", "")))
    if os.path.isabs(name) or folder not in path.parents or folder not in Path(os.path.realpath(path)).parents:
        raise InvalidFile(name, "lies outside the pack's folder", hint="move it in there, and give its relative path")
    relative = path.relative_to(folder)
    if relative.parts[0] == STUB:
        raise InvalidFile(name, "has the name of the stub", hint="rename it")
    if path.is_dir() and not path.is_symlink():
        for child in names_in(path):
            if child != "__pycache__":
                yield from _read_files(folder, str(relative / child))
    elif (data := read_if_present(path)) is None:
        raise InvalidFile(name, f"does not exist in {folder}")
    else:
        if data.startswith(b"#!") and data.partition(b"\n")[0].endswith(b"\r"):
            data = data.replace(b"\r\n", b"\n")  # checked out on Windows; it could not start like that
        yield str(relative), File(data, data.startswith(b"#!") or bool(path.stat().st_mode & 0o100))
