"""Where the agents' own tools keep their arguments.

One list serves them all: they borrow these names from each other, and change them between versions.
"""

# The files of a tool that reads or writes. Copilot's `paths` is a list or one string; Gemini searches in `dir_path`.
PATHS = (
    *("file_path", "path", "paths", "notebook_path", "absolute_path", "target_file"),
    *("dir_path", "target_directory", "source", "destination"),
)
GLOBS = ("glob", "include", "include_pattern", "glob_pattern")  # which files a search looks into
FOLDERS = ("working_dir", "working_directory", "dir_path", "directory", "cwd", "workdir")  # where a command starts
COMMAND = "command"  # of a shell tool
COMMANDS = (COMMAND, "cmd")
TYPED = ("chars", "input", "text", "stdin", "data")  # what is typed into a running shell
PATCHES = ("command", "input", "patch")
# A model's own words about a call. They differ each time, and change nothing about what the call does.
CHATTER = ("description", "summary", "riskLevel", "riskLevelReason", "instruction", "timeout")
