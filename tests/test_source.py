"""The rules of docs/architecture.md that neither import-linter nor ruff can hold."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

from hookwright import agents
from support import ROOT

FOLDERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"].values()
MODULES = {
    path.relative_to(ROOT): ast.parse(path.read_text()) for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")
}


def texts_in(tree):
    return [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def folders_with(condition):
    return {path.parts[0] for path, tree in MODULES.items() if condition(tree)}


def test_only_agents_knows_their_names():
    assert folders_with(lambda tree: set(agents.NAMES) & set(texts_in(tree))) == {"agents"}


def test_nothing_prompts_without_the_command_lines_library():
    def calls_input(tree):
        return any(isinstance(node, ast.Call) and ast.unparse(node.func) == "input" for node in ast.walk(tree))

    assert folders_with(calls_input) == set()


def test_one_module_knows_the_paths_in_the_state_folder():
    def builds_one(tree):
        joined = (ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.BinOp | ast.JoinedStr))
        return any(re.search(r"\bstate(\}/| / )", text) for text in joined)

    assert [path for path, tree in MODULES.items() if builds_one(tree)] == [Path("common/state.py")]


def test_no_folder_but_that_of_the_commands_holds_more_than_twelve_modules():
    sizes = Counter(path.parent for path in MODULES)
    assert [folder for folder, size in sizes.items() if size > 12] == [Path("cli/commands")]


def test_a_possessive_group_ends_in_a_branch_that_never_matches():
    """Without `|(?!)`, Python before 3.11.5 keeps what the group's last, failed round has consumed."""
    possessive = r"(?<!\\)\)([*+?]|\{\d*,\d+\})\+"
    texts = [text for tree in MODULES.values() for text in texts_in(tree) if re.search(possessive, text)]
    assert texts and [text for text in texts if re.search(r"(?<!\(\?!\))" + possessive, text)] == []
