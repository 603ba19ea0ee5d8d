"""Reads every file that any agent would load here, once, for all the checks to look at."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from .. import agents, shell
from ..agents.agent import Agent
from ..agents.format import Flaw, RawEntry
from ..agents.locations import Source
from ..agents.terms import Unapproved
from ..agents.trust import Blocker
from ..common.errors import HookwrightError, InvalidFile
from ..common.files import MAX_SIZE
from ..common.machine import Machine
from ..common.redact import redact
from ..common.values import KeyPath, as_array
from ..installer.inventory.files import flaws_of, sources_of
from ..installer.inventory.moves import stub_in_use
from ..installer.inventory.programs import Target, head_of, targets_in
from ..installer.items.hooks.table import HookTable
from ..installer.packs.entry_commands import as_authored, case_in
from ..installer.packs.marks import owner
from ..installer.packs.stub import serves
from ..installer.plan.change import unwritable
from ..installer.plan.draft import Draft
from ..installer.state.receipts import InstallKey, Receipt, all_receipts, project_key
from ..installer.state.stored import checksum
from .findings import Finding
from .repairs import Repair
from .sharing import is_shared


class Loaded:
    """One file, as one agent sees it."""

    def __init__(self, table: HookTable, receipts: list[Receipt]) -> None:
        self.table, self.agent, self.source, self.document = table, table.agent, table.source, table.document
        # A borrowed file is in its owner's format, and its owner answers for that.
        self.format = agents.get(self.source.lender) if self.source.lender else self.agent
        if self.source.lender:
            self.flaws = list(self.agent.format.flaws(self.source, self.document.value))
        else:
            self.flaws = list(flaws_of(self.agent, self.source, self.document))
        self.fatal = next((flaw for flaw in self.flaws if flaw.effect != "entry"), None)
        self.hooks = [Hook(self, entry, owner(entry, self.source, receipts)) for entry in table.entries()]
        _number_alike(self.hooks)
        self.variables: dict[str, str] = {}  # those that its hooks start with
        self._programs: dict[str, Path | None] = {}
        self._scripts: dict[tuple[str, str], shell.Script] = {}
        self.flaw_at = {flaw.key_path: flaw for flaw in self.flaws}

    def read_shell(self, text: str, folder: str) -> shell.Script:
        if (text, folder) not in self._scripts:
            self._scripts[text, folder] = shell.read(text, self.variables, folder)
        return self._scripts[text, folder]

    def which(self, program: str) -> Path | None:
        """With the PATH that its hooks get, which the agent's settings may set."""
        if program not in self._programs:
            self._programs[program] = self.table.draft.machine._replace(env=self.variables).which(program)
        return self._programs[program]

    @cached_property
    def mendable(self) -> bool:
        return self.source.editable and not self.source.lender and not unwritable(self.source.path)

    @property
    def is_own(self) -> bool:
        """Whether it is the user's. A project's file may be anyone's, so its hooks are not switched on unasked."""
        return self.source.scope == "user"

    @cached_property
    def is_private(self) -> bool:
        """Whether it serves this user on this machine, and nobody else."""
        return self.is_own and not is_shared(self.source.path, self.table.draft.machine)

    def finding(
        self, code: str, level: str, where: KeyPath | int, message: str, fix: str, repair: Repair | None = None
    ) -> Finding:
        line = where if isinstance(where, int) else self.document.line(where)
        if repair and not self.mendable:
            repair, fix = None, f"{fix} (hookwright does not edit this file)"
        found = Finding(code, level, self.agent.name, self.source.path, line, redact(message), redact(fix), repair)
        return found if isinstance(where, int) else found._replace(subject=str(where))

    @cached_property
    def packs(self) -> tuple[str, ...]:
        return packs_of(self.hooks)


