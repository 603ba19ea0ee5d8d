"""Plans an install: one pack, in one scope, for some agents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from .. import agents as registry
from ..agents import Agent
from ..common.errors import Refusal
from ..common.folders import expand_home
from ..common.machine import Machine
from ..common.text import listing, suggest
from .loaded import own_sources, readable_tables
from .ownership import tag_of
from .pack import File, Pack
from .pack_folder import stage_folder
from .placeholders import fill, stable_path
from .plan import Draft, Plan
from .receipts import STUB, Place, Receipt, load_receipt, save_receipt
from .rendering import Renderer, Rendering
from .stub import chosen_values, stub_text
from .wiring import Wiring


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
        receipt = load_receipt(draft, Place.of(pack.name, scope, machine).receipt(machine))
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
        self.place = place = Place.of(pack.name, scope, draft.machine)
        receipt = load_receipt(draft, place.receipt(self.machine))
        values = {} if receipt else chosen_values(draft.read(place.stub(self.machine)))
        self.before = receipt or Receipt(place, {}, "", False, values, {}, {}, {}, [])
        self.wiring = Wiring(draft, pack, self.before, keep_edits)
        self.installed = [name for name in self.before.agents if name in registry.NAMES]
        if not receipt or scope != "user":  # a teammate may have added an agent
            self.installed += [name for name in registry.NAMES if name not in self.installed and self._is_in(name)]

    def _is_in(self, name: str) -> bool:
        agent = registry.get(name)
        sources = [source for source in own_sources(self.draft, agent, self.place.scope) if os.path.exists(source.path)]
        tables = readable_tables(self.draft, agent, sources)
        return any(tag_of(entry.command) == self.pack.name for table in tables for entry in table.entries())

    def stage(self, named: Iterable[str] = (), values: Mapping[str, str] | None = None, primers: bool = False) -> None:
        draft, pack = self.draft, self.pack
        chosen = self._values(values or {})
        values = {name: var.default or "" for name, var in pack.vars.items()} | chosen
        renderer = Renderer(pack, self.place, values, self.machine)
        agents = self._agents(list(named))
        # The stub serves every agent that the pack is for, so that it does not change as agents come and go.
        served = {*pack.default_agents, *(() if pack.agents else (*self.installed, *(a.name for a in agents)))}
        renderings = {name: renderer.render(registry.get(name)) for name in registry.NAMES if name in served}
        wired = [agent for agent in agents if agent.name in served and renderings[agent.name].entries]
        if not wired and not self.installed:
            problem = f"{pack.name} has no hook that {listing(agent.title for agent in agents)} can run"
            raise Refusal(problem, "name another agent with --agent")
        receipt = self._stage_folder(renderer, renderings.values(), chosen)
        for agent in agents:
            self.wiring.wire(agent, renderings.get(agent.name, Rendering([], {}, [])))
        save_receipt(draft, receipt._replace(agents=self.wiring.agents, untagged=self.wiring.untagged))
        if primers:
            from .primers import stage_primer

            stage_primer(draft, pack.name, fill(pack.primer, values), wired)
        where = "" if self.place.scope == "user" else f" for {self.machine.show(self.machine.project)}"
        draft.summary = f"{pack.name} is installed in {listing([a.title for a in wired] or ['no agent'])}{where}."
        draft.notes += fill(pack.note, {k: self.machine.show(v) for k, v in renderer.values.items()}).splitlines()

    def _stage_folder(self, renderer: Renderer, renderings: Iterable[Rendering], chosen: dict[str, str]) -> Receipt:
        pack, before = self.pack, self.before
        programs = self._programs(renderer) if self.find_programs else before.programs
        cases = {case: command for rendering in renderings for case, command in rendering.cases.items()}
        files = dict(pack.files)
        if cases:
            files[STUB] = File(stub_text(renderer, cases, chosen, programs), executable=True)
        checksums = stage_folder(self.draft, self.place, files, before.files, self.keep_edits)
        return Receipt(self.place, pack.data, pack.text, pack.ready, chosen, programs, checksums, {}, [])

    def _values(self, given: Mapping[str, str]) -> dict[str, str]:
        variables = self.pack.vars
        for name in given.keys() - variables.keys():
            hint = suggest(name, variables) if variables else "it has none"
            raise Refusal(f"{self.pack.name} has no variable `{name}`", hint)
        chosen = {name: value for name, value in self.before.values.items() if name in variables}
        chosen |= {name: str(value) for name, value in given.items()}
        for name, var in variables.items():
            value = chosen.get(name, var.default)
            if value is None:
                raise Refusal(f"{self.pack.name} needs a value for `{name}`", f"add --set {name}=VALUE")
            if var.choices and value not in var.choices:
                raise Refusal(f"`{name}` cannot be `{value}`", suggest(value, var.choices))
        return dict(sorted(chosen.items()))

    def _agents(self, named: list[str]) -> list[Agent]:
        pack, notes, scope = self.pack, self.draft.notes, self.place.scope
        agents = [registry.get(name) for name in dict.fromkeys(named or self.installed)] or self._present_agents()
        for agent in agents if named else ():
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

    def _present_agents(self) -> list[Agent]:
        possible = [registry.get(name) for name in self.pack.default_agents]
        present = [agent for agent in possible if agent.is_present(self.machine)]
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
