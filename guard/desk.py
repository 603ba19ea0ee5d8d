"""The person's end of approval cards: holds the waiting requests, and passes one answer to one of them."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Collection, Generator
from contextlib import chdir, contextmanager, suppress

from filelock import FileLock, Timeout

from ..common.errors import Refusal
from ..common.folders import make_private_folder
from ..common.quickjson import loads
from ..common.values import as_object, as_text
from ..journal.reader import Record
from ..journal.writer import timestamp
from .approvals import ANSWERS, SOCKET, WAIT, folder_in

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


class Card:
    """Each has its own connection, so an answer cannot reach any other request."""

    def __init__(self, line: socket.socket) -> None:
        self.line = line
        self.opened = time.time()
        self.received = bytearray()
        self.request: dict[str, object] = {}

    def field(self, name: str) -> str:
        return as_text(self.request.get(name))

    @property
    def seconds_left(self) -> float:
        return self.opened + WAIT - time.time()


class Desk:
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self._cards: list[Card] = []

    @property
    def cards(self) -> list[Card]:
        """Those that have arrived whole, oldest first."""
        return [card for card in self._cards if card.request]

    @property
    def sockets(self) -> list[socket.socket]:
        return [self.listener, *(card.line for card in self._cards)]

    def attend(self, ready: Collection[object]) -> None:
        if self.listener in ready:
            self._cards.append(Card(self.listener.accept()[0]))
        for card in list(self._cards):
            if card.seconds_left <= 0 or (card.line in ready and not self._receive(card)):
                self.drop(card)

    def _receive(self, card: Card) -> bool:
        """False once the hook has ended."""
        try:
            card.received += (data := card.line.recv(1 << 20))
            if data.endswith(b"\n") and not card.request:
                card.request = as_object(loads(bytes(card.received)))
        except (OSError, ValueError):
            return False
        return bool(data)

    def notice(self, record: Record) -> None:
        for card in self.cards if record.event in _SETTLING else ():
            if (card.field("agent"), card.field("session")) == (
                record.agent,
                record.session,
            ) and record.time >= timestamp(card.opened):
                self.drop(card)

    def answer(self, card: Card, allow: bool) -> None:
        with suppress(OSError):
            card.line.sendall(next(word for word, meaning in ANSWERS.items() if meaning == allow))
        self.drop(card)

    def drop(self, card: Card) -> None:
        card.line.close()
        self._cards.remove(card)


@contextmanager
def open_desk(state: object) -> Generator[Desk]:
    """The socket lies in a folder that only its owner can enter, which is what keeps other users out."""
    folder = folder_in(state)
    make_private_folder(folder)
    os.chmod(folder, 0o700)
    try:
        lock = FileLock(f"{folder}/lock", timeout=0, mode=0o600).acquire()
    except Timeout:
        raise Refusal(
            "another `hookwright live --approve` is running", "use that one, or leave --approve out"
        ) from None
    with lock, socket.socket(socket.AF_UNIX) as listener:
        with chdir(folder):  # a socket's address has room for about a hundred bytes
            with suppress(FileNotFoundError):
                os.unlink(SOCKET)
            listener.bind(SOCKET)
            os.chmod(SOCKET, 0o600)
        listener.listen(64)
        try:
            yield Desk(listener)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(f"{folder}/{SOCKET}")
