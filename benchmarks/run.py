"""Prints the tables of docs/performance.md. Run it with scripts/bench [peers] [sizes] [live]."""

import json
import os
import platform
import pty
import select
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from homes import HOOKWRIGHT, Home, words
from timing import Job, milliseconds, row, table

PEERS = Path(__file__).resolve().parent.parent / ".venv/peers"
SNIPPET = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "acme-hook"}]}]}}
PEER_PACK = {"name": "acme", "hooks": {"PreToolUse": [{"matcher": "Bash", "command": "acme-hook"}]}}
YAML_PACK = "name: acme\nhooks:\n  - event: PreToolUse\n    matcher: Bash\n    command: acme-hook\n"
LIBRARY = """from hookwright.installer import *
from hookwright.doctor import examine
pack = build_pack({"name": "lib", "hooks": [{"event": "Stop", "command": "true"}]})
for plan in (lambda: plan_install(pack), lambda: plan_refresh(pack), lambda: plan_uninstall("lib")):
    apply(plan())
"""


def hookwright(home, *arguments, **options):
    return Job(home, [HOOKWRIGHT, *arguments], **options)


def fresh(home):
    """A function that puts a HOME back as it is now, without any state."""
    settings = home.settings.read_bytes()

    def reset():
        home.settings.write_bytes(settings)
        shutil.rmtree(home.path / ".hookwright", ignore_errors=True)

    return reset


def peers(root):
    tools = f"{os.path.dirname(shutil.which('node'))}:"
    ours, theirs, guarded = (Home(root / name, tools).with_hooks(12) for name in ("ours", "theirs", "guarded"))
    for home, name, text in (
        (ours, "acme.json", json.dumps(SNIPPET)),
        (ours, "acme.yaml", YAML_PACK),
        (theirs, "c.json", json.dumps(PEER_PACK)),
    ):
        (home.project / name).write_text(text)

    def compare(name, job, peer):
        mine, other = milliseconds([job, peer], 30)
        row(name, mine, other, f"{mine / other:.2f}", job.megabytes())

    table("Against peers", "Job", "ms", "Peer, ms", "Ratio", "MB")
    installer = Job(theirs, [PEERS / "bin/harness-hooks", "install", "c.json", "--agent", "claude"])
    reset_ours, reset_theirs = fresh(ours), fresh(theirs)
    for kind, pack in (("a JSON snippet", "acme.json"), ("a YAML pack", "acme.yaml"), ("the guard", "guard")):
        job = hookwright(ours, "install", pack, "--agent", "claude")
        compare(f"install {kind}", job._replace(before=reset_ours), installer._replace(before=reset_theirs))
        compare(f"install {kind} again (no-op)", job, installer)
    compare("--help", hookwright(ours, "--help"), installer)
    reset_ours()
    auditor = Job(ours, [PEERS / "bin/bridle-audit"], codes=(1,))
    compare("doctor, 12 hooks", hookwright(ours, "doctor"), auditor)

    guarded.run("install", "--agent", "claude", "--mode", "enforce")
    compare("doctor, 12 hooks and the guard's 13", hookwright(guarded, "doctor"), auditor._replace(home=guarded))
    calls = [
        ("a plain command", "Bash", {"command": f"git log --oneline -5 {words(1)}"}),
        ("a compound command", "Bash", {"command": f'cd src && grep -rn "$USER" {words(1)} | sort > ../out.txt'}),
        ("a 1 MB Write", "Write", {"file_path": "big.txt", "content": words(170_000)}),
    ]
    for name, tool, given in calls:
        payload = guarded.payload(tool_name=tool, tool_input=given)
        peer = Job(guarded, ["sh", "-c", f"{PEERS}/node_modules/.bin/cc-safety-net hook --coding-cli"], payload)
        compare(f"guard, {name}", Job(guarded, ["sh", "-c", guarded.entry()], payload), peer)


def sizes(root):
    """Each job on a small HOME, a large one, and one a tenth as large."""
    shapes = {"small": (12, 0, 1), "tenth": (500, 500_000, 37), "large": (5000, 5_000_000, 365)}
    homes = [
        Home(root / name).with_hooks(hooks, size, dead=0.1).with_journal(days, 2740)
        for name, (hooks, size, days) in shapes.items()
    ]

    def measure(name, make):
        jobs = [make(home) for home in homes]
        times, memory = milliseconds(jobs, 3), [job.megabytes() for job in jobs]
        row(name, *times, f"{times[2] / times[1]:.1f}", *memory)

    def command(*arguments, first=(), codes=(1,)):
        return lambda home: hookwright(
            home, *arguments, before=lambda: [home.run(*step.split()) for step in first], codes=codes
        )

    table(
        "By size", "Job", "Small, ms", "Tenth, ms", "Large, ms", "Large / tenth", "Small, MB", "Tenth, MB", "Large, MB"
    )
    measure("install", command("install", first=["uninstall -y"], codes=()))
    measure("install again (no-op)", command("install", codes=()))
    measure("uninstall", command("uninstall", "-y", first=["install"], codes=()))
    measure("restore", command("restore", "-y", codes=()))
    measure("library: install, refresh, uninstall", lambda home: Job(home, [sys.executable, "-c", LIBRARY]))
    for home in homes:
        home.run("install")
        home.run("fixtures", "--out", "cases", "--since", "1d")
    views = ["list", "doctor", "doctor --fix --dry-run", "check ls", "status", "wait --timeout 0", "timeline", "report"]
    for arguments in (*views, "fixtures --out more", "replay cases"):
        measure(arguments.partition(" --out")[0], command(*arguments.split()))

    def hook(event, **fields):
        return lambda home: Job(home, ["sh", "-c", home.entry(event)], home.payload(event, **fields))

    measure("guard, PreToolUse", hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}))
    measure("guard, Stop", hook("Stop", last_assistant_message=words(200)))


def live(root):
    home = Home(root / "live").with_hooks(0).with_journal(1, 4000)
    home.run("install")
    master, slave = pty.openpty()
    env = home.env | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}

    def drain(seconds, until=None):
        seen, deadline = b"", time.perf_counter() + seconds
        while (until is None or until not in seen) and select.select(
            [master], [], [], max(0, deadline - time.perf_counter())
        )[0]:
            seen += os.read(master, 1 << 16)

    def cpu_seconds(pid):
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    with subprocess.Popen([HOOKWRIGHT, "live", "--approve"], stdin=slave, stdout=slave, env=env) as process:
        drain(2)
        delays = []
        for number in range(20):
            start, tool = time.perf_counter(), f"tool{number}x"
            Job(home, ["sh", "-c", home.entry()], home.payload(tool_name=tool, tool_input={})).run()
            drain(5, tool.encode())
            delays.append((time.perf_counter() - start) * 1000)
        before = cpu_seconds(process.pid)
        drain(20)
        idle = (cpu_seconds(process.pid) - before) / 20
        process.terminate()
    table("live", "Measure", "Result")
    row("From the hook's start to the screen, median", f"{statistics.median(delays):.0f} ms")
    row("Idle, with 40 sessions", f"{idle:.1%} of a core")


if __name__ == "__main__":
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    names = sys.argv[1:] or ["peers", "sizes", "live"]
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            {"peers": peers, "sizes": sizes, "live": live}[name](Path(folder))
