"""The policy: the default, the user's over it, and then whatever the project's makes stricter."""

from __future__ import annotations

import os

from ... import templates
from ...common.errors import InvalidFile
from ...common.files import MEGABYTE, read_if_present
from ...common.state import policy_file
from ...common.values import Object
from .cache import PolicyCache

LARGE = 16 * 1024  # bytes of YAML that take about a tenth of a second to parse
DEFAULT = os.path.join(templates.FOLDER, "policy.yaml")


class Policy:
    def __init__(self, data: Object) -> None:
        self.rules: list[Object] = data["rules"]
        self.trusted_paths: list[str] = data["trusted_paths"]
        self.keep_days: int | None = data["keep_days"]
        self.ignored: list[tuple[int, str]] = data["ignored"]  # what the project's file may not do, by line
        self.broken: InvalidFile | None = None  # the project's file, if it could not be read


def project_file(project: object) -> str:
    return f"{project}/.hookwright/policy.yaml"


def has_own_policy(state: str, project: str) -> bool:
    own = project_file(project)
    return os.path.lexists(own) and os.path.realpath(own) != os.path.realpath(policy_file(state))


def load_policy(state: str, project: str | None, cache: bool = False, hurried: bool = False) -> Policy:
    """With `cache`, the parsed form is kept for next time: parsing takes ten times as long as a check.

    `hurried` says that this process may be ended before a large file is parsed.
    """
    paths = [DEFAULT, policy_file(state)]
    if project is None or not has_own_policy(state, project):
        return _load(state, paths, cache, hurried)
    try:
        return _load(state, [*paths, project_file(project)], cache, hurried)
    except InvalidFile as error:
        # A repository must not be able to turn a deny into an ask by breaking its file.
        policy = _load(state, paths, cache, hurried)
        policy.broken = error
        return policy


def _load(state: str, paths: list[str], cache: bool, hurried: bool) -> Policy:
    texts = [read_if_present(path, MEGABYTE) or b"" for path in paths]
    cached = PolicyCache(state, paths, texts)
    data = cached.read()
    if data is None and hurried and sum(map(len, texts[1:])) > LARGE:
        cached.fill_in_background()
        data = cached.read()
    if data is None:
        from .parse import combine

        data = combine(paths, texts)
        if cache:
            cached.write(data)
    return Policy(data)
