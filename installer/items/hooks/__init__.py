"""A pack's entries in the agents' settings."""

from .comparing import compare
from .staging import stage, unstage

__all__ = ["compare", "stage", "unstage"]
