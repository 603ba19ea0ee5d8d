"""What a shell command would do to files and hosts."""

from __future__ import annotations

from ...common.folders import expand_home
from ...shell import Command, resolve
from ...shell.model import split_options
from .model import Intent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_NETWORK = ("curl", "wget", "http", "https", "xh", "nc", "ncat", "netcat", "telnet", "socat", "aria2c", "lynx")
_NETWORK_OPTIONS = (  # those whose value is no host
    "-d --data --data-binary --data-urlencode --json -F --form -H --header -T --upload-file -o -O -X -u -A"
)
_PATCHERS = ("apply_patch", "applypatch")


def intents_of(command: Command, home: str) -> Iterator[Intent]:
    yield from _file_intents(command, home)
    if command.program in _NETWORK:
        _, operands = split_options(command.words[1:], _NETWORK_OPTIONS)
        yield from (_fetch(word.text) for word in operands if word.text and "://" not in word.text)
        yield from fetches(command.args)
    elif command.program in _PATCHERS:
        from . import patches

        patch = command.stdin.text if command.stdin else " ".join(command.args)
        yield from patches.intents_in(patch, command.cwd)


def saved_files(command: Command, home: str) -> list[str]:
    """Where a command puts what it fetches or prints. Unless told otherwise, a download keeps its name."""
    written = [intent.path for intent in intents_of(command, home) if intent.access == "write"]
    downloaded = [resolve(arg.rpartition("/")[2], command.cwd) for arg in command.args if "://" in arg]
    return written + downloaded


def fetches(texts: Iterable[str]) -> list[Intent]:
    """One for each text that is a URL."""
    return [_fetch(text.partition("://")[2]) for text in texts if "://" in text]


def _file_intents(command: Command, home: str) -> Iterator[Intent]:
    from .operands import uses_of

    for use in uses_of(command):
        for word in use.files:
            is_stream = word.text in ("", "-") or word.raw.startswith(("<(", ">("))
            if not is_stream:
                path = resolve(expand_home(word.text, home), command.cwd)  # also after `if=` and `@`
                yield Intent(use.access, path, use.recursive, word.glob, word.text)


def _fetch(address: str) -> Intent:
    """The address is a URL without its scheme."""
    authority = address.partition("/")[0].partition("?")[0]
    host = _without_port(authority.rpartition("@")[2])
    return Intent("fetch", _usual_spelling(host.lower().rstrip(".").removeprefix("::ffff:")))


def _without_port(host: str) -> str:
    if host.startswith("["):
        return host[1:].partition("]")[0]
    return host.partition(":")[0]


def _usual_spelling(host: str) -> str:
    """An address can also be written as one number, or in hexadecimal or octal."""
    if host[:1].isdigit() and (host.count(".") != 3 or host.startswith("0") or ".0" in host):
        import socket

        try:
            return socket.inet_ntoa(socket.inet_aton(host))
        except (OSError, ValueError):
            pass
    return host
