"""Random orders of everything that changes settings. Nothing of the user's is lost, and each entry does its own job."""

import json
import os
import random
import shutil
from collections import Counter

import pytest
from hookwright import agents, doctor
from hookwright.installer import Refusal, apply, build_pack, list_backups, plan_install, plan_restore, plan_uninstall
from support import CLAUDE, CODEX, group

# CI runs these few; FUZZ_SEEDS=5000 scripts/test -k generated runs many.
SEEDS = range(int(os.environ.get("FUZZ_SEEDS", 120)) // 3)
FILES = {
    ("claude", "user"): CLAUDE,
    ("codex", "user"): CODEX,
    ("qwen", "user"): ".qwen/settings.json",
    ("claude", "project"): f"project/{CLAUDE}",
    ("codex", "project"): f"project/{CODEX}",
}
EVENTS = ["PreToolUse", "PostToolUse", "SessionStart"]


class World:
    """The steps, and what the user knows to be theirs."""

    def __init__(self, home, rng):
        self.home, self.rng = home, rng
        home.cwd = home.write("project/.git/HEAD", "").parent.parent
        self.machine = home.machine
        self.serial = 0
        self.their_hooks = {}  # each command, and its file, event and position
        self.their_keys = {}  # the description in each file
        self.their_lines = []  # added to copied files

    def new_word(self):
        self.serial += 1
        return f"w{self.serial}x"

    def some_agents(self, scope):
        names = [agent for agent, where in FILES if where == scope]
        return self.rng.sample(names, self.rng.randint(0, 2))

    def install(self):
        """Each command prints what it was written for, so that running another one shows."""
        rng, name, version = self.rng, self.rng.choice("abc"), self.new_word()
        places = rng.sample([(event, matcher) for event in EVENTS for matcher in ("", "Bash")], rng.randint(1, 4))
        ending = rng.choice(["", " # a comment", "; true", " | cat"])
        hooks = [
            {
                "event": event,
                "matcher": matcher,
                "command": f"echo {name} {event} m{matcher} {version} {{{{level}}}}{ending}",
            }
            for event, matcher in places
        ]
        extra = rng.choice([{}, {"env": {"A": "b"}}, {"files": ["data.txt"]}])
        folder = self.home.write("../pack/data.txt", version).parent
        pack = build_pack({"name": name, "vars": {"level": "low"}, "hooks": hooks} | extra, folder)
        scope = rng.choice(["user", "user", "project"])
        options = {"agents": self.some_agents(scope), "scope": scope, "machine": self.machine}
        apply(plan_install(pack, values=rng.choice([{}, {"level": "high"}]), **options))
        assert plan_install(pack, **options).changes == ()

    def uninstall(self):
        scope = self.rng.choice(["user", "project"])
        named = self.some_agents(scope) or None
        apply(plan_uninstall(self.rng.choice("abc"), agents=named, scope=scope, machine=self.machine))

    def edit_settings(self):
        rng, name, word = self.rng, self.rng.choice([*FILES.values()]), self.new_word()
        settings = self.home.load(name) if (self.home / name).exists() else {}
        if rng.random() < 0.3:
            settings["description"] = self.their_keys[name] = word
        else:
            event, command = (
                rng.choice(EVENTS),
                rng.choice([f"echo {word}", f"/elsewhere/{word}.sh", f"~/tools/{word}"]),
            )
            groups = settings.setdefault("hooks", {}).setdefault(event, [])
            self.their_hooks[command] = name, event, len(groups)
            groups.append(group(command))
        self.home.write(name, json.dumps(settings, indent=rng.choice([None, 2, "\t"]), sort_keys=rng.random() < 0.5))

    def edit_copy(self):
        for path in sorted(self.home.state.glob("p*/**/data.txt"))[:1]:
            self.their_lines.append(self.new_word())
            path.write_text(f"{path.read_text()}\n{self.their_lines[-1]}")

    def delete_an_entry(self):
        name = self.rng.choice([CLAUDE, f"project/{CLAUDE}"])
        if (self.home / name).exists():
            settings = self.home.load(name)
            for groups in list(settings.get("hooks", {}).values())[:1]:
                groups[:] = [item for item in groups if "hookwright:a" not in str(item)]
            self.home.write(name, settings)

    def lose_receipts(self):
        shutil.rmtree(self.home.state / "receipts", ignore_errors=True)

    def fix(self):
        certain = [found for found in doctor.examine(machine=self.machine) if found.certain]
        apply(doctor.plan_fixes(certain, machine=self.machine))

    def restore(self):
        for backup in list_backups(self.machine)[-self.rng.randint(1, 3) :][:1]:
            before = self.home.snapshot(state=True)
            try:
                apply(plan_restore(backup.id, machine=self.machine))
            except Refusal:
                assert self.home.snapshot(state=True) == before

    def check_what_is_theirs(self):
        for name, word in self.their_keys.items():
            assert self.home.load(name)["description"] == word
        for command, (name, event, position) in self.their_hooks.items():
            groups = self.home.load(name)["hooks"][event]
            assert groups.count(group(command)) == 1
            assert CODEX not in name or groups[position] == group(command), "Codex trusts it by position"
        kept = b"".join(path.read_bytes() for path in self.home.state.rglob("*data.txt"))
        assert all(line.encode() in kept for line in self.their_lines)

    def check_our_entries(self):
        entries, versions = Counter(), {}
        for hook in doctor.list_hooks(machine=self.machine):
            if hook.pack:
                done = self.home.sh(hook.command, env={"CLAUDE_PROJECT_DIR": str(self.home.cwd)})
                matcher = "Bash" if hook.matcher else ""
                event = agents.get(hook.agent).protocol.event_named(hook.event)
                assert done.stdout.split()[:3] == [hook.pack, event, f"m{matcher}"], (hook, done)
                entries[hook.file, hook.pack, event, matcher] += 1
                versions.setdefault((hook.pack, hook.scope), set()).add(tuple(done.stdout.split()[3:]))
        assert set(entries.values()) <= {1}
        assert all(len(found) == 1 for found in versions.values()), versions


STEPS = {
    World.install: 6,
    World.uninstall: 2,
    World.edit_settings: 4,
    World.edit_copy: 1,
    World.delete_an_entry: 1,
    World.lose_receipts: 0.5,
    World.fix: 2,
    World.restore: 4,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_orders_of_installs_edits_fixes_and_restores(home, seed):
    rng = random.Random(seed)
    world = World(home, rng)
    for step in rng.choices([*STEPS], [*STEPS.values()], k=20):
        print(step.__name__)  # for the report of a failure
        step(world)
        world.check_what_is_theirs()
        world.check_our_entries()
    for scope in ("user", "project"):
        apply(plan_uninstall(scope=scope, machine=world.machine))
    world.check_what_is_theirs()
    assert {hook.command for hook in doctor.list_hooks(machine=world.machine)} == set(world.their_hooks)
