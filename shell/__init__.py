"""Reads a shell command without running it: which programs it starts, with which words, and where."""

from .model import UNKNOWN, Command, Script, Word, resolve
from .programs import BUILTINS
from .reader import read

__all__ = ["BUILTINS", "UNKNOWN", "Command", "Script", "Word", "read", "resolve"]
