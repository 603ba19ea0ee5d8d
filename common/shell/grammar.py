"""The one place that loads tree-sitter-bash."""

import re
from importlib.machinery import ExtensionFileLoader, PathFinder
from typing import cast

from tree_sitter import Language, Node, Parser


def _language() -> Language:
    # The package's __init__ imports importlib.resources, for highlighting queries that we never use.
    # That alone is a third of the guard's time, so the compiled grammar is loaded without it.
    package = PathFinder.find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    if spec is None or not isinstance(spec.loader, ExtensionFileLoader):
        raise ImportError("tree-sitter-bash is not installed")
    module = spec.loader.create_module(spec)
    spec.loader.exec_module(module)
    return Language(cast(object, module.language()))


_LANGUAGE = _language()


def parse(text: str) -> Node:
    if "\\" in text:
        # The grammar joins a line that opens with a backslash (`\rm`) to the command before it.
        text = re.sub(r"\n\\(?=\w)", "\n", text)
    return Parser(_LANGUAGE).parse(text.encode(errors="replace")).root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
