"""Times `mxbench compare` beside plain asv, on the same 240 cases.

For asv the cases are ordinary `time_` functions with asv's default sampling, under forkserver.
Run it from a clone, on an idle machine: `python -m evaluation.against_plain_asv [BASE NEW]`.
"""

from __future__ import annotations

import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mxbench.cases.selection import all_workloads, operators_among, select
from mxbench.workspace import BUILT_IN_SUITE, Workspace

CASES = 240
# Only the inputs come from the suite. asv runs `setup` again before every call, so it remembers.
PLAIN = """
import time

from .core import catalogue
from .core.operators.call import Call

KEYS = {keys!r}
CALLS = {{}}


def setup(index):
    if index not in CALLS:
        CALLS[index] = Call(catalogue.find(*KEYS[index]))


def time_case(index):
    CALLS[index].run()


time_case.params = [list(range(len(KEYS)))]
# A timer of its own keeps it with asv's runner.
time_case.timer = lambda: time.perf_counter()
"""


def timed(folder: Path, *command: str) -> tuple[float, str]:
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - started, done.stdout


def main() -> None:
    base, new = sys.argv[1:] or ("1.9.0", "1.9.1")
    usual = [
        workload
        for workload in operators_among(select(all_workloads(BUILT_IN_SUITE)))
        if workload.api == "nd" and not (workload.case.faults or workload.case.requirements)
    ]
    workloads = random.Random(0).sample(usual, CASES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        workspace = Workspace.create(folder)
        for ref in (base, new):
            workspace.build(ref)
        keys = [(workload.benchmark, workload.label) for workload in workloads]
        (folder / "benchmarks" / "plain.py").write_text(PLAIN.format(keys=keys))
        run = ("asv", "run", "--launch-method=forkserver", "-b", r"^plain\.")
        plain = sum(timed(folder, *run, f"{ref}^!")[0] for ref in (base, new))
        pattern = "|".join(f"^{re.escape(workload.name)}" for workload in workloads)
        ours, report = timed(folder, "mxbench", "compare", base, new, "-b", pattern)
        changed = timed(folder, "asv", "compare", "--only-changed", base, new)[1].count("time_case")
    print(f"Two plain asv runs: {plain:.0f} s; `asv compare` marks {changed} cases")
    print(f"mxbench compare: {ours:.0f} s, or {ours / plain:.0%} of that")
    print(next(line for line in report.splitlines() if line.startswith(f"{new} against")))


if __name__ == "__main__":
    main()
