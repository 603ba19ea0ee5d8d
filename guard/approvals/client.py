"""The hook's end of an approval card. It talks to `hookwright live --approve` over a socket in the state folder."""

from __future__ import annotations

import os
import sys
import time

from ...common.quickjson import dumps
from ...common.state import approvals_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...agents.agent import Agent
    from ...agents.protocol import ReceivedEvent

WAIT = 60  # seconds
SOCKET = "socket"
ANSWERS = {b"allow\n": True, b"deny\n": False}


def ask_person(state: str, agent: Agent, call: ReceivedEvent, project: str) -> bool | None:
    """Their answer. None if nobody is there, or if they give none: then the agent's own dialog decides."""
    folder = approvals_folder(state)
    try:
        status = os.stat(folder)
        private = status.st_uid == os.geteuid() and not status.st_mode & 0o077
        if call.asks_user or not private or not os.path.exists(f"{folder}/{SOCKET}"):
            return None
        import socket

        deadline = time.monotonic() + WAIT
        os.chdir(folder)  # a socket's address has room for about a hundred bytes
        with socket.socket(socket.AF_UNIX) as line:
            line.settimeout(WAIT)
            line.connect(SOCKET)
            request = {"agent": agent.name, "session": call.session, "project": project, "cwd": call.cwd}
            # Each scope has its own copy of the hook. By that, the queue tells a request's twin from its repeat.
            request |= {"entry": sys.argv[0], "subagent": call.subagent, "call": call.call_id}
            line.sendall(dumps(request | {"tool": call.native_tool, "input": call.native_input}) + b"\n")
            line.settimeout(max(0.001, deadline - time.monotonic()))
            return ANSWERS.get(line.recv(16))
    except OSError:
        return None
