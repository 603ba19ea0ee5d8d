"""Holds the entries that a pack wants against the hooks that exist."""

import os
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ....agents.agent import Agent
from ....agents.format import RawEntry, effect_of
from ....agents.locations import Source
from ....common.errors import InvalidFile
from ....common.values import Object, as_array
from ...inventory import Inventory
from ...inventory.files import SettingsFile
from ...inventory.hooks import FoundHook, packs_of
from ...packs.entry_commands import case_in, with_case, without_comment_mark
from ...packs.render import RenderedHook, Rendering
from ..kind import Wanted
from ..settings import container_error


class FileDrift(NamedTuple):
    """How one settings file differs from what the pack wants in it."""

    file: SettingsFile
    wanted: list[RenderedHook]
    missing: list[RenderedHook]
    edited: list[tuple[FoundHook, RenderedHook]]
    surplus: list[FoundHook]
    renewed: dict[FoundHook, RawEntry]  # those of release 0.1, each with its entry in today's form


class Drift(NamedTuple):
    """That of one profile: an agent's files in one folder."""

    agent: Agent
    is_other_profile: bool  # it was wired earlier, and the agent would not load it here
    files: list[FileDrift]
    replaced: list[FoundHook]  # other people's hooks that the pack takes over
    already_there: list[RenderedHook]  # those that someone else has put there
    errors: list[InvalidFile]  # why a file cannot take the entries that it should


def compare(wanted: Wanted, inventory: Inventory) -> list[Drift]:
    drifts: list[Drift] = []
    for agent in wanted.renderings:
        drifts.append(compare_agent(agent, wanted, inventory))
        # All of an agent's profiles call one stub, so none may keep the entries of a former version.
        if wanted.key.scope == "user" and not wanted.is_repair and agent not in wanted.skipped:
            for sources in _other_profiles(agent, wanted, inventory):
                drifts.append(_compare_profile(agent, sources, wanted, inventory)._replace(is_other_profile=True))
    return drifts


def compare_agent(agent: Agent, wanted: Wanted, inventory: Inventory) -> Drift:
    """In the profile that it would load here."""
    return _compare_profile(agent, inventory.setup(agent).own_sources(wanted.key.scope), wanted, inventory)


def _other_profiles(agent: Agent, wanted: Wanted, inventory: Inventory) -> Iterator[list[Source]]:
    """Those that still hold entries of the pack. Links may lead from several to one file, which counts once."""
    seen = {os.path.realpath(source.path) for source in inventory.setup(agent).own_sources(wanted.key.scope)}
    profiles: dict[Path, list[Source]] = {}
    for source in wanted.before.sources(agent.name):
        if (real := os.path.realpath(source.path)) not in seen:
            seen.add(real)
            profiles.setdefault(source.path.parent, []).append(source)
    for sources in profiles.values():
        if wanted.pack.name in packs_of(inventory.hooks_in(*inventory.readable(agent, sources))):
            yield sources


def _compare_profile(agent: Agent, sources: list[Source], wanted: Wanted, inventory: Inventory) -> Drift:
    pack, rendering = wanted.pack, wanted.renderings[agent]
    ours: dict[FoundHook, RawEntry] = {}  # each with its entry in today's form
    others: list[FoundHook] = []
    for hook in inventory.hooks_in(*inventory.readable(agent, sources)):
        if hook.pack == pack.name or (hook.pack is None and _is_replaced(hook.entry, pack.replaces)):
            ours[hook] = _in_todays_form(hook, rendering)
        else:
            others.append(hook)
    needed, already_there = _without_repeats(rendering.entries, ours.values(), others)
    files: list[FileDrift] = []
    errors: list[InvalidFile] = []
    for source, hooks in _by_target(needed, agent, sources, others).items():
        present = {hook: entry for hook, entry in ours.items() if hook.source.path == source.path}
        if not (present or hooks):
            continue
        try:
            file = inventory.file(agent, source)
        except InvalidFile as error:
            errors.append(error)
            continue
        files.append(_compare_file(file, present, hooks))
        errors += _misshapen_events(files[-1])
    replaced = [hook for hook in ours if hook.pack is None]
    return Drift(
        agent, is_other_profile=False, files=files, replaced=replaced, already_there=already_there, errors=errors
    )


def _misshapen_events(found: FileDrift) -> Iterator[InvalidFile]:
    """Where a missing hook cannot be added."""
    file = found.file
    for event in dict.fromkeys(hook.event for hook in found.missing):
        if error := container_error(file.agent, file.document, file.source.path, (*file.source.root, event), list):
            yield error


def _in_todays_form(hook: FoundHook, rendering: Rendering) -> RawEntry:
    """A copy, if release 0.1 wrote it: that put the mark into a comment, and counted an event's hooks."""
    entry = hook.entry
    command = without_comment_mark(entry.command, hook.agent, hook.source.scope, hook.file.machine)
    if rendering.numbered and (case := rendering.numbered.get(case_in(command))):
        command = with_case(command, case)
    if command == entry.command:
        return entry
    return RawEntry(entry.event, entry.key_path, entry.handler | {entry.command_key: command}, entry.group)


