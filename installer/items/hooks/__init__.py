"""A pack's entries in the agents' settings."""
