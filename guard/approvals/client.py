"""The hook's end of an approval. It talks to `hookwright live --approve` over a socket in the state folder."""

from __future__ import annotations

import os
import time

from ...common.quickjson import dumps
from ...common.state import approvals_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from socket import socket

    from ...agents.messages import ReceivedEvent
    from ..workspace import Workspace

WAIT = 60  # seconds
SOCKET = "socket"
ALLOW = b"allow\n"
DENY = b"deny\n"

MAX_ADDRESS = 103  # bytes in the path of a socket, on macOS; Linux allows four more


def ask_person(workspace: Workspace, agent: str, event: ReceivedEvent, entry: str) -> bool | None:
    """Their answer. None if nobody is there, or if they give none: then the agent's own dialog decides."""
    folder = approvals_folder(workspace.state)
    request = {
        "agent": agent,
        "session": event.session,
        "project": workspace.project,
        "cwd": event.cwd,
        "entry": entry,  # by which the queue tells a request's twin from its repeat
        "subagent": event.subagent,
        "call": event.call_id,
        "tool": event.native_tool,
        "input": event.native_input,
    }
    try:
        if event.asks_user or not _is_private(folder) or not os.path.exists(f"{folder}/{SOCKET}"):
            return None
        answer = _exchange(f"{folder}/{SOCKET}", dumps(request) + b"\n")
    except OSError:
        return None
    return {ALLOW: True, DENY: False}.get(answer)


def _is_private(folder: str) -> bool:
    status = os.stat(folder)
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077


def _exchange(path: str, request: bytes) -> bytes:
    from socket import AF_UNIX, socket

    deadline = time.monotonic() + WAIT
    with socket(AF_UNIX) as connection:
        connection.settimeout(WAIT)
        _connect(connection, path)
        connection.sendall(request)
        connection.settimeout(max(0.001, deadline - time.monotonic()))
        return connection.recv(16)


def _connect(connection: socket, path: str) -> None:
    """A path that is too long is reached through a link, since changing folder would affect the whole process."""
    if len(os.fsencode(path)) <= MAX_ADDRESS:
        connection.connect(path)
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="hookwright-", dir="/tmp") as private:  # TMPDIR may be too long itself
        os.symlink(os.path.dirname(path), f"{private}/approvals")
        connection.connect(f"{private}/approvals/{SOCKET}")
