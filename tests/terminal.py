"""Runs hookwright on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time

import pyte
from hookwright.cli.commands.live import SETTLE
from support import eventually


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a suite that runs as a background job inherits it as ignored


class Terminal:
    def __init__(self, home, *arguments, size=(24, 80)):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
        self.settings = termios.tcgetattr(self.slave)
        self.screen = pyte.Screen(size[1], size[0])
        self.screen.write_process_input = self.send
        self.stream, self.received = pyte.ByteStream(self.screen), b""
        home.env["TERM"] = "xterm-256color"
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        self.process = home.start(*arguments, **streams, start_new_session=True, preexec_fn=take_terminal)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    @property
    def raw(self):
        while select.select([self.master], [], [], 0)[0]:
            data = os.read(self.master, 1 << 16)
            self.received += data
            self.stream.feed(data)
        return self.received.decode(errors="replace")

    @property
    def text(self):
        """What is on the screen now."""
        return "\n".join(self.screen.display) if self.raw else ""

    def expect(self, words, present=True):
        eventually(lambda: (words in self.text) == present, seconds=60)

    def send(self, keys):
        os.write(self.master, keys.encode())

    def answer(self, key):
        """After reading the card, as a person does: `live` ignores keys that may have been meant for another."""
        time.sleep(2 * SETTLE)
        self.send(key)

    def wait(self):
        eventually(lambda: self.raw is not None and self.process.poll() is not None)
        return self.process.returncode

    @property
    def is_restored(self):
        return (
            termios.tcgetattr(self.slave) == self.settings
            and "\x1b[?1049l" in self.raw
            and not self.screen.cursor.hidden
        )
