"""What the tests of faults and evaluation/random_kills.py share."""

import contextlib
import json
import shutil
import signal
import time
from pathlib import Path

from mxbench.workspace import BUILT_IN_SUITE


def keep_only(folder, module):
    """Gives a workspace a suite of this one module, which is far quicker to discover."""
    suite = folder / "benchmarks"
    (suite / "core").symlink_to(BUILT_IN_SUITE / "core")
    shutil.copy(BUILT_IN_SUITE / "__init__.py", suite)
    (suite / "planted.py").write_text(module)


def heed_ctrl_c():
    """A `preexec_fn`. A shell's background jobs ignore SIGINT, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for(condition, seconds=120):
    """Whether it came true in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def processes_with(variable, value):
    """The live processes that inherited this variable."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"{variable}={value}".encode() in environment.read_bytes().split(b"\0"):
                found.append(int(environment.parent.name))
    return found


def stored_values(folder):
    """Every value in a workspace, by file, benchmark and case. As text, so that NaN equals NaN."""
    return {
        (path.name, name, case): repr(value)
        for path in (folder / "results").glob("*/*-*.json")
        for name, (values, (cases,), *_) in json.loads(path.read_text())["results"].items()
        for case, value in zip(cases, values or [None] * len(cases), strict=True)
    }
