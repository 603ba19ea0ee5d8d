"""Undoes a run, given each file as it was before the run, as the run left it, and as it is now."""

from ....common.values import Trail


class Collision(Exception):
    """Something that the run changed has been changed again."""

    def __init__(self, what: str = "it", line: int = 0, trail: Trail | None = None) -> None:
        super().__init__(what)
        self.what = what
        self.line = line  # in the file as it is now
        self.trail = trail
