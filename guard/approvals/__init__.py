"""Lets a person answer an agent's permission request in `hookwright live --approve`."""
