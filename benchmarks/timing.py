"""Times commands in turn with each other, since the machine's speed drifts."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from homes import Home

# A child inherits its parent's peak memory, so that is measured from a fresh, small process.
PEAK = """import os, sys
pid = os.fork()
if not pid:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.execvp(sys.argv[1], sys.argv[1:])
print(os.wait4(pid, 0)[2].ru_maxrss)"""


class Job(NamedTuple):
    home: Home
    argv: list
    stdin: bytes = b""
    before: Callable = lambda: None
    codes: tuple = (0,)

    def run(self, prefix=(), stdout=subprocess.DEVNULL):
        self.before()
        argv, home = [*prefix, *map(str, self.argv)], self.home
        start = time.perf_counter()
        done = subprocess.run(
            argv, input=self.stdin, stdout=stdout, stderr=subprocess.PIPE, env=home.env, cwd=home.project
        )
        elapsed = time.perf_counter() - start
        if done.returncode not in (*self.codes, 0) or b"Traceback" in done.stderr:
            raise SystemExit(f"{argv} failed: {done.stderr.decode()}")
        return elapsed * 1000, done.stdout

    def megabytes(self):
        return int(self.run((sys.executable, "-I", "-S", "-c", PEAK), subprocess.PIPE)[1]) / 1024


def milliseconds(jobs, rounds):
    """The median of each, after a round to warm up."""
    times = [[job.run()[0] for job in jobs] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def table(title, *header):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}", flush=True)


def row(name, *cells):
    texts = (cell if isinstance(cell, str) else f"{cell:,.0f}" for cell in cells)
    print(f"| {name} | {' | '.join(texts)} |", flush=True)
