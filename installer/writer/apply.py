"""The one way to write. Every file is whole at every moment, and a failed run changes nothing."""

import errno
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ...common.errors import Refusal, WriteFailed
from ...common.files import open_lock_file, take_lock
from ...common.machine import Machine, refuse_windows
from ...common.state import debris_file, lock_file, make_state_folder
from ..plan.model import Plan
from ..state.twins import FormerHome, former_homes

LOCK_TIMEOUT = 60
ATTEMPTS = 50


class Result(NamedTuple):
    plan: Plan  # the one that was written, which is a later one if a file changed meanwhile
    backup: int | None  # None: nothing was changed


class Declined(Refusal):
    """`confirm` said no."""


def apply(plan: Plan, confirm: Callable[[Plan], bool] | None = None) -> Result:
    """Writes a plan. If the files have moved on, it is made again, and `confirm` is asked again."""
    refuse_windows()
    machine, again = plan.machine, plan.again
    agreed = None  # the changes that `confirm` last said yes to
    if again is None:
        raise Refusal("this plan only shows drift", "make one without `check`")
    for _ in range(ATTEMPTS):
        if not plan.changes and not debris_file(machine.state).exists():
            return Result(plan, None)
        machine.refuse_foreign_home()
        _refuse_links_into_original(plan)
        if confirm and plan.changes and plan.changes != agreed and not confirm(plan):
            raise Declined("not confirmed")
        agreed = plan.changes
        # Only now, so that a run with nothing to write does not load them.
        from .debris import sweep
        from .transaction import Stale, write

        with _our_lock(machine):
            if not sweep(machine):
                with suppress(Stale):
                    return Result(plan, write(plan))
            # Planning again under the lock means that our own parallel runs cannot starve each other.
            plan = again()
            if not confirm or plan.changes == agreed:
                with suppress(Stale):
                    return Result(plan, write(plan))
    raise WriteFailed("the settings keep changing while hookwright works", "try again in a moment")


@contextmanager
def _our_lock(machine: Machine) -> Generator[None]:
    from .replacement import TEMPORARY

    try:
        make_state_folder(machine.state)
        with open_lock_file(lock_file(machine.state)) as lock:
            if not take_lock(lock.fileno(), LOCK_TIMEOUT):
                raise WriteFailed("another hookwright has been running for a minute", "wait for it to end")
            yield
    except OSError as error:
        hint = "free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "correct that"
        path = str(error.filename2 or error.filename or machine.state).removesuffix(TEMPORARY)
        raise WriteFailed(f"cannot write {path}: {error.strerror}", f"{hint}, and run this again") from None


def _refuse_links_into_original(plan: Plan) -> None:
    """A copied HOME may hold absolute links, which still lead to the files of the original."""
    machine = plan.machine
    for change in plan.changes:
        if not change.path.is_relative_to(machine.home) or change.path.resolve().is_relative_to(machine.home.resolve()):
            continue
        for home in former_homes(machine):
            if FormerHome(home, "").holds(change.path, machine):
                problem = f"{machine.show(change.path)} leads into {home}, of which this HOME is a copy"
                raise Refusal(problem, "point the link at this HOME's own file")
