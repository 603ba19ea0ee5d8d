"""The one place that loads tree-sitter-bash."""

import re
from importlib.machinery import ExtensionFileLoader, PathFinder
from itertools import takewhile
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

INLINE = "\ufffb"  # opens the "file name" that stands for a here-document: see `_simplified`

# The grammar skips whatever Unicode calls a space, and an escaped blank before a word. To a shell they are all part
# of a word, so the grammar gets noncharacters in their place, which `decoded` changes back.
_FALSE_BLANKS = (
    "\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u180e\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u200b\u2028\u2029\u202f\u205f\u2060\u3000\ufeff"
)
_STAND_INS = {blank: chr(0xFDD0 + index) for index, blank in enumerate(_FALSE_BLANKS + " \t")}
_DISGUISE = {ord(blank): _STAND_INS[blank] for blank in _FALSE_BLANKS}
_UNDISGUISE = {ord(stand_in): blank for blank, stand_in in _STAND_INS.items()}

# Valid shell that the grammar rejects, and what says the same to it.
_SIMPLER = (
    (r"<<<[ \t]*", f"< {INLINE}"),
    (r"(?<![^\s;&|(])\[ ", "test "),
    (r"(?<=[\d ])<>", ">"),
    (r"(?<![$\w])[!@+?*]\([^()\s]*\)", "*"),
    (r"\b(fi|done|esac) +(?=(?:fi|done|esac)\b)", r"\1; "),
)
_ZSH = (
    (r"(\*[^\s()*$]*)\([\w./@=^,+:\[\]-]+\)(?![^\s;&|)])", r"\1"),  # qualifiers only narrow a glob
    (r"\$\{\([^()]*\)", "${_:+"),  # flags leave the value unknown
    (r"(?<![&>])&[!|](?=\s|$)", "&"),
)


def parse(text: str) -> Node:
    return Parser(_LANGUAGE).parse(text.encode(errors="replace")).root_node


def parse_leniently(text: str, zsh: bool) -> Node:
    """Works around the grammar's gaps, at the price of positions that no longer fit the text."""
    text = text.translate(_DISGUISE)
    if "\\" in text:
        text = re.sub(r"\\([\\ \t])", lambda match: "\\" + _STAND_INS.get(match[1], match[1]), text)
        text = re.sub(r"\n\\(?=\w)", "\n", text)  # it joins a line that opens with `\rm` to the command before
    root = parse(text.replace("time { ", "{ "))
    if not root.has_error:
        return root
    simpler = parse(_simplified(text, zsh))
    return root if simpler.has_error else simpler


def _simplified(text: str, zsh: bool) -> str:
    """The grammar allows little on the line of a here-document, so each becomes a redirect from a quoted word."""
    lines = iter(text.split("\n"))

    def inline(match: re.Match[str]) -> str:
        quote, delimiter = match.groups()
        body = "".join(f"{line}\n" for line in takewhile(lambda line: line.lstrip("\t") != delimiter, lines))
        if quote:  # nothing in the body is expanded
            escaped = body.replace("'", "'\\''")
            return f"< {INLINE}'{escaped}'"
        escaped = body.replace('"', '\\"')
        return f'< {INLINE}"{escaped}"'

    rewritings = (*_SIMPLER, *_ZSH) if zsh else _SIMPLER
    result: list[str] = []
    for line in lines:
        for pattern, replacement in rewritings:
            line = re.sub(pattern, replacement, line)
        result.append(re.sub(r"""<<-?[ \t]*(['"\\]?)([A-Za-z_][\w.-]*)['"]?""", inline, line))
    return "\n".join(result)


def text_of(node: Node) -> str:
    return decoded(node.text or b"")


def decoded(source: bytes) -> str:
    """A part of the parsed text, as it was written."""
    text = source.decode(errors="replace")
    return text if text.isascii() else text.translate(_UNDISGUISE)
