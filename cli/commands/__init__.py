"""One module for each command: its docstring is the help, `configure` adds the options, and `run` runs it."""

from __future__ import annotations

import argparse
import os
import sys
from importlib import import_module
from typing import Any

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


def configure(parser: argparse.ArgumentParser, name: str) -> argparse.ArgumentParser:
    module = module_of(name)
    parser.formatter_class = formatter
    parser.allow_abbrev = False
    parser.description, _, examples = (module.__doc__ or "").partition("\n\nExamples:")
    parser.epilog = examples and f"Examples:{examples}"
    module.configure(parser)
    return parser


def formatter(prog: str) -> argparse.HelpFormatter:
    # argparse makes one for every option. Left to find the width itself, it imports shutil and all its codecs.
    width = os.get_terminal_size().columns if sys.stdout.isatty() else 0
    return argparse.RawDescriptionHelpFormatter(prog, width=max(40, min(width or 100, 100)) - 2)


def module_of(name: str) -> Any:
    """Only the command that runs is imported."""
    return import_module(f"{__package__}.{name}")
