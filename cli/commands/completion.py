"""Print a completion script for your shell.

Examples:
  hookwright completion bash > ~/.local/share/bash-completion/completions/hookwright
  hookwright completion zsh > ~/.zfunc/_hookwright
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import shtab

from .. import commands


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: Namespace) -> int:
    parser = ArgumentParser("hookwright")
    parser.add_argument("--version", action="store_true", help="show the version")
    subparsers = parser.add_subparsers()
    for name, summary in commands.COMMANDS.items():
        commands.configure(subparsers.add_parser(name, help=summary), name)
    print(shtab.complete(parser, args.shell))
    return 0
