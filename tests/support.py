"""A throwaway HOME, and ways to use hookwright in it as people and agents do."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hookwright import agents
from hookwright.installer import Machine

ROOT = Path(__file__).resolve().parent.parent
PACKS = ROOT / "golden/_packs"
SHARED = ROOT.parent / "shared"
HOOKWRIGHT = str(Path(sys.executable).with_name("hookwright"))
FIRST_RELEASE = "d4994e8"
CLAUDE, CODEX = ".claude/settings.json", ".codex/hooks.json"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="other people's data is not part of the project")
each_real_file = pytest.mark.parametrize(  # without the folder there are no cases, which pytest counts as a skip
    "sample", sorted(SHARED.glob("field/corpus/*/*.json")), ids=lambda path: "-".join(str(path).split("/")[-2:])
)

# PATH holds these alone, so that no result depends on what else the machine has installed.
TOOLS = "sh bash env cat cp mv rm ln ls mkdir chmod touch sed grep sleep timeout git tee dirname head wc"


def link_tools(folder):
    for name in TOOLS.split():
        (folder / name).symlink_to(shutil.which(name, path=os.defpath))
    (folder / "python3").symlink_to(os.path.realpath(sys.executable))
    (folder / "hookwright").symlink_to(HOOKWRIGHT)
    return folder


def unpack_release(folder, commit):
    """Takes a release out of the repository's history. Returns the words that start it."""
    package = folder / "hookwright"
    package.mkdir()
    env = {"PATH": os.defpath, "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    folders = "cli doctor installer guard journal agents common templates".split()
    archive = subprocess.run(
        ["git", f"--git-dir={ROOT}/.git", "archive", commit, *folders], env=env, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this copy of the project lacks its history")
    subprocess.run(["tar", "-xC", package], input=archive.stdout, env=env, check=True)
    (package / "__init__.py").touch()
    start = f"import sys; sys.path.insert(0, {str(folder)!r}); from hookwright.cli.main import main; sys.exit(main())"
    return [sys.executable, "-c", start]


class Home:
    def __init__(self, path, tools):
        self.path = path
        self.state = path / ".hookwright"
        self.system = path.parent / "system"
        path.mkdir()
        self.cwd = path
        self.env = {
            "HOME": str(path),
            "PATH": f"{path}/bin:{tools}",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "HOOKWRIGHT_SYSTEM_ROOT": str(self.system),
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def __truediv__(self, name):
        return self.path / name

    @property
    def machine(self):
        return Machine.detect(self.env, self.cwd)

    def write(self, name, content, mode=None):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content, indent=2) + "\n" if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if mode:
            path.chmod(mode)
        return path

    def script(self, name, body="cat >/dev/null; echo ran >&2"):
        return self.write(name, f"#!/bin/sh\n{body}\n", 0o755)

    def load(self, name):
        return json.loads((self.path / name).read_bytes())

    def call(self, argv, stdin=b"", env=None, **options):
        done = subprocess.run(
            [*map(str, argv)],
            input=stdin,
            capture_output=True,
            env=self.env | (env or {}),
            cwd=self.cwd,
            timeout=120,
            **options,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def start(self, *args, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen([HOOKWRIGHT, *map(str, args)], env=self.env, cwd=self.cwd, text=True, **options)

    def run(self, *args, code=0, **options):
        done = self.call([HOOKWRIGHT, *args], **options)
        assert "Traceback" not in done.stderr
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *args, code=None):
        return json.loads(self.run(*args, "--json", code=code).stdout)

    def sh(self, command, **options):
        return self.call(["sh", "-c", command], **options)

    def project(self, name="project"):
        """Makes a git repository with one commit, and changes to it."""
        self.write(f"{name}/README.md", "hello\n")
        self.cwd = self.path / name
        identity = "-c user.name=test -c user.email=test@example.com"
        assert self.sh(f"git init -q && git add . && git {identity} commit -qm first").returncode == 0
        return self.cwd

    def snapshot(self, state=False, stamps=False):
        """Every file, link and folder, by default apart from hookwright's own."""
        found = {}
        for path in self.path.rglob("*"):
            parts = path.relative_to(self.path).parts
            if ".git" not in parts and (state or parts[0] != ".hookwright"):
                status = path.lstat()
                content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
                found["/".join(parts)] = content, status.st_mode, status.st_mtime_ns if stamps else None
        return found

    def findings(self, *levels):
        """Apart from the note that the tests' own Python lies in a temporary folder, as it may."""
        findings = [found for found in self.json("doctor")["findings"] if not levels or found["level"] in levels]
        return [f for f in findings if not (f["code"] == "temporary-path" and f["message"].startswith(sys.prefix))]

    def entry(self, event="PreToolUse", agent="claude", scope="user"):
        """The command that an agent would run for an event."""
        from hookwright.doctor import list_hooks

        wanted = agent, scope, agents.get(agent).protocol.events[event]
        return next(hook.command for hook in list_hooks(machine=self.machine) if hook[:3] == wanted)

    def fire(self, event, agent="claude", scope="user", stdin=None, env=None, **fields):
        """Runs the installed entry as the agent would. Returns the reply, or None if there is none."""
        payload = {"session_id": "s1", "transcript_path": "t", "cwd": str(self.cwd), "hook_event_name": event} | fields
        done = self.sh(
            self.entry(event, agent, scope), stdin=json.dumps(payload).encode() if stdin is None else stdin, env=env
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if done.stdout else None

    def bash(self, command, agent="claude", **options):
        tool = agents.get(agent).protocol.tools["Bash"]
        return self.fire("PreToolUse", agent, tool_name=tool, tool_input={"command": command}, **options)

    def records(self):
        paths = sorted((self.state / "journal").glob("*.jsonl"))
        return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def decision(reply):
    """What a reply says about a tool call, in any agent's format."""
    return reply and (
        reply.get("hookSpecificOutput", {}).get("permissionDecision") or reply.get("decision") or reply["permission"]
    )


def group(command, matcher=None, **fields):
    return ({} if matcher is None else {"matcher": matcher}) | {
        "hooks": [{"type": "command", "command": command, **fields}]
    }


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_subsequence(original, edited):
    rest = iter(edited)
    return all(byte in rest for byte in original)
