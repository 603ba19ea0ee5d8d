"""Picks the command, and turns errors into messages and exit codes."""

from __future__ import annotations

import argparse
import io
import os
import sys

from ..common.errors import HookwrightError, Refusal, WriteFailed
from ..common.machine import Machine, refuse_windows
from .commands import COMMANDS, GROUPS, configure, formatter, module_of
from .ui import output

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
    try:
        code = _dispatch(argv)
        sys.stdout.flush()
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
    parser = argparse.ArgumentParser(f"hookwright {name}", formatter_class=formatter)
    args, left_over = configure(parser, name).parse_known_args(argv[1:])
    if left_over:  # options may stand between operands, which takes a slower parse
        args = parser.parse_intermixed_args(argv[1:])
    return _run(name, args)


def _run(name: str, args: argparse.Namespace) -> int:
    try:
        if name in WRITING_STATE:
            Machine.detect().refuse_foreign_home()
        return module_of(name).run(args)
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


def _overview() -> str:
    lines = ["usage: hookwright COMMAND [OPTIONS]", "       hookwright --version", ""]
    lines += ["Wires hooks into coding agents' settings, and takes them out without disturbing a byte.", ""]
    for title, commands in GROUPS.items():
        lines += [f"{title}:", *(f"  {name:<12}{summary}" for name, summary in commands.items()), ""]
    return "\n".join([*lines, EXAMPLES])


if __name__ == "__main__":
    sys.exit(main())
