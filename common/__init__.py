"""What every other folder needs.

The guard imports several of these modules on every tool call. Those import nothing but `os` and `sys`
at the top: `re`, `json`, `pathlib` and `typing` would together double its running time.
"""
