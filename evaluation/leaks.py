"""Lists the suite's cases that leave memory allocated with each call.

    python -m evaluation.leaks [REF ...] [-b PATTERN] [--tier TIER]

It times nothing, so the machine may be busy. Each line has a build, benchmark, case and bytes.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from mxbench.cases.selection import all_workloads, select
from mxbench.engine.target import TargetFactory
from mxbench.engine.worker import CaseFailed, Unsupported, Worker
from mxbench.suite.core.declare.workload import TIERS, Workload
from mxbench.workspace import Workspace

# MXNet's four scratch buffers grow in the first four calls.
WARM_UP_CALLS = 4


def leaked_bytes(worker: Worker, workload: Workload) -> int:
    worker.load(workload)
    worker.request("warm_up", calls=WARM_UP_CALLS)
    worker.request("take_turn", calls=2)
    leaked: int = worker.request("memory")[1]
    worker.unload()
    return leaked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("refs", nargs="*", default=["v1.x", "master"])
    parser.add_argument("-b", "--bench", action="append", default=[])
    parser.add_argument("--tier", choices=TIERS, default="default")
    options = parser.parse_args()
    workspace = Workspace.open(Path(__file__).parents[1])
    suite = all_workloads(workspace.suite_dir)
    workloads = select(suite, options.bench, options.tier)
    for ref in options.refs:
        target, counts = TargetFactory(workspace).for_ref(ref), Counter[str]()
        with Worker(target) as worker:
            for workload in workloads:
                try:
                    leaked = leaked_bytes(worker, workload)
                except Unsupported:
                    counts["unsupported"] += 1
                except CaseFailed as failure:
                    counts["failed"] += 1
                    print(f"{target.label}: {workload.name} failed: {failure}", file=sys.stderr)
                else:
                    counts["leak" if leaked else "do not leak"] += 1
                    if leaked:
                        row = (target.label, workload.benchmark, workload.label, leaked)
                        print(*row, sep="\t", flush=True)
        summary = ", ".join(f"{count} {state}" for state, count in counts.items())
        print(f"{target.label}: {summary}", file=sys.stderr)


if __name__ == "__main__":
    main()
