"""A snippet is named after its file, and two tools may well both call theirs `hooks.json`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from ... import shell
from ...common.errors import Refusal
from ...common.values import Object, as_array, as_object, as_text
from ...shell.programs import language
from ..inventory import Inventory
from ..inventory.installs import FoundInstall
from ..packs.entry_commands import as_authored, case_in
from ..packs.model import Pack

# Any tool's hook may use these, so they say nothing about whose it is.
_EVERYDAY = (
    "afplay aplay awk cat curl cut date dirname env git grep head jq logger mkdir nohup notify-send osascript paplay "
    "rm say sed sleep tail tee terminal-notifier timeout tmux touch tr wc wget which xargs"
).split()


def refuse_name_clash(pack: Pack, found: FoundInstall, inventory: Inventory) -> None:
    """Lets a snippet take a name over only if it drops no hook, or is plainly a version of what is installed."""
    old, new = _installed_handlers(found, inventory), _handlers(pack.data)
    if {*map(_action, old)} <= {*map(_action, new)}:
        return
    is_same_tool = _share_a_program if found.receipt.snippet_file == pack.snippet_file else _differ_only_in_options
    if not is_same_tool(_commands(old), _commands(new)):
        hint = f"give this one another --name, or say --name {pack.name} to replace that one"
        raise Refusal(f"a pack with other commands is already installed as `{pack.name}`", hint)


def _handlers(data: Object) -> list[Object]:
    return [as_object(hook) for hook in as_array(data.get("hooks"))]


def _installed_handlers(found: FoundInstall, inventory: Inventory) -> list[Object]:
    """Without a receipt, the entries and the stub have to tell."""
    if found.receipt.pack:
        return _handlers(found.receipt.pack)
    stub = os.fsdecode(found.stub or b"")
    commands = [hook.entry.command for hook in inventory.marked_hooks(found.receipt.key)]
    return [{"command": stub if case_in(command) else as_authored(command)} for command in commands if command]


def _action(handler: Object) -> str:
    return repr([str(handler.get(key, "")).strip() for key in ("command", "args", "url", "prompt", "tool")])


def _commands(handlers: Iterable[Object]) -> list[shell.Command]:
    """The innermost ones, without their wrappers. A URL counts as the command of its host."""
    found: list[shell.Command] = []
    for handler in handlers:
        text = as_text(handler.get("command")) or urlsplit(as_text(handler.get("url")).replace("[", "")).netloc
        words = [text, *map(str, as_array(handler["args"]))] if "args" in handler else text
        commands = shell.read(words, {"HOME": "~"}, ".").commands
        wrappers = {command.parent for command in commands}
        found += [c for c in commands if c.words and not c.function and c not in wrappers]
    return found


def _share_a_program(old: list[shell.Command], new: list[shell.Command]) -> bool:
    """The test for the very file that was installed before, which its owner may have edited."""
    old, new = _telling(old) or old, _telling(new) or new
    return not {*map(_program, old)}.isdisjoint(map(_program, new))


def _differ_only_in_options(old: list[shell.Command], new: list[shell.Command]) -> bool:
    """The test for a file from elsewhere: `make lint` and `make notify` may be two tools."""
    old_words, new_words = {*map(_operands, _telling(old))}, {*map(_operands, _telling(new))}
    return bool(old_words and new_words) and (old_words <= new_words or new_words <= old_words)


def _telling(commands: list[shell.Command]) -> list[shell.Command]:
    """Those that say something about whose hook it is."""
    return [c for c in commands if c.script or not (language(c) or c.name in shell.BUILTINS or c.name in _EVERYDAY)]


def _program(command: shell.Command) -> str:
    return _without_version((command.script or command.words[0]).text)


def _operands(command: shell.Command) -> tuple[str, ...]:
    return tuple(_without_version(word.text) for word in command.words if not word.text.startswith("-"))


def _without_version(word: str) -> str:
    return re.sub(r"(?<=.)@(latest|v?\d[\w.-]*)\Z", "", word)
