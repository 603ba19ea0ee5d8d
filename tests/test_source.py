"""The rules of docs/architecture.md that neither import-linter nor ruff can hold."""

import ast
import re
import tomllib
from collections import Counter
from graphlib import TopologicalSorter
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


def test_only_the_command_line_prompts_or_exits():
    def does_so(tree):
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        return not used.isdisjoint({"input", "SystemExit"})

    assert folders_with(does_so) <= {"cli"}


def test_no_module_imports_itself_by_way_of_others():
    """import-linter compares siblings, and misses a circle through a package's own __init__."""
    packages = {path.parent.parts for path in MODULES if path.stem == "__init__"}
    names = {path.with_suffix("").parts for path in MODULES} | packages
    imports = {}
    for path, tree in MODULES.items():
        imported = imports.setdefault(
            path.parent.parts if path.stem == "__init__" else path.with_suffix("").parts, set()
        )
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = (*path.parts[: -node.level], *filter(None, (node.module or "").split(".")))
                imported |= {(*base, alias.name) if (*base, alias.name) in names else base for alias in node.names}
    order = list(TopologicalSorter(imports).static_order())  # which raises on a circle, and names it
    assert order.index(("common", "errors")) < order.index(("cli", "main"))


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
