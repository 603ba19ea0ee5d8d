"""Record which files change (paths only), so that `hookwright timeline` can show them beside tool calls.

Examples:
  hookwright watch
  hookwright watch --workspace ~/code/app --watch-root ~/code/shared
"""

from __future__ import annotations

import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from ...common.folders import is_within
from ...common.machine import Machine
from ...common.text import listing
from ...journal.watcher import record_changes
from ..ui import output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", type=_folder, metavar="DIR", help="the folder to watch (default: this project)")
    parser.add_argument(
        "--watch-root", type=_folder, action="append", default=[], metavar="DIR", help="another; may be repeated"
    )


def run(args: Namespace) -> int:
    machine = Machine.detect()
    workspace = args.workspace or str(machine.project)
    folders = {workspace, *args.watch_root}
    roots = sorted(folder for folder in folders if not any(is_within(folder, other) for other in folders - {folder}))

    def tell(line: str) -> None:
        output.say(line)
        sys.stdout.flush()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        record_changes(
            machine,
            workspace,
            roots,
            report=lambda kind, path: tell(f"{kind:<9}{machine.show(path)}"),
            ready=lambda: tell(f"Watching {listing(map(machine.show, roots))}. Ctrl-C stops."),
            warn=output.error,
        )
    return 0


def _folder(text: str) -> str:
    if not os.path.isdir(text):
        raise ArgumentTypeError(f"{text!r} is not a folder")
    return os.path.realpath(text)
