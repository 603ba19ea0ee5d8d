"""The policy: the default, the user's over it, and then whatever the project's makes stricter."""

from __future__ import annotations

import os

from .. import templates
from ..common.errors import InvalidFile
from ..common.files import MEGABYTE, read_if_present
from ..common.folders import make_private_folder
from ..common.quickjson import dumps, loads
from ..common.values import Object

CACHE_VERSION = 1
DEFAULT = os.path.join(templates.FOLDER, "policy.yaml")


class Policy:
    def __init__(self, data: Object) -> None:
        self.rules: list[Object] = data["rules"]
        self.trusted_paths: list[str] = data["trusted_paths"]
        self.keep_days: int | None = data["keep_days"]
        self.ignored: list[tuple[int, str]] = data["ignored"]  # what the project's file may not do, by line
        self.broken: InvalidFile | None = None  # the project's file, if it could not be read


def user_file(state: object) -> str:
    return f"{state}/policy.yaml"


def project_file(project: object) -> str:
    return f"{project}/.hookwright/policy.yaml"


def load_policy(state: str, project: str, cache: bool = False) -> Policy:
    """With `cache`, the parsed form is kept for next time: parsing takes ten times as long as a check."""
    paths = [DEFAULT, user_file(state)]
    own = project_file(project)
    if not os.path.lexists(own) or os.path.realpath(own) == os.path.realpath(paths[1]):
        return _load(state, paths, cache)
    try:
        return _load(state, [*paths, own], cache)
    except InvalidFile as error:
        # A repository must not be able to turn a deny into an ask by breaking its file.
        policy = _load(state, paths, cache)
        policy.broken = error
        return policy


def _load(state: str, paths: list[str], cache: bool) -> Policy:
    from zlib import crc32

    texts = [read_if_present(path, MEGABYTE) or b"" for path in paths]
    file = f"{state}/cache/policy-{crc32(os.fsencode(paths[-1])):08x}"
    # The cache opens with the very texts that it was made from, so it cannot be stale.
    key = b"%d\0%s\0" % (CACHE_VERSION, b"\0".join(texts))
    try:
        cached = read_if_present(file) or b""
        if cached.startswith(key):
            return Policy(loads(cached[len(key) :]))
    except (InvalidFile, ValueError, KeyError, TypeError):
        pass
    from .policy_format import combine

    data = combine(paths, texts)
    if cache:
        _save(file, key + dumps(data))
    return Policy(data)


def _save(file: str, content: bytes) -> None:
    """In place: a reader that meets half of it fails to parse that, and reads the policy itself."""
    try:
        make_private_folder(os.path.dirname(file))
        with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK, 0o600), "wb") as stream:
            stream.write(content)
    except OSError:
        pass
