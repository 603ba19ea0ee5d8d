"""Plans an install: one pack, in one scope, for some agents."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping

from ... import agents as registry
from ...agents.agent import Agent
from ...common.errors import InvalidFile, Refusal
from ...common.folders import expand_home
from ...common.machine import Machine
from ...common.state import STUB
from ...common.text import listing, suggest
from ..inventory.files import agents_holding, own_sources
from ..inventory.moves import follow_move, identity_of, likely_values
from ..items.files import stage_folder
from ..items.hooks.staging import Wiring
from ..packs.model import File, Pack
from ..packs.placeholders import fill, runs_from_a_cache, stable_path
from ..packs.render import Renderer, Rendering
from ..packs.secrets import chosen_secrets, refuse_secrets, secret_variables
from ..packs.stub import chosen_values, interpreter_in, serves, stub_text
from ..plan.draft import Draft
from ..plan.model import Plan
from ..state.receipts import InstallKey, Receipt, load_receipt, save_receipt


def plan_install(
    pack: Pack,
    *,
    agents: Iterable[str] = (),
    scope: str = "user",
    values: Mapping[str, str] | None = None,
    primers: bool = False,
    check: bool = False,
    machine: Machine | None = None,
) -> Plan:
    """Installs a pack, or upgrades it in place.

    With `check`, the plan only shows drift and is not for applying. In a project, only the project's own files
    count then, since CI has no others.
    """
    machine, agents = machine or Machine.detect(), [agents] if isinstance(agents, str) else list(agents)
    if primers and not machine.in_project:
        raise Refusal("your home folder is not a project", "change to the project's folder, or leave --primers out")

    def plan() -> Plan:
        install = Install(Draft(machine), pack, scope, find_programs=not check)
        install.stage(agents, values or {}, primers)
        return install.draft.plan(f"install {pack.name}", plan)

    if not check:
        return plan()
    drift, counted = plan(), ("file",) if scope == "project" else ("file", "stub", "copy")
    return drift._replace(changes=tuple(change for change in drift.changes if change.role in counted), again=None)


def plan_refresh(pack: Pack, *, scope: str = "user", machine: Machine | None = None) -> Plan:
    """Upgrades and mends a pack where it is installed.

    Where the user has uninstalled it, it stays out, and their edits last until the pack itself changes.
    """
    machine = machine or Machine.detect()

    def plan() -> Plan:
        draft = Draft(machine)
        place = InstallKey.of(pack.name, scope, machine)
        follow_move(draft, place)
        receipt = load_receipt(draft, place.receipt(machine))
        install = Install(draft, pack, scope, keep_edits=receipt is not None and receipt.pack == pack.data)
        install.draft.summary = f"{pack.name} is not installed."
        if install.installed:
            install.stage()
        return install.draft.plan(f"refresh {pack.name}", plan)

    return plan()


class Install:
    """With `keep_edits`, it only puts back what is missing or outdated, and leaves what was changed by hand."""

    def __init__(
        self, draft: Draft, pack: Pack, scope: str, find_programs: bool = True, keep_edits: bool = False
    ) -> None:
        self.draft, self.pack, self.machine = draft, pack, draft.machine
        self.find_programs, self.keep_edits = find_programs, keep_edits
        self.place = place = InstallKey.of(pack.name, scope, draft.machine)
        follow_move(draft, place)
        self.stub = draft.read(place.stub(self.machine))
        receipt = load_receipt(draft, place.receipt(self.machine))
        self.before = receipt or Receipt(place, values=chosen_values(self.stub))
        self.wiring = Wiring(draft, pack, self.before, keep_edits)
        # The files have a say too: receipts get lost, and a teammate or another machine may have added an agent.
        known = [name for name in self.before.agents if name in registry.NAMES]
        self.installed = list(dict.fromkeys([*known, *agents_holding(draft, place)]))

    def stage(self, named: Iterable[str] = (), given: Mapping[str, str] | None = None, primers: bool = False) -> None:
        """Wires the named agents, and all that the pack is in: they share its stub and its values."""
        draft, pack, before, named = self.draft, self.pack, self.before, list(named)
        if pack.named_by_file and self.installed and pack.data != before.pack:
            from .name_clashes import refuse_name_clash

            refuse_name_clash(draft, pack, before)
        chosen = self._values(given or {})
        renderer = self._renderer(chosen, keep_python=self.keep_edits or runs_from_a_cache())
        agents = self._agents(named)
        renderings = self._render(renderer, agents, chosen)
        receipt = self._stage_folder(renderer, renderings, chosen, overwrite=() if self.keep_edits else [STUB])
        is_upgrade = (pack.data, chosen) != (before.pack, before.values)
        wired = self._wire(agents, named, renderings, is_upgrade)
        self._save(receipt)
        if self.wiring.overwritten:
            self._keep_edits_in_backup()
        if primers:
            self._stage_primer(pack.with_defaults(chosen), wired)
        if is_upgrade and before.pack.get("primer"):
            self._mention_stale_primers()
        where = "" if self.place.scope == "user" else f" for {self.machine.show(self.machine.project)}"
        draft.summary = f"{pack.name} is installed in {listing([a.title for a in wired] or ['no agent'])}{where}."
        shown = {name: self.machine.show(value) for name, value in renderer.values.items()}
        draft.notes += fill(pack.note, shown).splitlines()

    def mend(self, names: Iterable[str], overwrite: Collection[str] = ()) -> None:
        """Puts the pack back as it was installed, in these agents alone. `overwrite` names edited files."""
        chosen = self._values({})
        renderer = self._renderer(chosen, keep_python=True)
        agents = [registry.get(name) for name in names]
        renderings = self._render(renderer, agents, chosen)
        receipt = self._stage_folder(renderer, renderings, chosen, overwrite)
        for agent in agents:
            self.wiring.wire(agent, renderings[agent.name])
        self._save(receipt)

    def _renderer(self, chosen: dict[str, str], keep_python: bool) -> Renderer:
        """With `keep_python`, hooks that work are not pointed at this Python, which may be gone tomorrow."""
        interpreter = interpreter_in(self.stub) if keep_python else {}
        return Renderer(self.pack, self.place, self.pack.with_defaults(chosen), self.machine, interpreter)

    def _render(self, renderer: Renderer, agents: list[Agent], chosen: dict[str, str]) -> dict[str, Rendering]:
        pack = self.pack
        renderings = {name: Rendering([], {}, [], {}) for name in registry.NAMES}
        # The stub serves every agent that the pack is for, so that it does not change as agents come and go.
        served = pack.agents or [*pack.default_agents, *self.installed, *(agent.name for agent in agents)]
        for name in registry.NAMES:
            if name in served:
                renderings[name] = self._with_former_cases(renderer.render(registry.get(name)), chosen)
        if not self.installed and not any(renderings[agent.name].entries for agent in agents):
            problem = f"{pack.name} has no hook that {listing(agent.title for agent in agents)} can run"
            raise Refusal(problem, "name another agent with --agent")
        return renderings

    def _with_former_cases(self, rendering: Rendering, chosen: dict[str, str]) -> Rendering:
        """Entries of release 0.1 may be out of our reach. Their numbers hold for as long as the pack stays the same."""
        is_same = (self.pack.data, chosen) == (self.before.pack, self.before.values)
        numbered = {
            old: new
            for old, new in rendering.numbered.items()
            if is_same and new in rendering.cases and serves(self.stub or b"", old)
        }
        cases = rendering.cases | {old: rendering.cases[new] for old, new in numbered.items()}
        return rendering._replace(cases=cases, numbered=numbered)

    def _stage_folder(
        self, renderer: Renderer, renderings: dict[str, Rendering], chosen: dict[str, str], overwrite: Collection[str]
    ) -> Receipt:
        pack, before = self.pack, self.before
        programs = self._programs(renderer) if self.find_programs else before.programs
        cases = {case: command for rendering in renderings.values() for case, command in rendering.cases.items()}
        files = dict(pack.files)
        if cases:
            files[STUB] = File(stub_text(renderer, cases, chosen, programs), executable=True)
        receipt = stage_folder(self.draft, before, files, overwrite)
        if pack.from_state and before.files:
            # A copy that has been edited does not become the pack's by being installed again from where it lies.
            stub = {STUB: receipt.files[STUB]} if cases else {}
            receipt = receipt._replace(files={**before.files, **stub})
        source = {"pack": pack.data, "text": pack.text, "ready": pack.ready, "origin": pack.origin}
        return receipt._replace(**source, values=chosen, programs=programs, identity=identity_of(self.place.project))

    def _wire(
        self, agents: list[Agent], named: list[str], renderings: dict[str, Rendering], is_upgrade: bool
    ) -> list[Agent]:
        """Returns the agents that have hooks of the pack now."""
        wired: list[Agent] = []
        for agent in agents:
            rendering = renderings[agent.name]
            try:
                self.wiring.wire(agent, rendering)
            except InvalidFile as error:
                # A change of mode must not depend on another agent's file. A new version does: it renumbers the stub.
                if not named or agent.name in named or self.pack.data != self.before.pack:
                    raise
                self.draft.notes.append(f"Skipped {agent.title}: {self.machine.show(error.message)}.")
                continue
            if self.place.scope == "user":
                self.wiring.wire_other_profiles(agent, rendering, keep_edits=not is_upgrade)
            if rendering.entries:
                wired.append(agent)
        return wired

    def _save(self, receipt: Receipt) -> None:
        save_receipt(self.draft, receipt._replace(agents=self.wiring.agents, untagged=self.wiring.untagged))

    def _keep_edits_in_backup(self) -> None:
        from .former import edited_by_hand

        for old in edited_by_hand(self.draft, self.before, self.wiring.overwritten):
            self.draft.keep_backup = True
            self.draft.notes.append(
                f"In {self.machine.show(old.path)}, the {old.event} entry may have been edited. "
                "This run's backup keeps it for good."
            )

    def _stage_primer(self, values: dict[str, str], agents: list[Agent]) -> None:
        from ..items.primers import stage_primer

        pack = self.pack
        refuse_secrets(pack.name, {"primer": pack.primer}, values, chosen_secrets(pack, values))
        stage_primer(self.draft, pack.name, fill(pack.primer, values), agents)

    def _mention_stale_primers(self) -> None:
        from ..items.primers import stale_primers

        for stale in stale_primers(self.draft):
            if stale.place.name == self.pack.name:
                where, command = self.machine.show(stale.path), f"{stale.place.install_command()} --primers"
                self.draft.next_steps.append(f"The primer in {where} is out of date: run `{command}` there.")

    def _values(self, given: Mapping[str, str]) -> dict[str, str]:
        variables = self.pack.vars
        for name in given.keys() - variables.keys():
            hint = suggest(name, variables) if variables else "it has none"
            raise Refusal(f"{self.pack.name} has no variable `{name}`", hint)
        chosen = {name: value for name, value in self.before.values.items() if name in variables}
        if self.stub is None and not self.before.pack and self.installed:
            chosen |= self._values_without_receipt(variables.keys() - given.keys())
        chosen |= {name: str(value) for name, value in given.items()}
        for name, var in variables.items():
            value = chosen.get(name, var.default)
            if value is None:
                raise Refusal(f"{self.pack.name} needs a value for `{name}`", f"add --set {name}=VALUE")
            if var.choices and value not in var.choices:
                raise Refusal(f"`{name}` cannot be `{value}`", suggest(value, var.choices))
        return dict(sorted(chosen.items()))

    def _values_without_receipt(self, names: set[str]) -> dict[str, str]:
        from .former import values_in_entries

        likely = likely_values(self.draft, self.place, names)
        secret = secret_variables(self.pack, likely)
        values = {name: value for name, value in likely.items() if name not in secret}
        # A check is there to find out whether the entries have the right values.
        return values | values_in_entries(self.draft, self.pack, self.place) if self.find_programs else values

    def _agents(self, named: list[str]) -> list[Agent]:
        pack, notes, scope = self.pack, self.draft.notes, self.place.scope
        others = [name for name in self.installed if not self._only_shares_a_file(name, named)]
        agents = [registry.get(name) for name in dict.fromkeys([*others, *named])] or self._present_agents()
        for agent in map(registry.get, named):
            if pack.agents and agent.name not in (*pack.agents, *self.installed):
                raise Refusal(f"{pack.name} is not made for {agent.title}", suggest("", pack.agents))
            if agent.name not in pack.default_agents:
                notes.append(f"{pack.name} does not say that it supports {agent.title}, whose payloads differ.")
        able = [agent for agent in agents if own_sources(self.draft, agent, scope)]
        notes += [f"Skipped {agent.title}, which has no {scope} settings." for agent in agents if agent not in able]
        if not able:
            problem = f"there are no {scope} settings in {listing(a.title for a in agents)}" if agents else "no agent"
            raise Refusal(problem, "choose another --scope or --agent")
        return able

    def _only_shares_a_file(self, name: str, named: list[str]) -> bool:
        """Whether an agent has the pack's entries merely because a link leads from its file to another agent's."""
        if name in self.before.agents:
            return False
        files = self._files_of(name)
        return any(other != name and files & self._files_of(other) for other in (*self.before.agents, *named))

    def _files_of(self, name: str) -> set[str]:
        sources = own_sources(self.draft, registry.get(name), self.place.scope)
        return {os.path.realpath(source.path) for source in sources}

    def _present_agents(self) -> list[Agent]:
        possible = [registry.get(name) for name in self.pack.default_agents]
        present = [agent for agent in possible if agent.locations.is_present(self.machine)]
        usual = [agent for agent in possible if agent.name in registry.DEFAULT_NAMES] or possible
        return present or usual

    def _programs(self, renderer: Renderer) -> dict[str, str]:
        programs: dict[str, str] = {}
        for required in self.pack.requires:
            name = expand_home(fill(required, renderer.values), str(self.machine.home))
            # Where it was last time comes first, so that another terminal's PATH changes nothing.
            found = self.machine.which(self.before.programs.get(name, name)) or self.machine.which(name)
            if found is None:
                raise Refusal(f"the program `{name}` is not on PATH, and the pack needs it", "install it first")
            programs[name] = stable_path(str(found))
        return programs
