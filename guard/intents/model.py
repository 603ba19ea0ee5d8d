"""One thing that a tool call would do to a file or a host."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Access = Literal["read", "write", "delete", "copy-from", "copy-to", "move", "chmod", "fetch"]


class Intent:
    def __init__(
        self, access: Access, path: str, recursive: bool = False, glob: bool = False, spelling: str = ""
    ) -> None:
        self.access: Access = access
        self.path = path  # absolute, unless it starts with UNKNOWN; for a fetch, the host
        self.recursive = recursive
        self.glob = glob
        self.spelling = spelling  # the path as the call gave it
