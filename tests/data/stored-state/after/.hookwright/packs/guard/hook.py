"""Starts hookwright's guard: hook.py PYTHON_PATH MODE AGENT EVENT"""

import sys

# Python runs with -S, which saves a fifth of the guard's time, so it has to be told where packages are.
sys.path += sys.argv[1].split(":")
try:
    __import__("hookwright.guard")
except ImportError:  # an editable install, or an environment that was rebuilt for another Python
    __import__("site").main()
__import__("hookwright.guard.hook", fromlist=["main"]).main(*sys.argv[2:5])
