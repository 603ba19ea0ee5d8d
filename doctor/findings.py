"""What the doctor reports."""

from pathlib import Path
from typing import NamedTuple

from .repairs import Repair

LEVELS = ("error", "warning", "note")


class Finding(NamedTuple):
    code: str  # stable; docs/doctor.md lists them
    level: str
    agent: str | None
    file: Path | None
    line: int | None
    message: str  # what is wrong, and what it means for the user
    fix: str
    repair: Repair | None = None
    event: str | None = None
    packs: tuple[str, ...] = ()  # those that it affects
    blocks: bool = False  # when the hook runs, its failure holds the agent up
    subject: str = ""  # tells apart findings that would otherwise read alike, as in a minified file

    @property
    def certain(self) -> bool:
        return self.repair is not None and self.repair.certain

    @property
    def identity(self) -> tuple[object, ...]:
        """The same in a later examination, even if lines have moved."""
        return self.code, self.agent, self.file, self.event, self.subject, self.message
