"""A shell script whose `hook add EVENT --command ...` lines are the settings, shown as a table of events."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ...agents.format import Flaw
from ...common.errors import InvalidFile
from ...common.text import newline_of
from ...common.values import KeyPath, Object
from ...shell.expansion import Expander
from ...shell.grammar import parse, text_of
from .document import Document

_FLAGS = ("--name", "--matcher", "--command", "--timeout")


class Line(NamedTuple):
    key_path: KeyPath
    handler: Object  # the one in `value`
    as_read: Object
    node: Node


class ScriptDocument(Document):
    def __init__(self, path: Path, data: bytes) -> None:
        super().__init__(path, data)
        self.newline = newline_of(self.text)
        self.lines = self.text.split("\n")
        self.root = parse(self.text.replace("\r\n", "\n"))
        if self.root.has_error:
            broken = next((node for node in self.root.children if node.has_error), self.root)
            raise InvalidFile(path, "not a valid shell script", broken.start_point.row + 1, hint="mend it there")
        self.hooks: list[Line] = []
        for command in _commands(self.root):
            words = _words(command)
            if words[:2] == ["hook", "add"] and words[2:]:
                self._add(command, words[2], words[3:])
            elif words[:2] in (["hook", "remove"], ["hook", "rm"]) and words[2:]:
                self._cancel(command, words[2], words[4:5])

    def _add(self, command: Node, event: str, arguments: list[str]) -> None:
        handlers = self.value.setdefault("hooks", {}).setdefault(event, [])
        key_path = ("hooks", event, len(handlers))
        handler: Object = {}
        for flag, value in zip(arguments[::2], [*arguments[1::2], ""], strict=False):
            if flag not in _FLAGS:
                hint = f"write one of {', '.join(_FLAGS)}, then a space"
                self.flaws.append(
                    Flaw("ignored-file", key_path, f"`{flag}` is not a flag of `hook add`", hint, "start")
                )
                break
            if flag == "--timeout" and "$" in value:
                continue
            handler[flag[2:]] = int(value) if flag == "--timeout" and value.isdecimal() else value
        handlers.append(handler)
        if command.parent != self.root:
            self.conditional.add(key_path)
        self.hooks.append(Line(key_path, handler, dict(handler), command))

    def _cancel(self, command: Node, event: str, names: list[str]) -> None:
        if command.parent != self.root:  # it may not run
            return
        for hook in self.hooks:
            if hook.key_path[1] == event and names in ([], [hook.handler.get("name")]):
                problem = f"`hook remove` on line {command.start_point.row + 1} takes this hook out again"
                self.flaws.append(Flaw("switched-off", hook.key_path, problem, "move it below that line"))

    def line(self, key_path: KeyPath) -> int:
        length = min(len(key_path), 3)
        return next((h.node.start_point.row + 1 for h in self.hooks if h.key_path[:length] == key_path[:length]), 1)

    def begin_edit(self) -> None:
        pass  # each line already has its handler as it was read

    def render(self) -> bytes | None:
        wanted = {id(h): (event, h) for event, handlers in self.value.get("hooks", {}).items() for h in handlers}
        known = {id(hook.handler) for hook in self.hooks}
        added = [_serialize(*pair) for key, pair in wanted.items() if key not in known]
        edits = [(row := self._place(), row, added)] if added else []
        for hook in self.hooks:
            if wanted.get(id(hook.handler)) != (hook.key_path[1], hook.as_read):
                edits.append(self._rewritten(hook, wanted.get(id(hook.handler))))
        if not edits:
            return self.data
        # With a line end on every line, the last needs no special care.
        unfinished = self.lines[-1] != ""
        lines = [line + "\n" for line in self.lines[:-1]]
        if unfinished:
            lines.append(self.lines[-1] + self.newline)
        for first, end, new in sorted(edits, reverse=True):
            lines[first:end] = [line + self.newline for line in new]
        text = "".join(lines)
        data = (text.removesuffix(self.newline) if unfinished else text).encode(self.codec)
        result = [(hook.key_path[1], hook.handler) for hook in ScriptDocument(self.path, data).hooks]
        if len(result) != len(wanted) or any(pair not in result for pair in wanted.values()):
            raise self.unsafe_edit()
        return data

    def _rewritten(self, hook: Line, new: tuple[str, Object] | None) -> tuple[int, int, list[str]]:
        (first, start), (last, end) = hook.node.start_point, hook.node.end_point
        before, after = self.lines[first].encode()[:start].decode(), self.lines[last].encode()[end:].decode()
        if new is None and hook.node.parent == self.root and not (before + after).strip():
            return first, last + 1, []
        # Inside an `if` or a list, something has to stay in its place.
        return first, last + 1, [before + (_serialize(*new) if new else ":") + after.removesuffix("\r")]

    def _place(self) -> int:
        """The row for a new line: after whatever clears hooks, and before whatever may end the script."""
        statements = [node for node in self.root.named_children if node.type != "comment"]
        place = None
        for index, statement in enumerate(statements):
            commands = [] if statement.type == "function_definition" else [*map(_words, _commands(statement))]
            if any(words[:2] in (["hook", "remove"], ["hook", "rm"]) for words in commands):
                place = None
            elif any(words[:1] in (["exit"], ["return"]) for words in commands):
                place = index if place is None else place
                if statement.type == "command":
                    break
            elif place is None and statement is statements[-1] and statement.type in ("list", "test_command"):
                place = index  # the last status decides whether the script loads, and ours must not hide it
        if place is None:
            return len(self.lines) if self.lines[-1] else len(self.lines) - 1
        while place and statements[place - 1].end_point.row == statements[place].start_point.row:
            place -= 1
        return statements[place].start_point.row


def _commands(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "command":
            yield node
        else:
            pending += reversed(node.named_children)


def _words(command: Node) -> list[str]:
    if not text_of(command).startswith(("hook", "exit", "return")):
        return []
    # HOME stays a variable, for the reader of the hook's own command to fill in.
    expander = Expander({"HOME": "$HOME"}, lambda _: [], {})
    words = map(expander.whole, command.named_children)
    return [word.text if word.known else word.raw.strip('"') for word in words]


def _serialize(event: str, handler: Object) -> str:
    flags = [word for flag in _FLAGS if flag[2:] in handler for word in (flag, str(handler[flag[2:]]))]
    return shlex.join(["hook", "add", event, *flags])
