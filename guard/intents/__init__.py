"""What a tool call would do to files and hosts."""
