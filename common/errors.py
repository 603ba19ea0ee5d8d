"""The errors that hookwright raises on purpose."""


class HookwrightError(Exception):
    """Something that the user can act on. `hint` is the next step."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class InvalidFile(HookwrightError):
    """A settings file, pack, policy or primer file that cannot be used as it stands."""

    def __init__(self, path: object, problem: str, line: int = 0, column: int = 0, hint: str = "") -> None:
        position = "".join(f":{number}" for number in (line, column) if number)
        super().__init__(f"{path}{position}: {problem}", hint)
        self.path = str(path)
        self.problem = problem
        self.line = line


class Refusal(HookwrightError):
    """The request is understood, and carrying it out would be wrong."""


class WriteFailed(HookwrightError):
    """A plan could not be written. Unless `changed` is true, every file is as it was."""

    def __init__(self, message: str, hint: str = "", changed: bool = False) -> None:
        super().__init__(message, hint)
        self.changed = changed
