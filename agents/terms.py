"""The closed sets in which agents are described.

Modules that the guard loads import this one for type checking only, since it needs `typing`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ..common.values import Object

Scope = Literal["user", "project", "local"]  # where a pack can be installed
SourceScope = Literal[Scope, "managed", "plugin", "state"]  # where an agent can find hooks
Syntax = Literal["json", "toml", "script"]
Shape = Literal["grouped", "flat", "either"]  # whether handlers stand in groups, or directly under their event
Quirk = Literal["comment", "trailing comma", "BOM", "UTF-16", "empty"]  # what keeps a file from being plain JSON

FlawCode = Literal["bad-entry", "missing-group", "ignored-file", "not-plain-json", "duplicate-key", "switched-off"]
Effect = Literal["entry", "file", "start"]  # is skipped; is ignored as a whole; keeps the agent from starting
Level = Literal["error", "warning", "note"]
Unapproved = Literal["untrusted", "modified", "disabled"]  # why the user has yet to let a hook run

# The first three are about a tool call. To block is to refuse a prompt, a tool's result or the end of a turn.
Decision = Literal["allow", "ask", "deny", "block"]
FileAccess = Literal["read", "write", "delete"]

Read = Callable[[Path], Object]  # a JSON or TOML file's content; empty if it is missing or broken
