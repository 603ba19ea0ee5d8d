"""The only code that writes a plan."""