class Hook:
    def __init__(self, file: Loaded, entry: RawEntry, pack: str | None) -> None:
        self.file, self.agent, self.source, self.entry, self.pack = file, file.agent, file.source, entry, pack
        meant = file.format.protocol.recased(entry.event) or entry.event
        self.event = file.format.protocol.event_named(meant)  # under Claude Code's name, even if it is miscased
        self.switches: list[Blocker] = []
        self.approval: Unapproved | None = None
        self.content = repr((entry.event, entry.matcher, entry.handler))
        self.ordinal = 0  # among the hooks of its file that have the same content

    @cached_property
    def script(self) -> shell.Script:
        """What its command would run."""
        agent, handler, variables = self.agent, self.entry.handler, self.file.variables
        folder = str(self.fixed_folder or self.file.table.draft.machine.project)
        if "args" in handler and "args" in agent.format.handlers["command"]:
            # There is no shell then, and only the agent's own variables are filled in.
            words = [self.entry.command, *map(str, as_array(handler["args"]))]
            for name in (agent.launch.project_variable, *self.source.variables):
                words = [word.replace(f"${{{name}}}", variables[name]) for word in words]
            return shell.read(words, variables, folder)
        # The entries that call one stub differ only in its arguments, so one reading serves them all.
        text = as_authored(self.entry.command).removesuffix(case_in(self.entry.command) if self.pack else "")
        return self.file.read_shell(agent.launch.as_run(text), folder)

    @property
    def fixed_folder(self) -> Path | None:
        """Where it starts, if that is not wherever the agent happens to be."""
        machine, given = self.file.table.draft.machine, self.entry.handler.get("cwd")
        if isinstance(given, str) and "cwd" in self.agent.format.handlers["command"]:
            return machine.project / given
        return self.agent.launch.hook_folder(self.source, machine)

    def wanders(self, target: Target) -> bool:
        """Whether the file that it names depends on where the agent is."""
        moved = target.command.cwd != str(self.file.table.draft.machine.project)
        moves = moved or self.fixed_folder or any(command.name in ("cd", "pushd") for command in self.script.commands)
        return target.path is not None and not target.word.text.startswith("/") and not moves

    @property
    def identity(self) -> str:
        """It stays the same when other entries move, and gives no secret of the command away."""
        return f"{checksum(self.content.encode(errors='replace'))}-{self.ordinal}"

    @cached_property
    def place(self) -> InstallKey | None:
        """The install that an entry of ours belongs to."""
        if not self.pack or not self.source.editable:
            return None
        return InstallKey.of(self.pack, self.source.scope, self.file.table.draft.machine)

    @cached_property
    def stub(self) -> Path | None:
        """The stub that an entry of ours calls."""
        if not case_in(self.entry.command) or self.place is None:
            return None
        # The entry's own word counts, since it may have been written for another state folder.
        if self.file.is_own and self._tested:
            return Path(self._tested[0])
        try:
            return stub_in_use(self.file.table.draft, self.place)
        except HookwrightError:  # another check says what is wrong with the receipts
            return self.place.stub(self.file.table.draft.machine)

    @property
    def _tested(self) -> list[str]:
        """The files without which it does nothing: the stub, or in a project the dispatcher."""
        return [command.args[-1] for command in self.script.commands if command.args[:-1] == ["!", "-x"]]

    @cached_property
    def missing_stub(self) -> str:
        """Why an entry of ours that calls a stub does nothing, if it does not."""
        if self.stub is None:
            return ""
        if not all(os.access(path, os.X_OK) for path in (self.stub, *self._tested)):
            return f"{self.pack} is not installed {'on this machine' if self.file.is_own else 'for this folder'}"
        if not serves(head_of(self.stub, MAX_SIZE), case_in(self.entry.command)):
            return f"the installed version of {self.pack} has no such hook"
        return ""

    @property
    def is_conditional(self) -> bool:
        return self.entry.key_path in self.file.document.conditional

    @cached_property
    def targets(self) -> list[Target]:
        return list(targets_in(self.script.commands)) if self.entry.command else []

    @property
    def line(self) -> int:
        entry = self.entry
        return self.file.document.line((*entry.key_path, "command") if "command" in entry.handler else entry.key_path)

    @property
    def flaw(self) -> Flaw | None:
        """What makes the agent skip it."""
        key_path, at = self.entry.key_path, self.file.flaw_at
        places = (key_path, (*key_path[:-2], "matcher"), *((*key_path, key) for key in self.entry.handler))
        return self.file.fatal or next((at[place] for place in places if place in at), None)

    def finding(self, code: str, level: str, message: str, fix: str, repair: Repair | None = None) -> Finding:
        found = self.file.finding(code, level, self.line, message, fix, repair)
        return found._replace(event=self.entry.event, packs=packs_of([self]), subject=self.identity)

    def removal(self, certain: bool) -> Repair:
        certain = certain and self.file.is_private
        return Repair("remove the entry", certain, lambda planner: planner.remove(self))


def _may_exist(source: Source) -> bool:
    """A folder of the user's that we may not enter may hold hooks. One of the system's is not their concern."""
    try:
        source.path.lstat()
    except OSError as error:
        return isinstance(error, PermissionError) and source.editable
    return True


def _number_alike(hooks: list[Hook]) -> None:
    seen = Counter[str]()
    for hook in hooks:
        hook.ordinal = seen[hook.content]
        seen[hook.content] += 1


def packs_of(hooks: list[Hook]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(hook.pack for hook in hooks if hook.pack))


class Survey:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.draft = machine, Draft(machine)
        self.state_error: HookwrightError | None = None
        try:
            self.receipts = all_receipts(self.draft)
        except HookwrightError as error:
            self.receipts, self.state_error = [], error
        places = ("", project_key(machine))
        self.receipts_here = [receipt for receipt in self.receipts if receipt.place.project in places]
        self.sources: list[tuple[Agent, Source]] = []
        self.files: list[Loaded] = []
        self.unreadable: list[tuple[Agent, Source, InvalidFile]] = []
        self.switches: list[tuple[Agent, Blocker, list[Hook]]] = []  # and the hooks that each silences
        for agent in agents.every():
            self._load(agent)
        self.all_hooks = [hook for file in self.files for hook in file.hooks]
        self.hooks = [hook for hook in self.all_hooks if not hook.source.lender]

    def _load(self, agent: Agent) -> None:
        machine, peek = self.machine, self.draft.peek
        sources = sources_of(self.draft, agent)
        self.sources += [(agent, source) for source in sources]
        files = list(self._readable(agent, sources))
        self.files += files
        if not (hooks := [hook for file in files for hook in file.hooks]):
            return
        variables = {**machine.env, "HOME": str(machine.home), **agent.launch.hook_variables(machine, peek)}
        for file in files:
            file.variables = {**variables, **file.source.variables}
        for hook in hooks:
            hook.approval = agent.trust.unapproved(hook.source, hook.entry, machine, peek)
        for switch in agent.trust.blockers(machine, sources, peek):
            silenced = [hook for hook in hooks if switch.silences(hook.source, hook.entry)]
            self.switches.append((agent, switch, silenced))
            for hook in silenced:
                hook.switches.append(switch)

    def _readable(self, agent: Agent, sources: list[Source]) -> Iterator[Loaded]:
        for source in sources:
            if not _may_exist(source) or (source.lender and not agent.locations.is_present(self.machine)):
                continue
            try:
                if os.path.islink(source.path) and not os.path.exists(source.path):
                    raise InvalidFile(source.path, f"this {unwritable(source.path)}", hint="mend the link")
                yield Loaded(HookTable(self.draft, agent, source), self.receipts)
            except InvalidFile as error:
                self.unreadable += [] if source.lender else [(agent, source, error)]
