"""A script that runs a program which ends when its parent does, even by kill -9.

    die_with_parent.py PARENT_PID PROGRAM ARGUMENT...
    die_with_parent.py PARENT_PID --group PROGRAM ARGUMENT...   The whole process group ends.
    die_with_parent.py PARENT_PID SCRIPT.py ARGUMENT...
    die_with_parent.py PARENT_PID -c CODE ARGUMENT...

Python runs in this very process, which saves starting a second interpreter.
The script imports only the standard library, since it also runs in MXNet's environment.
"""

import ctypes
import os
import runpy
import signal
import sys

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def _end_with(parent: int, by: int = signal.SIGKILL) -> None:
    _prctl(_PR_SET_PDEATHSIG, by)
    if os.getppid() != parent:  # The parent ended before the kernel was asked to watch it.
        os._exit(1)


def _end_forks_with_this_process() -> None:
    """This leaves out the forks of those forks, which a benchmark may make for its own ends."""
    own, forking = os.getpid(), [0]

    def before() -> None:
        forking[0] = os.getpid()

    def after_in_child() -> None:
        if forking[0] == own:
            _end_with(own)

    os.register_at_fork(before=before, after_in_child=after_in_child)


def main() -> None:
    parent, sys.argv = int(sys.argv[1]), sys.argv[2:]
    if sys.argv[0] == "--group":
        import subprocess

        signal.signal(signal.SIGHUP, lambda *_: os.killpg(0, signal.SIGKILL))
        _end_with(parent, by=signal.SIGHUP)
        status = subprocess.call(sys.argv[1:])
        sys.exit(status if status >= 0 else 128 - status)  # A shell reports a signal like this.
    _end_with(parent)
    if sys.argv[0] == "-c":
        exec(sys.argv.pop(1), {"__name__": "__main__"})
    elif sys.argv[0].endswith(".py"):
        _end_forks_with_this_process()
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        try:
            os.execv(sys.argv[0], sys.argv)
        except OSError as error:
            sys.exit(f"{sys.argv[0]}: {error.strerror}")


if __name__ == "__main__":
    main()
