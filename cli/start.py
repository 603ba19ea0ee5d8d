"""The `hookwright` command. It has the process to itself, and drops chores that would take a tenth of a short run."""

import gc
import os
import sys


def start() -> None:
    gc.set_threshold(200_000)  # a run builds many small objects and drops few, above all while modules load
    import argparse
    from contextlib import suppress

    from .main import main

    # argparse would search the disk for translations of its messages, and Python ships none.
    argparse._ = str  # pyright: ignore[reportAttributeAccessIssue]
    code = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):  # one that was closed is None
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # everything is written and closed, so nothing is gained by freeing it
