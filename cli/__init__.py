"""The command line: parses, shows and asks. Each command is a module with `configure` and `run`."""
