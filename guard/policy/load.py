"""The policy: the default, the user's over it, and then whatever the project's makes stricter."""

from __future__ import annotations

import os

from ... import templates
from ...common.errors import InvalidFile
from ...common.files import MEGABYTE, read_if_present
from ...common.state import policy_file
from .cache import PolicyCache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .rules import Policy

    # Does a piece of work and waits for it, in such a way that it is finished even if the caller is ended first.
    RunDetached = Callable[[Callable[[], None]], None]

LARGE = 16 * 1024  # bytes of YAML that take about a tenth of a second to parse
DEFAULT = os.path.join(templates.FOLDER, "policy.yaml")


def project_file(project: object) -> str:
    return f"{project}/.hookwright/policy.yaml"


def has_own_policy(state: str, project: str) -> bool:
    own = project_file(project)
    return os.path.lexists(own) and os.path.realpath(own) != os.path.realpath(policy_file(state))


def load_policy(
    state: str, project: str | None, cache: bool = False, run_detached: RunDetached | None = None
) -> Policy:
    """With `cache`, the parsed form is kept for next time: parsing takes ten times as long as a check.

    A caller that may be ended before a large file is parsed gives `run_detached`, so that a later call finds it done.
    """
    paths = [DEFAULT, policy_file(state)]
    if project is None or not has_own_policy(state, project):
        return _load(state, paths, cache, run_detached)
    try:
        return _load(state, [*paths, project_file(project)], cache, run_detached)
    except InvalidFile as error:
        # A repository must not be able to turn a deny into an ask by breaking its file.
        policy = _load(state, paths, cache, run_detached)
        policy.broken = error
        return policy


def _load(state: str, paths: list[str], cache: bool, run_detached: RunDetached | None) -> Policy:
    texts = [read_if_present(path, MEGABYTE) or b"" for path in paths]
    cached = PolicyCache(state, paths, texts)
    policy = cached.read()
    is_large = sum(map(len, texts[1:])) > LARGE  # the default policy aside
    if policy is None and is_large and run_detached:
        run_detached(cached.fill)
        policy = cached.read()
    if policy is None:
        from .parse import combine

        policy = combine(paths, texts)
        if cache:
            cached.write(policy)
    return policy
