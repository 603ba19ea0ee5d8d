"""The rules of docs/architecture.md."""

import ast
import re

import pytest
from hookwright import agents
from support import ROOT

ORDER = ["cli", "doctor", "installer", "guard", "journal", "agents", "shell", "common", "templates"]


def nodes(folder):
    for path in (ROOT / folder).rglob("*.py"):
        yield from ((path, node) for node in ast.walk(ast.parse(path.read_text())))


@pytest.mark.parametrize("folder", ORDER)
def test_imports_run_down_the_list(folder):
    for path, node in nodes(folder):
        if isinstance(node, ast.ImportFrom) and node.level == len(path.relative_to(ROOT).parts):
            targets = [node.module.partition(".")[0]] if node.module else [alias.name for alias in node.names]
            assert all(ORDER.index(target) > ORDER.index(folder) for target in targets), f"{path}:{node.lineno}"


@pytest.mark.parametrize("folder", ORDER[1:])
def test_only_the_command_line_prints_or_prompts(folder):
    used = {node.id for _, node in nodes(folder) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    assert used.isdisjoint({"print", "input", "exit", "questionary", "rich"})


@pytest.mark.parametrize("folder", [folder for folder in ORDER if folder != "agents"])
def test_only_agents_knows_their_names(folder):
    assert [path for path, node in nodes(folder) if isinstance(node, ast.Constant) and node.value in agents.NAMES] == []


@pytest.mark.parametrize("folder", ORDER)
def test_a_possessive_group_ends_in_a_branch_that_never_matches(folder):
    """Without `|(?!)`, Python before 3.11.5 keeps what the group's last, failed round has consumed."""
    bare = r"(?<!\\)(?<!\(\?!\))\)([*+?]|\{\d*,\d+\})\+"
    texts = [node.value for _, node in nodes(folder) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    assert [text for text in texts if re.search(bare, text)] == []
