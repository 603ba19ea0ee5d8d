"""The checks. Each looks at the survey and yields findings; none depends on another's result."""

from . import commands, entries, files, ours, scripts, state

CHECKS = (
    files.unreadable_files,
    files.flaws,
    files.duplicate_keys,
    files.unknown_events,
    files.switches,
    files.open_to_others,
    entries.approvals,
    entries.bad_matchers,
    entries.timeouts,
    entries.ignored_fields,
    entries.duplicates,
    entries.async_twins,
    entries.borrowed_twins,
    commands.failing_commands,
    commands.fragile_paths,
    commands.slow_starts,
    scripts.unused_scripts,
    ours.drift,
    ours.entries_without_stub,
    ours.stubs,
    ours.unwired_agents,
    ours.orphaned_primers,
    state.receipts,
    state.policies,
    state.journal_size,
)
