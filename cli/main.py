"""Picks the command, and turns errors into messages and exit codes."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

from ..common.errors import HookwrightError, Refusal, WriteFailed
from ..common.machine import Machine, refuse_windows
from .ui import output

GROUPS = {
    "Wire hooks": {
        "install": "put a pack's hooks into your agents' settings",
        "uninstall": "take them out again, back to the original bytes",
        "restore": "undo a run, and keep what came after it",
    },
    "Find out why a hook does not fire": {
        "list": "show every hook that would load here",
        "doctor": "explain what is wrong with them, and mend it",
    },
    "Guard: see and limit what agents do": {
        "check": "show what the guard would say to a command",
        "timeline": "show each turn's prompt, tool calls and answer",
        "report": "summarise verdicts and latency as Markdown",
        "fixtures": "turn recorded decisions into test cases",
        "replay": "run those test cases against today's policy",
    },
    "Monitor: see which agent needs you": {
        "status": "show the state of each recent agent session",
        "wait": "return when an agent's turn ends",
        "live": "follow agents in the terminal, and answer their requests",
        "watch": "record file changes for the timeline",
    },
    "Shell": {"completion": "print a completion script for your shell"},
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
# These create files in the state folder without a plan. For the commands that have one, `apply` checks.
WRITING_STATE = ("check", "live", "watch")

EXAMPLES = """\
Examples:
  hookwright install                 install the guard, which only records until you say more
  hookwright install snippet.json    install the {"hooks": ...} block from a tool's README
  hookwright doctor --fix            find dead and broken hooks, and mend them
  hookwright uninstall               remove every pack

`hookwright COMMAND --help` shows a command's options."""


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # a run builds many small objects and drops few: collecting only slows it
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
        gc.freeze()  # or Python would search them all for cycles as it exits
        return code
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 141


def _dispatch(argv: list[str]) -> int:
    try:
        refuse_windows()
    except Refusal as refusal:
        return _fail(refusal, as_json="--json" in argv, changes_files=False)
    name = argv[0] if argv else "--help"
    if name in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if name in ("-V", "--version"):
        from importlib.metadata import version

        print(f"hookwright {version('hookwright')}")
        return 0
    if name not in COMMANDS:
        from ..common.text import suggest

        output.error(f"unknown command `{name}`", suggest(name, COMMANDS))
        return 2
    parser = argparse.ArgumentParser(f"hookwright {name}", formatter_class=_formatter)
    return _run(name, configure(parser, name).parse_intermixed_args(argv[1:]))


def _run(name: str, args: argparse.Namespace) -> int:
    try:
        if name in WRITING_STATE:
            Machine.detect().refuse_foreign_home()
        return _module(name).run(args)
    except BrokenPipeError:
        raise
    except OSError as cause:
        error = HookwrightError(f"{cause.filename or 'the working folder'}: {cause.strerror}")
    except HookwrightError as cause:
        error = cause
    return _fail(error, as_json=getattr(args, "json", False), changes_files=hasattr(args, "dry_run"))


def _fail(error: HookwrightError, as_json: bool, changes_files: bool) -> int:
    changed = isinstance(error, WriteFailed) and error.changed
    if as_json:
        output.json({"error": error.message, "hint": error.hint, "changed": changed})
    output.error(error.message, error.hint, "Nothing was changed." if changes_files and not changed else "")
    return 1


def configure(parser: argparse.ArgumentParser, name: str) -> argparse.ArgumentParser:
    module = _module(name)
    parser.formatter_class = _formatter
    parser.allow_abbrev = False
    parser.description, _, examples = (module.__doc__ or "").partition("\n\nExamples:")
    parser.epilog = examples and f"Examples:{examples}"
    module.configure(parser)
    return parser


def _formatter(prog: str) -> argparse.HelpFormatter:
    # argparse makes one for every option. Left to find the width itself, it imports shutil and all its codecs.
    width = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    return argparse.RawDescriptionHelpFormatter(prog, width=max(40, min(width or 100, 100)) - 2)


def _module(name: str) -> Any:
    """Only the command that runs is imported."""
    return import_module(f"{__package__}.commands.{name}")


def _overview() -> str:
    lines = ["usage: hookwright COMMAND [OPTIONS]", "       hookwright --version", ""]
    lines += ["Wires hooks into coding agents' settings, and takes them out without disturbing a byte.", ""]
    for title, commands in GROUPS.items():
        lines += [f"{title}:", *(f"  {name:<12}{summary}" for name, summary in commands.items()), ""]
    return "\n".join([*lines, EXAMPLES])


if __name__ == "__main__":
    sys.exit(main())
