"""What the agents' own tools do, and where they keep their arguments.

A tool goes by its kind, which `Protocol.tool_kind` gives. One list of keys serves all agents: they borrow these names
from each other, and change them between versions.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .terms import FileAccess

# Kinds of tool.

SHELL = "Bash"
MONITOR = "Monitor"  # a shell tool, when it is given a command
SHELL_INPUT = "ShellInput"  # types into a running shell
SEARCH = "Grep"
FETCH = "WebFetch"
FILE_TOOLS: dict[str, FileAccess] = {
    "Read": "read",
    "NotebookRead": "read",
    SEARCH: "read",
    "Write": "write",
    "Edit": "write",
    "MultiEdit": "write",
    "NotebookEdit": "write",
    "Delete": "delete",
}
PATCH_TOOLS = ("apply_patch", "ApplyPatch")
PATCH_STAND_INS = ("Edit", "Write")  # an agent may report a patch as the tool that it replaces
# Their input may have a `path` or a `command`, but they neither open the one nor run the other.
INERT_TOOLS = ("Glob", "LS", "Skill", "SlashCommand", "Agent", "Task")

# Keys of their input.

COMMAND = "command"
COMMANDS = (COMMAND, "cmd")
ARGUMENTS = "args"  # of the command, as a list
FOLDERS = ("working_dir", "working_directory", "dir_path", "directory", "cwd", "workdir")  # where a command starts
TYPED = ("chars", "input", "text", "stdin", "data")  # what is typed into a running shell

DESTINATION = "destination"
# The files of a tool that reads or writes. Copilot's `paths` is a list or one string; Gemini searches in `dir_path`.
PATHS = (
    "file_path",
    "path",
    "paths",
    "notebook_path",
    "absolute_path",
    "target_file",
    "dir_path",
    "target_directory",
    "source",
    DESTINATION,
)
GLOBS = ("glob", "include", "include_pattern", "glob_pattern")  # which files a search looks into
PATCHES = (COMMAND, "input", "patch")
CONTENT = frozenset(  # what goes into a file, or comes out of it
    "content contents file_text old_string new_string old_str new_str new_source edits replacement "
    "old_text new_text oldText newText code_edit patch diff".split()
)

URL = "url"
FETCH_PROMPT = "prompt"  # Gemini has its addresses in here

SUMMARY = (COMMAND, "file_path", "path", URL, "pattern", "query", "description")  # the first says what a call is about

# A model's own words about a call. They differ each time, and change nothing about what the call does.
CHATTER = ("description", "summary", "riskLevel", "riskLevelReason", "instruction", "timeout")
