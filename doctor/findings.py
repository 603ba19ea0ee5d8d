"""What the doctor reports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from ..agents.terms import FlawCode, Level
from ..common.redact import redact
from ..installer.inventory.files import SettingsFile
from ..installer.inventory.hooks import FoundHook, packs_of
from .repairs import Repair

LEVELS: tuple[Level, ...] = get_args(Level)

# These are stable, and docs/doctor.md explains each.
Code = Literal[
    FlawCode,
    "orphaned-entry",
    "orphaned-script",
    "leftover-stub",
    "not-executable",
    "interpreter-missing",
    "crlf-shebang",
    "unquoted-path",
    "relative-path",
    "pinned-path",
    "temporary-path",
    "unreadable-file",
    "miscased-event",
    "unknown-event",
    "unknown-tool",
    "invalid-matcher",
    "untrusted-hook",
    "modified-hook",
    "disabled-hook",
    "duplicate-entry",
    "async-twin",
    "fires-twice",
    "timeout-unit",
    "ignored-field",
    "slow-start",
    "writable-by-others",
    "old-entry",
    "runs-payload",
    "lost-payload",
    "unchecked",
    "missing-entry",
    "edited-entry",
    "outdated-stub",
    "orphaned-primer",
    "outdated-primer",
    "not-wired",
    "damaged-state",
    "broken-policy",
    "ignored-policy",
    "large-journal",
    "unwritable-journal",
]


class Finding(NamedTuple):
    code: Code
    level: Level
    message: str  # what is wrong, and what it means for the user
    fix: str
    agent: str | None = None
    file: Path | None = None
    line: int | None = None
    repair: Repair | None = None
    event: str | None = None
    packs: tuple[str, ...] = ()  # those that it affects
    blocks: bool = False  # when the hook runs, its failure holds the agent up
    subject: str = ""  # tells apart findings that would otherwise read alike: a hook's id, or a key path

    @property
    def certain(self) -> bool:
        return self.repair is not None and self.repair.certain

    @property
    def identity(self) -> tuple[object, ...]:
        """The same in a later examination, even if lines have moved."""
        return self.code, self.agent, self.file, self.event, self.subject, self.message


def about_hook(
    hook: FoundHook, code: Code, level: Level, message: str, fix: str, repair: Repair | None = None
) -> Finding:
    finding = Finding(code, level, message, fix, repair=repair, event=hook.entry.event, subject=hook.id)
    return in_file(hook.file, hook.line, finding, [hook])


def in_file(file: SettingsFile, line: int, finding: Finding, affected: Iterable[FoundHook] = ()) -> Finding:
    """Places a finding in a settings file. Whatever it quotes from there is masked."""
    fix, repair = finding.fix, finding.repair
    if repair and not file.is_editable:
        fix, repair = f"{fix} (hookwright does not edit this file)", None
    return finding._replace(
        agent=file.agent.name,
        file=file.source.path,
        line=line,
        message=redact(finding.message),
        fix=redact(fix),
        repair=repair,
        packs=packs_of(affected),
    )


def about_pack(
    name: str, path: Path, code: Code, level: Level, message: str, fix: str, repair: Repair | None = None, line: int = 1
) -> Finding:
    """For one of a pack's files, which belongs to no agent."""
    return Finding(code, level, message, fix, file=path, line=line, repair=repair, packs=(name,))
