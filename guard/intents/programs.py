"""What a shell command would do to files and hosts."""

from __future__ import annotations

from ...common.folders import expand_home
from ...shell import Command, Word, resolve
from ...shell.model import split_options
from .model import Intent
from .operands import uses_of
from .patches import patch_intents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .operands import Use

_NETWORK = ("curl", "wget", "http", "https", "xh", "nc", "ncat", "netcat", "telnet", "socat", "aria2c", "lynx")
_CURL_UPLOADS = "-d --data --data-binary --data-urlencode --json -F --form -H --header -T --upload-file"


def intents_of(command: Command, home: str) -> Iterator[Intent]:
    uses: list[Use] = [("read" if op.startswith("<") else "write", [word], False) for op, word in command.redirects]
    if command.script:
        uses.append(("read", [command.script], False))
    if not command.function and "--help" not in command.args[:1]:
        uses += uses_of(command)
    for access, words, recursive in uses:
        for word in words:
            if word.text not in ("", "-") and not word.raw.startswith(("<(", ">(")):
                path = resolve(expand_home(word.text, home), command.cwd)  # also after `if=` and `@`
                yield Intent(access, path, recursive, word.glob, word.text)
    if command.program in _NETWORK:
        yield from fetches(split_options(command.words[1:], f"{_CURL_UPLOADS} -o -O -X -u -A")[1], False)
        yield from fetches(command.args, True)
    elif command.program in ("apply_patch", "applypatch"):
        yield from patch_intents(command.stdin.text if command.stdin else " ".join(command.args), command.cwd)


def saved_files(command: Command, home: str) -> list[str]:
    """Where a command puts what it fetches or prints. Unless told otherwise, a download keeps its name."""
    written = [intent.path for intent in intents_of(command, home) if intent.access == "write"]
    return written + [resolve(arg.rpartition("/")[2], command.cwd) for arg in command.args if "://" in arg]


def fetches(words: Iterable[Word | str], only_urls: bool) -> Iterator[Intent]:
    for text in (word if isinstance(word, str) else word.text for word in words):
        if ("://" in text) == only_urls and text:
            host = text.partition("://")[2 if only_urls else 0].partition("/")[0].partition("?")[0].rpartition("@")[2]
            host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            yield Intent("fetch", _usual_spelling(host.lower().rstrip(".").removeprefix("::ffff:")))


def _usual_spelling(host: str) -> str:
    """An address can also be written as one number, or in hexadecimal or octal."""
    if host[:1].isdigit() and (host.count(".") != 3 or host.startswith("0") or ".0" in host):
        import socket

        try:
            return socket.inet_ntoa(socket.inet_aton(host))
        except (OSError, ValueError):
            pass
    return host
