"""Throwaway HOMEs for the benchmarks. Their content is drawn at random on each run, so nothing can be tuned to it."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

from hookwright.common.redact import RULES
from hookwright.journal.record import Record, day_of, encode, timestamp
from hookwright.journal.writer import DAY, file_of

HOOKWRIGHT = str(Path(sys.executable).with_name("hookwright"))
EVENTS = ["PreToolUse", "PostToolUse", "Stop", "SessionStart", "UserPromptSubmit", "Notification"]
WORDS = "alpha build cache deploy event fetch graph index lint merge parse query route serve trace vendor".split()
COMMANDS = [
    "{path}",
    "sh {path} --{word}",
    'bash "{path}" {word} 2>/dev/null',
    "[ -x {path} ] && {path} {word}",
    "LEVEL={word} timeout 5 {path} | cat",
]


def words(count, separator=" "):
    return separator.join(random.choices(WORDS, k=count))


class Home:
    def __init__(self, path, tools=""):
        self.path = path
        self.project = path / "project"
        self.settings = path / ".claude/settings.json"
        for folder in (self.project / ".git", path / ".claude/hooks"):
            folder.mkdir(parents=True)
        self.env = {"HOME": str(path), "PATH": f"{tools}/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.env["HOOKWRIGHT_SYSTEM_ROOT"] = str(path / "system")

    def run(self, *arguments):
        argv = [HOOKWRIGHT, *map(str, arguments)]
        return subprocess.run(
            argv, env=self.env, cwd=self.project, stdin=subprocess.DEVNULL, capture_output=True, check=True
        ).stdout

    def with_hooks(self, count, size=0, dead=0):
        """Settings with that many hooks, padded with permissions to `size` bytes. A share `dead` has no script."""
        hooks = {}
        for number in range(count):
            script = self.path / f".claude/hooks/{words(2, '-')}-{number}.sh"
            if random.random() >= dead:
                script.write_text(f"#!/bin/sh\necho {words(5)} >&2\n")
                script.chmod(0o755)
            handler = {"type": "command", "command": random.choice(COMMANDS).format(path=script, word=words(1))}
            hooks.setdefault(random.choice(EVENTS), []).append(
                {"matcher": random.choice(["Bash", "Edit|Write"]), "hooks": [handler]}
            )
        rules = [f"Bash({words(4)} {number}:*)" for number in range(max(5, (size - 260 * count) // 50))]
        self.settings.write_text(
            json.dumps({"model": "opus", "permissions": {"allow": rules}, "hooks": hooks}, indent=2) + "\n"
        )
        return self

    def with_journal(self, days, per_day):
        folder = self.path / ".hookwright/journal"
        folder.mkdir(parents=True, exist_ok=True)
        start = time.time() - days * DAY
        lines_by_day = {}
        for number in range(days * per_day):
            moment = start + number * DAY / per_day
            line = encode(self._record(number).fields, moment)
            lines_by_day.setdefault(day_of(timestamp(moment)), []).append(line)
        for day, lines in lines_by_day.items():
            Path(file_of(str(folder), day)).write_bytes(b"".join(lines))
        return self

    def _record(self, number):
        """A turn is a prompt, nine calls with their results, and an answer. A session has ten turns."""
        record = Record()
        record.agent = "claude"
        record.session = f"{number // 200:08}"
        record.project = str(self.project)
        record.mode = "shadow"
        record.masking = RULES
        step = number % 20
        if step in (0, 19):
            record.event = "UserPromptSubmit" if step == 0 else "Stop"
            record.text = words(40)
            return record
        record.event = "PreToolUse" if step % 2 == 1 else "PostToolUse"
        record.tool = "Bash"
        record.call = str((number + 1) // 2)
        if record.event == "PreToolUse":
            self._judge(record)
        return record

    def _judge(self, record):
        record.cwd = str(self.project)
        record.input = {"command": words(8)}
        record.ms = round(random.uniform(12, 40), 1)
        record.verdict = "allow"
        if random.random() < 0.03:
            record.verdict = "ask"
            record.rule = words(1)
            record.reason = words(12)

    def entry(self, event="PreToolUse"):
        return json.loads(self.settings.read_text())["hooks"][event][-1]["hooks"][0]["command"]

    def payload(self, event="PreToolUse", **fields):
        common = {"session_id": words(2), "transcript_path": "t", "cwd": str(self.project), "hook_event_name": event}
        return json.dumps(common | fields).encode()
