"""One thing that a tool call would do to a file or a host."""


class Intent:
    def __init__(self, access: str, path: str, recursive: bool = False, glob: bool = False, spelling: str = "") -> None:
        self.access = access  # read, write, delete, copy-from, copy-to, move, chmod; or fetch, of a host
        self.path = path  # absolute, unless it starts with UNKNOWN
        self.recursive = recursive
        self.glob = glob
        self.spelling = spelling  # the path as the call gave it
