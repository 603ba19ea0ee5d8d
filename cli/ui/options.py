"""The options that the commands which read the journal share."""

from __future__ import annotations

import os
import re
import time
from argparse import ArgumentParser, ArgumentTypeError
from datetime import datetime

from ...common.folders import home_folder, is_within, project_root
from ...journal.record import timestamp

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def add_since(parser: ArgumentParser, default: str) -> None:
    help = f"an age such as 2h or 7d, or a local date and time (default: {default})"
    parser.add_argument("--since", type=_since, metavar="WHEN", help=help)


def add_session_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--session", default="", metavar="ID", help="an agent session's id, or the start of it")
    parser.add_argument("--project", default="", metavar="DIR", help="a project's folder, or its name")


def is_project(project: str, wanted: str) -> bool:
    """Whether a recorded project is the one that `--project` asks for."""
    if not wanted or wanted == os.path.basename(project):
        return True
    folder = os.path.realpath(wanted)
    if os.path.isdir(folder):
        folder = project_root(folder, home_folder(os.environ))
    return is_within(project, folder)


def seconds(text: str) -> float:
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw]?)", text.strip().lower())):
        raise ArgumentTypeError(f"{text!r} is not a time such as 90s, 30m, 2h or 7d")
    return float(match[1]) * _UNITS[match[2] or "s"]


def _since(text: str) -> str:
    is_age = text[-1:].lower() in _UNITS
    try:
        moment = time.time() - seconds(text) if is_age else datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither an age such as 2h or 7d, nor a date such as 2027-01-31") from None
    return timestamp(max(0, moment))
