"""What stops a restore."""

from ....common.values import KeyPath


class Collision(Exception):
    """Something that the run changed has been changed again."""

    def __init__(self, what: str = "it", line: int = 0, key_path: KeyPath | None = None) -> None:
        super().__init__(what)
        self.what = what
        self.line = line  # in the file as it is now
        self.key_path = key_path
