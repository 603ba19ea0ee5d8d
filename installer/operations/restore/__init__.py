"""Undoes a run, given each file as it was before the run, as the run left it, and as it is now."""
