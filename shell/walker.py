"""Walks a syntax tree in the order in which a shell would run it."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from .expansion import Expander
from .grammar import INLINE, parse_leniently, text_of
from .model import UNKNOWN, Command, TooComplex, Word
from .reader import Shell

MAX_LOOP_VALUES = 32
MAX_LENGTH = 2 << 20
MAX_OPERATORS = 1500

_EXPANSIONS = ("command_substitution", "process_substitution", "string", "expansion", "concatenation")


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
        self.shell.script.complete &= not root.has_error
        self.walk(root)

    def walk(self, node: Node, redirects: Sequence[Node] = ()) -> None:
        """`redirects` belong to the node's last command: the grammar hangs them on the whole list or pipe."""
        match node.type:
            case "command":
                return self._command(node.children, redirects)
            case "redirected_statement":
                body = node.child_by_field_name("body")
                redirects = [*(child for child in node.named_children if child != body), *redirects]
                return self.walk(body, redirects) if body else self._command((), redirects)
            case "list":
                return self._list(node, redirects)
            case "pipeline":
                return self._pipeline(node.named_children, redirects, self.piped_from)
            case "negated_command":
                return self.walk(node.named_children[0], redirects)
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
        if redirects:
            self._command((), redirects)
        return None

    def _sequence(self, nodes: Sequence[Node]) -> None:
        nodes = [node for node in nodes if node.type != "comment"]
        status_ignored = self.shell.status_ignored
        for node in nodes:
            self.shell.status_ignored = status_ignored or node is not nodes[-1]
            self.walk(node)

    def _list(self, node: Node, redirects: Sequence[Node]) -> None:
        steps: list[tuple[str, Node]] = []
        while node.type == "list":  # a long chain leans left, too deeply for recursion
            left, operator, *_, right = node.children
            steps.append((operator.type, right))
            node = left
        steps = [("", node), *reversed(steps)]
        last_alternative = max(i for i, (operator, _) in enumerate(steps) if operator != "&&")
        shell = self.shell
        conditional, status_ignored, has_fallback = shell.conditional, shell.status_ignored, shell.has_fallback
        start = len(self.commands)
        for index, (operator, step) in enumerate(steps):
            shell.status_ignored, shell.has_fallback = (
                status_ignored or index < last_alternative,
                has_fallback or index < last_alternative,
            )
            shell.conditional |= operator == "||" or any(map(_is_test, self.commands[start:]))
            start = len(self.commands)
            self.walk(step, redirects if index == len(steps) - 1 else ())
        # After `test -x f || exit 0`, all that follows depends on the test.
        leaves = shell.conditional and any(command.name in ("exit", "return") for command in self.commands[start:])
        shell.conditional, shell.status_ignored, shell.has_fallback = (
            conditional or leaves,
            status_ignored,
            has_fallback,
        )

    def _pipeline(self, stages: Sequence[Node], redirects: Sequence[Node], piped_from: Sequence[Command]) -> None:
        for stage in stages:
            start, last = len(self.commands), stage is stages[-1]
            shell = self.shell.subshell()
            shell.status_ignored |= not last
            Walker(shell, piped_from).walk(stage, redirects if last else ())
            piped_from = [*piped_from[-32:], *self.commands[start:]]

    def _branches(self, nodes: Sequence[Node]) -> None:
        """Any of them may run or not, so what they assign is unknown afterwards."""
        shell, start = self.shell.subshell(), len(self.commands)
        shell.conditional = True
        for node in nodes:
            Walker(shell, self.piped_from).walk(node)
        for name, value in shell.variables.items():
            if self.shell.variables.get(name) != value:
                self.shell.assign(name, UNKNOWN)
        self.shell.conditional |= any(command.name == "exit" for command in self.commands[start:])

    def _loop(self, node: Node) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = [word.text for word in self._words(node.children_by_field_name("value"))]
        if not values or len(values) > MAX_LOOP_VALUES or len(self.commands) >= 500:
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
        piped = (command.name for command in self.commands[start:] if command.piped_from)
        self.shell.script.recursive |= text_of(name) in piped

    def _assign(self, node: Node) -> None:
        name, value = node.named_children[0], node.child_by_field_name("value")
        word = self._expander().whole(value) if value else Word("")
        self.shell.script.origins[text_of(name)] = word.sources
        self.shell.assign(text_of(name), UNKNOWN if node.children[1].type == "+=" else word.text)

    def _test(self, node: Node) -> None:
        def leaves(node: Node) -> list[Node]:
            nested = node.type.endswith("_expression") or node.type == "test_command"
            return [leaf for child in node.children for leaf in leaves(child)] if nested else [node]

        words = [Word("test"), *self._words(leaves(node)[1:-1])]
        self.shell.run(Command(words, self.shell.variables["PWD"], self.shell.parent))

    def _command(self, children: Sequence[Node], redirects: Sequence[Node]) -> None:
        command = Command([], self.shell.variables["PWD"], self.shell.parent)
        command.piped_from = self.piped_from
        arguments: list[Node] = []
        followers: list[Node] = []
        for child in (*children, *redirects):
            if child.type == "variable_assignment":
                command.uses_initial_path &= not text_of(child).startswith("PATH=")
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
            Walker(self.shell, [*self.piped_from, command] if node.type == "pipeline" else ()).walk(node)

    def _redirect(self, node: Node, command: Command, arguments: list[Node], followers: list[Node]) -> None:
        """The grammar files what follows a redirect under it: more arguments, or the rest of the line."""
        if node.type == "herestring_redirect":
            command.stdin = self._expander().whole(node.named_children[-1])
        elif node.type == "file_redirect":
            target, *extra = node.children_by_field_name("destination") or [None]
            arguments += filter(None, extra)
            operator = next((child.type for child in node.children if not child.is_named), "")
            if target and extra and extra[0] and text_of(target) == "!":  # zsh's `>! file`
                target = extra[0]
            if target:
                self._open(operator, target, command)
        else:
            literal = False
            arguments += (extra := node.children_by_field_name("argument"))
            for child in node.named_children:
                if child.type == "heredoc_start":
                    literal = not set("'\"\\").isdisjoint(text_of(child))
                elif child.type == "heredoc_body":
                    command.stdin = Word(text_of(child)) if literal else self._expander().whole(child)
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
            if not (operator.endswith("&") and (word.text.isdigit() or word.text == "-")):
                command.redirects.append((operator, word))
            if word.raw.startswith("!") and ">" in operator:  # zsh's `>!file`
                command.redirects.append((operator, word.with_text(word.text[1:])))

    def _words(self, nodes: Sequence[Node]) -> list[Word]:
        groups: list[list[Node]] = []
        for node in nodes:
            # The grammar splits a word at a backslash and newline, which the shell removes.
            gap = node.start_byte - groups[-1][-1].end_byte if groups else -1
            if gap == 0 or (gap == 2 and node.start_point.column == 0):
                groups[-1].append(node)
            else:
                groups.append([node])
        return [word for group in groups for word in self._expander().fields(group)]

    def _expander(self) -> Expander:
        return Expander(self.shell.variables, self._substitution, self.shell.script.origins)

    def _substitution(self, code: Node | str) -> list[Command]:
        start, shell = len(self.commands), self.shell.subshell()
        shell.status_ignored = True
        if isinstance(code, str):
            shell.read(code)
        else:
            Walker(shell, self.piped_from)._sequence(code.named_children)
        return self.commands[start:]


def _is_test(command: Command) -> bool:
    return command.name in ("test", "[", "command", "which", "type", "hash", "grep")
