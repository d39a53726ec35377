"""Runs a command with a busy loop pinned to every core, as on a shared CI runner.

For example: `python -m evaluation.busy_cores mxbench compare 1.9.1 1.9.1`.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator

from mxbench.util.process import dying_with_parent


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            command = dying_with_parent(["-c", "while True: pass"])
            loop = stack.enter_context(subprocess.Popen(command))
            stack.callback(loop.kill)
            os.sched_setaffinity(loop.pid, {core})
        yield


if __name__ == "__main__":
    with busy_cores():
        sys.exit(subprocess.call(sys.argv[1:]))