def _without_repeats(
    hooks: list[RenderedHook], ours: Iterable[RawEntry], others: list[FoundHook]
) -> tuple[list[RenderedHook], list[RenderedHook]]:
    """Sets apart those that we have not wired, and that would only repeat a working hook of someone else's."""
    wired = {_effect(entry) for entry in ours}
    theirs = {_effect(hook.entry) for hook in others if _is_well_placed(hook)}
    needed: list[RenderedHook] = []
    repeats: list[RenderedHook] = []
    for hook in hooks:
        command = hook.handler.get("command", "")
        is_wired = effect_of(hook.event, hook.matcher, hook.handler, command) in wired
        if not is_wired and effect_of(hook.event, hook.matcher, hook.handler, hook.plain or command) in theirs:
            repeats.append(hook)
        else:
            needed.append(hook)
    return needed, repeats


def _effect(entry: RawEntry) -> str:
    return effect_of(entry.event, entry.matcher, entry.handler, entry.command)


def _is_well_placed(hook: FoundHook) -> bool:
    return hook.entry.group is not None or hook.agent.format.shape != "grouped"


def _by_target(
    hooks: list[RenderedHook], agent: Agent, sources: list[Source], others: list[FoundHook]
) -> dict[Source, list[RenderedHook]]:
    """Which of a profile's files each hook belongs in."""
    taken = {(hook.source.path, hook.entry.event) for hook in others}
    targets: dict[Source, list[RenderedHook]] = {source: [] for source in sources}
    for hook in hooks:
        busy = [source for source in sources if (source.path, hook.event) in taken]
        targets[agent.locations.target(sources, busy)].append(hook)
    return targets


def _compare_file(file: SettingsFile, present: dict[FoundHook, RawEntry], wanted: list[RenderedHook]) -> FileDrift:
    pairs, missing = _pair(present, wanted)
    return FileDrift(
        file=file,
        wanted=wanted,
        missing=missing,
        edited=[(old, new) for old, new in pairs.items() if not (_is_equal(present[old], new) and can_stay(old, new))],
        surplus=[hook for hook in present if hook not in pairs],
        renewed={hook: entry for hook, entry in present.items() if entry is not hook.entry},
    )


def _pair(
    present: dict[FoundHook, RawEntry], wanted: list[RenderedHook]
) -> tuple[dict[FoundHook, RenderedHook], list[RenderedHook]]:
    """Each wanted hook takes over the most similar entry of its event, so that positions stay.

    Returns the pairs, and the wanted hooks that are left over.
    """
    pairs: dict[FoundHook, RenderedHook] = {}
    for likeness in _LIKENESSES:
        free: dict[tuple[str, str], list[FoundHook]] = {}
        for hook, entry in reversed(present.items()):
            if hook not in pairs:
                free.setdefault((entry.event, likeness(_matcher(entry), entry.handler)), []).append(hook)
        unpaired: list[RenderedHook] = []
        for new in wanted:
            if candidates := free.get((new.event, likeness(new.matcher, new.handler))):
                pairs[candidates.pop()] = new
            else:
                unpaired.append(new)
        wanted = unpaired
    return pairs, wanted


def _everything(matcher: str, handler: Object) -> str:
    return repr((matcher, sorted((key, repr(value)) for key, value in handler.items() if key != "matcher")))


# What two hooks of one event have to share, from the strictest to nothing at all.
_LIKENESSES: tuple[Callable[[str, Object], str], ...] = (
    _everything,
    lambda matcher, handler: str(handler.get("command")),
    lambda matcher, handler: matcher,
    lambda matcher, handler: "",
)


def _is_equal(entry: RawEntry, hook: RenderedHook) -> bool:
    return content_of(entry) == (hook.event, hook.matcher, hook.handler)


def content_of(entry: RawEntry) -> tuple[str, str, Object]:
    """Its event, matcher and handler, as those of a rendered hook would be."""
    handler = {key: value for key, value in entry.handler.items() if key != "matcher"}
    return entry.event, _matcher(entry), handler


def _matcher(entry: RawEntry) -> str:
    return "" if entry.matcher is None else str(entry.matcher)


def can_stay(old: FoundHook, new: RenderedHook) -> bool:
    """Whether an entry can become the wanted one where it stands."""
    if old.entry.group is None:
        return _is_well_placed(old)
    # A matcher belongs to the whole group, and others may have put handlers into ours.
    return len(as_array(old.entry.group["hooks"])) == 1 or _matcher(old.entry) == new.matcher


def _is_replaced(entry: RawEntry, patterns: list[str]) -> bool:
    """Whether a pattern fits the whole command, or the one program or script that it runs."""
    if not patterns or not entry.command:
        return False
    from .... import shell

    commands = shell.read(entry.command, {"HOME": "~"}, ".").commands
    texts = [entry.command.strip()]
    if len([command for command in commands if command.parent is None]) == 1:
        texts += [word.text for command in commands for word in (*command.words[:1], command.script) if word]
    return any(fnmatchcase(text, pattern) for text in texts for pattern in patterns)
