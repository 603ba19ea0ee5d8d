"""A shell script whose `hook add EVENT --command ...` lines are the settings, shown as a table of events.

Most of the scripts that are opened do not exist, so the parser is imported only where there is text to read.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...agents.format import Flaw
from ...common.errors import InvalidFile
from ...common.text import newline_of
from ...common.values import KeyPath, Object
from .document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

_FLAGS = ("--name", "--matcher", "--command", "--timeout")
_ADD = ["hook", "add"]
_REMOVE = (["hook", "remove"], ["hook", "rm"])
_LEAVE = (["exit"], ["return"])


class Hook(NamedTuple):
    event: str
    handler: Object


class AddCommand(NamedTuple):
    """A `hook add` in the script."""

    node: Node
    key_path: KeyPath
    handler: Object  # the one in `value`, which an edit may change
    as_read: Hook


class ScriptDocument(Document):
    def __init__(self, path: Path, data: bytes | None) -> None:
        super().__init__(path, data)
        self._newline = newline_of(self.text)
        self._adds: list[AddCommand] = []
        if self.text:
            self._read()

    @cached_property
    def _root(self) -> Node:
        from ...shell.grammar import parse

        return parse(self.text.replace("\r\n", "\n"))

    def _read(self) -> None:
        if self._root.has_error:
            broken = next((node for node in self._root.children if node.has_error), self._root)
            raise InvalidFile(self.path, "not a valid shell script", _line_of(broken), hint="mend it there")
        for command in _commands(self._root):
            words = _words(command)
            if len(words) < 3:
                continue
            if words[:2] == _ADD:
                self._read_add(command, event=words[2], arguments=words[3:])
            elif words[:2] in _REMOVE:
                name = words[4] if len(words) > 4 else None  # after `--name`
                self._read_remove(command, event=words[2], name=name)

    def _read_add(self, command: Node, event: str, arguments: list[str]) -> None:
        handlers = self.value.setdefault("hooks", {}).setdefault(event, [])
        key_path = ("hooks", event, len(handlers))
        handler: Object = {}
        for flag, value in zip_longest(arguments[::2], arguments[1::2], fillvalue=""):
            if flag not in _FLAGS:
                problem = f"`{flag}` is not a flag of `hook add`"
                hint = f"write one of {', '.join(_FLAGS)}, then a space"
                self.flaws.append(Flaw("ignored-file", key_path, problem, hint, effect="start"))
                break
            if flag != "--timeout":
                handler[flag.removeprefix("--")] = value
            elif "$" not in value:  # a variable may well hold a number
                handler["timeout"] = int(value) if value.isdecimal() else value
        handlers.append(handler)
        if command.parent != self._root:
            self.conditional.add(key_path)
        self._adds.append(AddCommand(command, key_path, handler, as_read=Hook(event, dict(handler))))

    def _read_remove(self, command: Node, event: str, name: str | None) -> None:
        """Without a name, it removes all of the event's hooks."""
        if command.parent != self._root:  # it may not run
            return
        for add in self._adds:
            if add.as_read.event == event and name in (None, add.handler.get("name")):
                problem = f"`hook remove` on line {_line_of(command)} takes this hook out again"
                self.flaws.append(Flaw("switched-off", add.key_path, problem, "move it below that line"))

    def line(self, key_path: KeyPath) -> int:
        wanted = key_path[:3]  # a handler's fields share its line
        return next((_line_of(add.node) for add in self._adds if add.key_path[: len(wanted)] == wanted), 1)

    def begin_edit(self) -> None:
        pass  # each command already has its hook as it was read

    def render(self) -> bytes | None:
        events = self.value.get("hooks", {})
        wanted = {id(handler): Hook(event, handler) for event, handlers in events.items() for handler in handlers}
        known = {id(add.handler) for add in self._adds}
        added = [hook for identity, hook in wanted.items() if identity not in known]
        changed = [add for add in self._adds if wanted.get(id(add.handler)) != add.as_read]
        if not added and not changed:
            return self.data
        data = self._edited_text(added, changed, wanted).encode(self.codec)
        result = [add.as_read for add in ScriptDocument(self.path, data)._adds]
        if len(result) != len(wanted) or any(hook not in result for hook in wanted.values()):
            raise self.unsafe_edit()
        return data

    def _edited_text(self, added: list[Hook], changed: list[AddCommand], wanted: dict[int, Hook]) -> str:
        # With a line end on every line, the last needs no special care.
        lent_end = self._newline if self.text and not self.text.endswith("\n") else ""
        lines = [f"{line}\n" for line in (self.text + lent_end).split("\n")[:-1]]
        for add in reversed(changed):  # so that the columns of the others stay right
            self._replace(lines, add.node, wanted.get(id(add.handler)))
        if added:
            lines.insert(self._row_for_new(len(lines)), "".join(_serialize(hook) + self._newline for hook in added))
        return "".join(lines).removesuffix(lent_end)

    def _replace(self, lines: list[str], command: Node, hook: Hook | None) -> None:
        """Puts a hook, or nothing, in a command's place. Rows keep their numbers: those that go become empty."""
        first_row, start = command.start_point
        last_row, end = command.end_point
        before = lines[first_row].encode()[:start].decode()  # columns count bytes
        after = lines[last_row].encode()[end:].decode()
        for row in range(first_row, last_row + 1):
            lines[row] = ""
        if hook is not None:
            lines[first_row] = before + _serialize(hook) + after
        elif command.parent != self._root or (before + after).strip():
            lines[first_row] = f"{before}:{after}"  # inside an `if` or a list, some command has to stay

    def _row_for_new(self, row_count: int) -> int:
        statements = [node for node in self._root.named_children if node.type != "comment"]
        index = _statement_to_precede(statements)
        if index is None:
            return row_count
        while index > 0 and statements[index - 1].end_point.row == statements[index].start_point.row:
            index -= 1
        return statements[index].start_point.row


def _statement_to_precede(statements: list[Node]) -> int | None:
    """A new line goes after whatever clears hooks, and before whatever may end the script. None: at the end."""
    found = None
    for index, statement in enumerate(statements):
        if statement.type == "function_definition":
            continue
        commands = [_words(command) for command in _commands(statement)]
        # The last status decides whether the script loads, and ours must not hide it.
        decides_status = statement is statements[-1] and statement.type in ("list", "test_command")
        may_leave = any(words[:1] in _LEAVE for words in commands)
        if any(words[:2] in _REMOVE for words in commands):
            found = None
        elif found is None and (may_leave or decides_status):
            found = index
        if may_leave and statement.type == "command":  # nothing after it runs
            break
    return found


def _commands(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "command":
            yield node
        else:
            pending += reversed(node.named_children)


def _words(command: Node) -> list[str]:
    """Empty for a command that cannot concern us."""
    from ...shell.expansion import Expander
    from ...shell.grammar import text_of

    if not text_of(command).startswith(("hook", "exit", "return")):
        return []
    # HOME stays a variable, for the reader of the hook's own command to fill in.
    expander = Expander(variables={"HOME": "$HOME"}, run=lambda _: [], origins={})
    words = [expander.whole(child) for child in command.named_children]
    return [word.text if word.known else word.raw.strip('"') for word in words]


def _line_of(node: Node) -> int:
    return node.start_point.row + 1


def _serialize(hook: Hook) -> str:
    words = [*_ADD, hook.event]
    for flag in _FLAGS:
        field = flag.removeprefix("--")
        if field in hook.handler:
            words += [flag, str(hook.handler[field])]
    return shlex.join(words)
