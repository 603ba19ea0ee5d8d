"""One module for each kind of item that a pack installs."""

from typing import Any

from . import files, hooks, primers
from .kind import Kind

# An install stages them in this order, and an uninstall unstages them in the reverse.
KINDS: tuple[Kind[Any], ...] = (files, hooks, primers)
