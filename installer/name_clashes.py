"""A snippet is named after its file, and two tools may well both call theirs `hooks.json`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from urllib.parse import urlsplit

from ..common import shell
from ..common.errors import Refusal
from ..common.shell.programs import language
from ..common.values import Object, as_array, as_object, as_text
from .entry_commands import as_authored, case_in
from .loaded import entries_of
from .pack import Pack
from .plan import Draft
from .receipts import Receipt

# Any tool's hook may use these, so they say nothing about whose it is.
_EVERYDAY = (
    "afplay aplay awk cat curl cut date dirname env git grep head jq logger mkdir nohup notify-send osascript paplay "
    "rm say sed sleep tail tee terminal-notifier timeout tmux touch tr wc wget which xargs"
).split()


def refuse_name_clash(draft: Draft, pack: Pack, before: Receipt) -> None:
    """Lets a snippet take a name over only if it drops no hook, or is plainly a version of what is installed."""
    old, new = _installed_handlers(draft, before), _handlers(pack.data)
    if {*map(_action, old)} <= {*map(_action, new)}:
        return
    old_tools, new_tools = _tools(old), _tools(new)
    if before.origin == pack.origin:
        same_tool = old_tools == new_tools or not old_tools.isdisjoint(new_tools)
    else:
        same_tool = bool(old_tools and new_tools) and (old_tools <= new_tools or new_tools <= old_tools)
    if not same_tool:
        hint = f"give this one another --name, or say --name {pack.name} to replace that one"
        raise Refusal(f"a pack with other commands is already installed as `{pack.name}`", hint)


def _handlers(data: Object) -> list[Object]:
    return [as_object(hook) for hook in as_array(data.get("hooks"))]


def _installed_handlers(draft: Draft, receipt: Receipt) -> list[Object]:
    """Without a receipt, the entries and the stub have to tell."""
    if receipt.pack:
        return _handlers(receipt.pack)
    stub = os.fsdecode(draft.read(receipt.place.stub(draft.machine)) or b"")
    commands = [entry.command for _, entry in entries_of(draft, receipt.place)]
    return [{"command": stub if case_in(command) else as_authored(command)} for command in commands if command]


def _action(handler: Object) -> str:
    return repr([str(handler.get(key, "")).strip() for key in ("command", "args", "url", "prompt", "tool")])


def _tools(handlers: Iterable[Object]) -> set[str]:
    """The scripts, programs and hosts that set one tool's hooks apart from another's."""
    tools: set[str] = set()
    for handler in handlers:
        text = as_text(handler.get("command"))
        words = [text, *map(str, as_array(handler["args"]))] if "args" in handler else text
        commands = shell.read(words, {"HOME": "~"}, ".").commands
        wrappers = [command.parent for command in commands]
        tools.update(_tool(command) for command in commands if command not in wrappers)
        tools.add(urlsplit(as_text(handler.get("url")).replace("[", "")).netloc)
    return tools - {""}


def _tool(command: shell.Command) -> str:
    if command.script:
        return command.script.text
    if not command.words or command.function or language(command):
        return ""
    if command.name in shell.BUILTINS or command.name in _EVERYDAY:
        return ""
    program = command.words[0].text
    return program.rpartition("@")[0] or program  # `npx acme@2` is a version of `npx acme@1`
