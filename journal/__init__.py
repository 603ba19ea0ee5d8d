"""What the guard recorded: the format, the writer, and the views over it."""
