"""A script that runs a program which ends when its parent does, even by kill -9.

    die_with_parent.py PARENT_PID PROGRAM ARGUMENT...

A Python script runs in this very process, so that the processes that it forks are tied to it too.
It imports only the standard library, since it also runs in MXNet's environment.
"""

from __future__ import annotations

import ctypes
import os
import runpy
import signal
import sys

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def _end_with(parent: int) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # it has ended already
        os._exit(1)


def _end_forks_with_this_process() -> None:
    """But not the forks of those forks, which a benchmark may make for its own ends."""
    own, forking = os.getpid(), [0]

    def before() -> None:
        forking[0] = os.getpid()

    def after_in_child() -> None:
        if forking[0] == own:
            _end_with(own)

    os.register_at_fork(before=before, after_in_child=after_in_child)


def main() -> None:
    _end_with(int(sys.argv[1]))
    sys.argv = sys.argv[2:]
    if sys.argv[0].endswith(".py"):
        _end_forks_with_this_process()
        runpy.run_path(sys.argv[0], run_name="__main__")
        return
    try:
        os.execv(sys.argv[0], sys.argv)
    except OSError as error:
        sys.exit(f"{sys.argv[0]}: {error.strerror}")


if __name__ == "__main__":
    main()
