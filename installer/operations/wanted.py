"""Works out what a pack wants on this machine: the first step of an install, and of the doctor's comparison."""

from collections.abc import Iterable

from ... import agents
from ...agents.agent import Agent
from ...common.errors import Refusal
from ...common.folders import expand_home
from ...common.machine import Machine
from ...common.text import listing
from ..inventory import Inventory
from ..inventory.installs import FoundInstall, find_install
from ..items.kind import Wanted
from ..packs.model import Pack
from ..packs.placeholders import fill, stable_path
from ..packs.render import Renderer, Rendering
from ..packs.stub import interpreter_in, serves, stub_text
from ..state.receipts import InstallKey, Receipt
from .values import settle_values


def work_out(
    pack: Pack,
    found: FoundInstall,
    values: dict[str, str],
    chosen: list[Agent],
    machine: Machine,
    *,
    keep_python: bool,  # hooks that work are not pointed at this Python, which may be gone tomorrow
    find_programs: bool,  # else they are taken to be where they were
) -> Wanted:
    before = found.receipt
    interpreter = interpreter_in(found.stub) if keep_python else None
    renderer = Renderer(pack, before.key, pack.with_defaults(values), machine, interpreter)
    # The stub serves every agent that the pack is for, so that it does not change as agents come and go.
    served = pack.agents or [*pack.default_agents, *found.agents, *(agent.name for agent in chosen)]
    former_stub = found.stub if (pack.data, values) == (before.pack, before.values) else None
    renderings = {
        agent: _with_former_cases(renderer.render(agent), former_stub)
        for agent in agents.every()
        if agent.name in served
    }
    nothing = Rendering(entries=[], cases={}, notes=[], numbered={})
    wired = {agent: renderings.get(agent, nothing) for agent in chosen}
    if not found.agents and not any(rendering.entries for rendering in wired.values()):
        problem = f"{pack.name} has no hook that {listing(agent.title for agent in chosen)} can run"
        raise Refusal(problem, "name another agent with --agent")
    programs = _find_programs(renderer, before) if find_programs else before.programs
    cases = {case: command for rendering in renderings.values() for case, command in rendering.cases.items()}
    stub = stub_text(renderer, cases, values, programs) if cases else None
    return Wanted(
        pack=pack, before=before, values=values, programs=programs, renderings=wired, stub=stub, renderer=renderer
    )


def as_installed(pack: Pack, key: InstallKey, names: Iterable[str], inventory: Inventory) -> Wanted:
    """What the last install left in these agents, as today's hookwright writes it."""
    found = find_install(key, inventory)
    values = settle_values(pack, found.receipt.values, {})
    chosen = [agents.get(name) for name in names]
    wanted = work_out(pack, found, values, chosen, inventory.machine, keep_python=True, find_programs=False)
    return wanted._replace(is_repair=True)


def _with_former_cases(rendering: Rendering, stub: bytes | None) -> Rendering:
    """Entries of release 0.1 may be out of our reach. Their numbers hold for as long as the pack stays the same."""
    numbered = {
        old: new for old, new in rendering.numbered.items() if stub and new in rendering.cases and serves(stub, old)
    }
    cases = rendering.cases | {old: rendering.cases[new] for old, new in numbered.items()}
    return rendering._replace(cases=cases, numbered=numbered)


def _find_programs(renderer: Renderer, before: Receipt) -> dict[str, str]:
    machine = renderer.machine
    programs: dict[str, str] = {}
    for required in renderer.pack.requires:
        name = expand_home(fill(required, renderer.values), str(machine.home))
        # Where it was last time comes first, so that another terminal's PATH changes nothing.
        found = machine.which(before.programs.get(name, name)) or machine.which(name)
        if found is None:
            raise Refusal(f"the program `{name}` is not on PATH, and the pack needs it", "install it first")
        programs[name] = stable_path(str(found))
    return programs
