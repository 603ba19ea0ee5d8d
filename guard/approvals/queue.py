"""The person's end of approval cards: holds the waiting requests, and passes one answer to one of them."""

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
from ...common.values import as_object, as_text
from ...journal.reader import Record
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

    def __init__(self, request: dict[str, object], entry: str, line: socket.socket) -> None:
        self.request = request
        self.lines = {entry: line}  # by the entry that runs the hook
        self.entries = {entry}  # also those whose hook has ended
        self.opened = self.touched = time.monotonic()
        self.alone = not entry  # whether no other hook may join it
        self.reply = b""

    def field(self, name: str) -> str:
        return as_text(self.request.get(name))

    @property
    def seconds_left(self) -> float:
        return self.opened + WAIT - time.monotonic()


class ApprovalQueue:
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.cards: list[PendingRequest] = []  # oldest first
        self._arriving: dict[socket.socket, bytearray] = {}
        self._answered: list[PendingRequest] = []

    @property
    def sockets(self) -> list[socket.socket]:
        return [self.listener, *self._arriving, *(line for card in self.cards for line in card.lines.values())]

    def attend(self, ready: Collection[object]) -> None:
        self._answered = [card for card in self._answered if time.monotonic() - card.touched < LATE]
        for card in list(self.cards):
            for entry, line in list(card.lines.items()):
                if line in ready:  # a hook says nothing more, so it has ended
                    card.lines.pop(entry).close()
            if not card.lines or card.seconds_left <= 0:
                self._drop(card)
        for line in list(self._arriving):
            if line in ready:
                self._receive(line)
        if self.listener in ready:
            self._arriving[self.listener.accept()[0]] = bytearray()

    def notice(self, record: Record) -> None:
        """Call it with all new records before `attend`: a hook records its event before it connects."""

        def is_its(card: PendingRequest) -> bool:
            return (card.field("agent"), card.field("session")) == (record.agent, record.session)

        if record.event in (*_SETTLING, "PreToolUse"):  # what comes after this is another request
            self._answered = [card for card in self._answered if not is_its(card)]
        if record.event in _SETTLING:
            for card in list(filter(is_its, self.cards)):
                self._drop(card)

    def answer(self, card: PendingRequest, allow: bool | None) -> None:
        """None leaves it to the agent's own dialog."""
        if allow is not None:
            card.reply = ALLOW if allow else DENY
        card.touched = time.monotonic()
        self._answered.append(card)
        self._drop(card)

    def _drop(self, card: PendingRequest) -> None:
        for line in card.lines.values():
            _hang_up(line, card.reply)
        self.cards.remove(card)

    def _receive(self, line: socket.socket) -> None:
        received = self._arriving.pop(line)
        try:
            received += (data := line.recv(1 << 20))
            if data.endswith(b"\n"):
                self._place(as_object(loads(bytes(received))), line)
            elif data:
                self._arriving[line] = received
            else:
                line.close()
        except (OSError, ValueError):
            line.close()

    def _place(self, request: dict[str, object], line: socket.socket) -> None:
        """With the guard in two scopes, two hooks bring one request. One entry twice means two requests."""
        entry = as_text(request.pop("entry", ""))
        card = PendingRequest(request, entry, line)
        equal = [other for other in (*self._answered, *self.cards) if other.request == request]
        recent = [other for other in equal if other in self.cards and card.opened - other.touched < TOGETHER]
        if any(entry in other.entries for other in equal):
            self._answered = [other for other in self._answered if other not in equal]
            equal = [other for other in equal if other in self.cards]
        if any(entry in other.entries or other.alone for other in recent):
            card.alone = True
            for other in equal:
                self._split(other)
        twin = next((other for other in equal if not other.alone and entry not in other.entries), None)
        if twin is None or card.alone:
            self.cards.append(card)
        else:
            self._join(twin, entry, line)

    def _join(self, card: PendingRequest, entry: str, line: socket.socket) -> None:
        card.entries.add(entry)
        card.touched = time.monotonic()
        if card in self.cards:
            card.lines[entry] = line
        else:
            _hang_up(line, card.reply)

    def _split(self, card: PendingRequest) -> None:
        """Gives each hook a card of its own: nothing tells which of them belong together."""
        card.alone = True
        while card in self.cards and len(card.lines) > 1:
            single = PendingRequest(card.request, *card.lines.popitem())
            single.opened, single.alone = card.opened, True
            self.cards.append(single)


def _hang_up(line: socket.socket, reply: bytes) -> None:
    with line, suppress(OSError):
        line.sendall(reply)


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
