"""Runs the command line in a forked process, and breaks one of its steps that write."""

import errno
import os
import signal
import sys
import traceback

from hookwright.cli.main import main

NOT_REACHED = 99
WRITING = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.truncate", "os.link")


def run_and_break(arguments, step, how, log):
    """Returns what it printed, or None if it has fewer steps than that."""
    if pid := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return None if code == NOT_REACHED else log.read_text()

    def audit(event, details):
        nonlocal step
        opens = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if opens or event in WRITING:
            step -= 1
            if step == 0:
                _fail(how)

    try:
        sys.stdout = sys.stderr = log.open("w", buffering=1)
        sys.dont_write_bytecode = True
        sys.addaudithook(audit)
        main([*map(str, arguments)])
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(NOT_REACHED if step > 0 else 0)


def _fail(how):
    if how == "SIGKILL":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "Ctrl-C":
        raise KeyboardInterrupt
    raise OSError(number := getattr(errno, how), os.strerror(number))
