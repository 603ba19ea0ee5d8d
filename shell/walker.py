"""Walks a syntax tree in the order in which a shell would run it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from tree_sitter import Node

from .expansion import Expander
from .grammar import INLINE, parse_leniently, text_of
from .model import UNKNOWN, Command, Script, TooComplex, Word

MAX_LOOP_VALUES = 32
MAX_COMMANDS_BEFORE_LOOP = 500  # after so many, a loop is read once, and not for each value
MAX_LENGTH = 2 << 20
MAX_OPERATORS = 1500

_EXPANSIONS = ("command_substitution", "process_substitution", "string", "expansion", "concatenation")


class Shell(Protocol):
    """The shell that a walker drives. It keeps the state, and follows each simple command that the walker finds."""

    script: Script
    variables: dict[str, str]
    parent: Command | None
    functions: set[str]
    conditional: bool
    status_ignored: bool
    has_fallback: bool

    def read(self, text: str) -> None: ...
    def run(self, command: Command) -> None: ...
    def assign(self, name: str, value: str) -> None: ...
    def subshell(self) -> Shell: ...


class Walker:
    def __init__(self, shell: Shell, piped_from: Sequence[Command] = ()) -> None:
        self.shell = shell
        self.commands = shell.script.commands
        self.piped_from = piped_from

    def read(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise TooComplex
        # The parser's time and memory are quadratic in these. A here-document may hold tables full of bars.
        if text.partition("<<")[0].count("|") > MAX_OPERATORS or text.count("<<") > MAX_OPERATORS:
            raise TooComplex
        root = parse_leniently(text, self.shell.script.zsh)
        if root.has_error:
            self.shell.script.complete = False
        self.walk(root)

    def walk(self, node: Node, redirects: Sequence[Node] = ()) -> None:
        """`redirects` belong to the node's last command: the grammar hangs them on the whole list or pipe."""
        match node.type:
            case "command":
                self._command(node.children, redirects)
            case "redirected_statement":
                body = node.child_by_field_name("body")
                own = [child for child in node.named_children if child != body]
                if body:
                    self.walk(body, [*own, *redirects])
                else:
                    self._command((), [*own, *redirects])
            case "list":
                self._list(node, redirects)
            case "pipeline":
                self._pipeline(node.named_children, redirects)
            case "negated_command":
                self.walk(node.named_children[0], redirects)
            case _:
                self._statement(node)
                if redirects:
                    self._command((), redirects)

    def _statement(self, node: Node) -> None:
        """Any node that has no last command to take its redirects."""
        match node.type:
            case "file_redirect":
                self._command((), [node])
            case "variable_assignment":
                self._assign(node)
            case "test_command":
                self._test(node)
            case "for_statement":
                self._loop(node)
            case "function_definition":
                self._function(node)
            case "subshell":
                Walker(self.shell.subshell(), self.piped_from)._sequence(node.named_children)
            case "if_statement" | "while_statement" | "case_statement" | "c_style_for_statement":
                self._branches(node.named_children)
            case kind if kind in _EXPANSIONS:
                self._expander().whole(node)
            case _:
                self._sequence(node.named_children)

    def _sequence(self, nodes: Sequence[Node]) -> None:
        nodes = [node for node in nodes if node.type != "comment"]
        status_ignored = self.shell.status_ignored
        for node in nodes:
            self.shell.status_ignored = status_ignored or node is not nodes[-1]
            self.walk(node)

    def _list(self, node: Node, redirects: Sequence[Node]) -> None:
        steps = _steps_of(node)
        last_alternative = max(index for index, (operator, _) in enumerate(steps) if operator != "&&")
        shell = self.shell
        was_conditional = shell.conditional
        status_was_ignored = shell.status_ignored
        had_fallback = shell.has_fallback
        latest: list[Command] = []
        for index, (operator, step) in enumerate(steps):
            alternative_follows = index < last_alternative
            shell.status_ignored = status_was_ignored or alternative_follows
            shell.has_fallback = had_fallback or alternative_follows
            if operator == "||" or any(map(_is_test, latest)):
                shell.conditional = True
            start = len(self.commands)
            is_last = index == len(steps) - 1
            self.walk(step, redirects if is_last else ())
            latest = self.commands[start:]
        # After `test -x f || exit 0`, all that follows depends on the test.
        may_leave = shell.conditional and any(command.name in ("exit", "return") for command in latest)
        shell.conditional = was_conditional or may_leave
        shell.status_ignored = status_was_ignored
        shell.has_fallback = had_fallback

    def _pipeline(self, stages: Sequence[Node], redirects: Sequence[Node]) -> None:
        piped_from = self.piped_from
        for stage in stages:
            start = len(self.commands)
            shell = self.shell.subshell()
            is_last = stage is stages[-1]
            if not is_last:
                shell.status_ignored = True
            Walker(shell, piped_from).walk(stage, redirects if is_last else ())
            piped_from = [*piped_from[-32:], *self.commands[start:]]

    def _branches(self, nodes: Sequence[Node]) -> None:
        """Any of them may run or not, so what they assign is unknown afterwards."""
        start = len(self.commands)
        shell = self.shell.subshell()
        shell.conditional = True
        for node in nodes:
            Walker(shell, self.piped_from).walk(node)
        for name, value in shell.variables.items():
            if self.shell.variables.get(name) != value:
                self.shell.assign(name, UNKNOWN)
        if any(command.name == "exit" for command in self.commands[start:]):
            self.shell.conditional = True

    def _loop(self, node: Node) -> None:
        variable = node.child_by_field_name("variable")
        body = node.child_by_field_name("body")
        values = [word.text for word in self._words(node.children_by_field_name("value"))]
        if not values or len(values) > MAX_LOOP_VALUES or len(self.commands) >= MAX_COMMANDS_BEFORE_LOOP:
            values = [UNKNOWN]
        if variable and body:
            for value in values:
                self.shell.assign(text_of(variable), value)
                self._branches([body])

    def _function(self, node: Node) -> None:
        name, *_, body = node.named_children
        start = len(self.commands)
        self.shell.functions.add(text_of(name))
        self._branches([body])
        if any(command.piped_from and command.name == text_of(name) for command in self.commands[start:]):
            self.shell.script.recursive = True

    def _assign(self, node: Node) -> None:
        name = text_of(node.named_children[0])
        value = node.child_by_field_name("value")
        word = self._expander().whole(value) if value else Word("")
        appends = node.children[1].type == "+="
        self.shell.script.origins[name] = word.sources
        self.shell.assign(name, UNKNOWN if appends else word.text)

    def _test(self, node: Node) -> None:
        between_brackets = _leaves_of_test(node)[1:-1]
        words = [Word("test"), *self._words(between_brackets)]
        self.shell.run(Command(words, self.shell.variables["PWD"], self.shell.parent))

    def _command(self, children: Sequence[Node], redirects: Sequence[Node]) -> None:
        command = Command([], self.shell.variables["PWD"], self.shell.parent)
        command.piped_from = self.piped_from
        arguments: list[Node] = []
        followers: list[Node] = []  # filed under the command, but run after it
        for child in (*children, *redirects):
            if child.type == "variable_assignment":
                if text_of(child).startswith("PATH="):
                    command.uses_initial_path = False
                Walker(self.shell.subshell()).walk(child)
            elif child.type.endswith("_redirect"):
                self._redirect(child, command, arguments, followers)
            elif child.type == "subshell":
                followers.append(child)
            elif child.type != "comment":
                arguments.append(child)
        command.words = self._words(arguments)
        self.shell.run(command)
        for node in followers:
            piped_from = [*self.piped_from, command] if node.type == "pipeline" else ()
            Walker(self.shell, piped_from).walk(node)

    def _redirect(self, node: Node, command: Command, arguments: list[Node], followers: list[Node]) -> None:
        """The grammar files what follows a redirect under it: more arguments, or the rest of the line."""
        if node.type == "herestring_redirect":
            command.stdin = self._expander().whole(node.named_children[-1])
        elif node.type == "file_redirect":
            self._file_redirect(node, command, arguments)
        else:
            self._here_document(node, command, arguments, followers)

    def _file_redirect(self, node: Node, command: Command, arguments: list[Node]) -> None:
        destinations = node.children_by_field_name("destination")
        if not destinations:
            return
        target, *extra = destinations
        arguments += extra
        if extra and text_of(target) == "!":  # zsh's `>! file`
            target = extra[0]
        operator = next((child.type for child in node.children if not child.is_named), "")
        self._open(operator, target, command)

    def _here_document(self, node: Node, command: Command, arguments: list[Node], followers: list[Node]) -> None:
        extra = node.children_by_field_name("argument")
        arguments += extra
        is_literal = False
        for child in node.named_children:
            if child.type == "heredoc_start":
                is_literal = any(quote in text_of(child) for quote in "'\"\\")
            elif child.type == "heredoc_body":
                command.stdin = Word(text_of(child)) if is_literal else self._expander().whole(child)
            elif child.type.endswith("_redirect"):
                self._redirect(child, command, arguments, followers)
            elif child not in extra:
                followers.append(child)

    def _open(self, operator: str, target: Node, command: Command) -> None:
        if text_of(target).startswith(INLINE):
            word = self._expander().whole(target)
            command.stdin = word.with_text(word.text[1:])
            return
        for word in self._words([target]):
            is_descriptor = operator.endswith("&") and (word.text.isdigit() or word.text == "-")
            if not is_descriptor:
                command.redirects.append((operator, word))
            if word.raw.startswith("!") and ">" in operator:  # zsh's `>!file`
                command.redirects.append((operator, word.with_text(word.text[1:])))

    def _words(self, nodes: Sequence[Node]) -> list[Word]:
        groups: list[list[Node]] = []
        for node in nodes:
            if groups and _continues_word(groups[-1][-1], node):
                groups[-1].append(node)
            else:
                groups.append([node])
        return [word for group in groups for word in self._expander().fields(group)]

    def _expander(self) -> Expander:
        return Expander(self.shell.variables, self._substitution, self.shell.script.origins)

    def _substitution(self, code: Node | str) -> list[Command]:
        start = len(self.commands)
        shell = self.shell.subshell()
        shell.status_ignored = True
        if isinstance(code, str):
            shell.read(code)
        else:
            Walker(shell, self.piped_from)._sequence(code.named_children)
        return self.commands[start:]


def _steps_of(node: Node) -> list[tuple[str, Node]]:
    """The parts of `a && b || c`, each with the operator before it."""
    steps: list[tuple[str, Node]] = []
    while node.type == "list":  # a long chain leans left, too deeply for recursion
        left, operator, *_, right = node.children
        steps.append((operator.type, right))
        node = left
    return [("", node), *reversed(steps)]


def _leaves_of_test(node: Node) -> list[Node]:
    if node.type == "test_command" or node.type.endswith("_expression"):
        return [leaf for child in node.children for leaf in _leaves_of_test(child)]
    return [node]


def _continues_word(before: Node, node: Node) -> bool:
    """The grammar also splits a word at a backslash and newline, which the shell removes."""
    gap = node.start_byte - before.end_byte
    return gap == 0 or (gap == 2 and node.start_point.column == 0)


def _is_test(command: Command) -> bool:
    return command.name in ("test", "[", "command", "which", "type", "hash", "grep")
