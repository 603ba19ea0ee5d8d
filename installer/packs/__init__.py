"""Reads a pack, and works out the entries and the stub that it becomes."""
