"""The person's end of an approval: holds the waiting requests, and passes one answer to one of them."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Collection, Generator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from ...common.errors import Refusal
from ...common.files import open_lock_file, take_lock
from ...common.folders import make_private_folder
from ...common.quickjson import loads
from ...common.state import approvals_folder
from ...common.values import Object, as_object, as_text
from ...journal.record import Record
from .client import ALLOW, DENY, SOCKET, WAIT

# After any of these, the agent's own dialog has been answered or the question is moot.
_SETTLING = (
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionDenied",
    "Stop",
    "StopFailure",
    "Interrupt",
    "SessionEnd",
    "UserPromptSubmit",
)
# Seconds. Equal requests that arrive closer together than this may have had their hooks mixed up.
TOGETHER = 0.25
LATE = 5  # seconds for which an answer is kept for the request's other hook


class PendingRequest:
    """One request, and the connection of each hook that reports it. An answer goes to those alone."""

    def __init__(self, request: Object, entry: str, connection: socket.socket) -> None:
        self.request = request
        self.connections = {entry: connection}  # by the entry that runs the hook
        self.entries = {entry}  # also those whose hook has ended
        self.opened = time.monotonic()
        self.touched = self.opened
        self.alone = not entry  # whether no other hook may join it
        self.reply = b""

    def field(self, name: str) -> str:
        return as_text(self.request.get(name))

    def shares_session_with(self, record: Record) -> bool:
        return self.field("agent") == record.agent and self.field("session") == record.session

    @property
    def seconds_left(self) -> float:
        return self.opened + WAIT - time.monotonic()


class ApprovalQueue:
    def __init__(self, listener: socket.socket) -> None:
        self.pending: list[PendingRequest] = []  # oldest first
        self._listener = listener
        self._arriving: dict[socket.socket, bytearray] = {}
        self._answered: list[PendingRequest] = []

    @property
    def sockets(self) -> list[socket.socket]:
        waiting = [connection for pending in self.pending for connection in pending.connections.values()]
        return [self._listener, *self._arriving, *waiting]

    def attend(self, ready: Collection[object]) -> None:
        """`ready` holds those of `sockets` that can be read."""
        self._answered = [answered for answered in self._answered if time.monotonic() - answered.touched < LATE]
        for pending in list(self.pending):
            for entry, connection in list(pending.connections.items()):
                if connection in ready:  # a hook says nothing more, so it has ended
                    pending.connections.pop(entry).close()
            if not pending.connections or pending.seconds_left <= 0:
                self._drop(pending)
        for connection in list(self._arriving):
            if connection in ready:
                self._receive(connection)
        if self._listener in ready:
            connection, _ = self._listener.accept()
            self._arriving[connection] = bytearray()

    def notice(self, record: Record) -> None:
        """Call it with all new records before `attend`: a hook records its event before it connects."""
        if record.event in (*_SETTLING, "PreToolUse"):  # what comes after this is another request
            self._answered = [answered for answered in self._answered if not answered.shares_session_with(record)]
        if record.event in _SETTLING:
            for pending in list(self.pending):
                if pending.shares_session_with(record):
                    self._drop(pending)

    def answer(self, pending: PendingRequest, allow: bool | None) -> None:
        """None leaves it to the agent's own dialog."""
        if allow is not None:
            pending.reply = ALLOW if allow else DENY
        pending.touched = time.monotonic()
        self._answered.append(pending)
        self._drop(pending)

    def _drop(self, pending: PendingRequest) -> None:
        for connection in pending.connections.values():
            _hang_up(connection, pending.reply)
        self.pending.remove(pending)

    def _receive(self, connection: socket.socket) -> None:
        received = self._arriving.pop(connection)
        try:
            data = connection.recv(1 << 20)
            received += data
            if data.endswith(b"\n"):
                self._place(as_object(loads(bytes(received))), connection)
            elif data:
                self._arriving[connection] = received
            else:
                connection.close()
        except (OSError, ValueError):
            connection.close()

    def _place(self, request: Object, connection: socket.socket) -> None:
        """With the guard in two scopes, two hooks bring one request. One entry twice means two requests."""
        entry = as_text(request.pop("entry", ""))
        new = PendingRequest(request, entry, connection)
        answered = [other for other in self._answered if other.request == request]
        waiting = [other for other in self.pending if other.request == request]
        if any(entry in other.entries for other in answered + waiting):  # a repeat, which no earlier answer covers
            self._answered = [other for other in self._answered if other not in answered]
            answered = []
        recent = [other for other in waiting if new.opened - other.touched < TOGETHER]
        if any(entry in other.entries or other.alone for other in recent):
            new.alone = True
            for other in answered + waiting:
                self._split(other)
        twins = [other for other in answered + waiting if not other.alone and entry not in other.entries]
        if twins and not new.alone:
            self._join(twins[0], entry, connection)
        else:
            self.pending.append(new)

    def _join(self, twin: PendingRequest, entry: str, connection: socket.socket) -> None:
        twin.entries.add(entry)
        twin.touched = time.monotonic()
        if twin in self.pending:
            twin.connections[entry] = connection
        else:
            _hang_up(connection, twin.reply)

    def _split(self, shared: PendingRequest) -> None:
        """Makes each hook wait for an answer of its own: nothing tells which of them belong together."""
        shared.alone = True
        while shared in self.pending and len(shared.connections) > 1:
            single = PendingRequest(shared.request, *shared.connections.popitem())
            single.opened = shared.opened
            single.alone = True
            self.pending.append(single)


def _hang_up(connection: socket.socket, reply: bytes) -> None:
    with connection, suppress(OSError):
        connection.sendall(reply)


@contextmanager
def open_queue(state: str | Path) -> Generator[ApprovalQueue]:
    """The socket lies in a folder that only its owner can enter, which is what keeps other users out."""
    folder = approvals_folder(str(state))
    make_private_folder(folder)
    os.chmod(folder, 0o700)
    with open_lock_file(f"{folder}/lock") as lock, socket.socket(socket.AF_UNIX) as listener:
        if not take_lock(lock.fileno(), 0):
            raise Refusal("another `hookwright live --approve` is running", "use that one, or leave --approve out")
        with chdir(folder):  # a socket's address has room for about a hundred bytes
            with suppress(FileNotFoundError):
                os.unlink(SOCKET)
            listener.bind(SOCKET)
            os.chmod(SOCKET, 0o600)
        listener.listen(64)
        try:
            yield ApprovalQueue(listener)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(f"{folder}/{SOCKET}")
