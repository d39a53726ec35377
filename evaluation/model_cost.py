"""What the suite's models and layout chains add to the time of each tier.

    python -m evaluation.model_cost [REF]...

It reads every model once, and a seeded sample of the other cases, as a recording does. It counts
the CPU time of all processes, so other work on the machine has little say.
"""

from __future__ import annotations

import random
import statistics
import sys
from pathlib import Path

import psutil

from mxbench.cases.selection import all_workloads
from mxbench.engine import cores
from mxbench.engine.evidence import Evidence
from mxbench.engine.generation import Generation
from mxbench.engine.target import TargetFactory
from mxbench.suite.core.declare.workload import Workload
from mxbench.suite.core.models.model import ModelWorkload
from mxbench.workspace import Workspace

BUILDS = ("1.6.0", "1.9.1", "2.0.0b1")
SAMPLE, MOST_ADDED = 100, 0.25


def cpu_seconds() -> float:
    """Of this process and all below it, ended or not."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in [own, *own.children(recursive=True)])


def cost(generation: Generation, workload: Workload) -> float:
    """Of a later generation, as most are. The first also compares outputs and profiles."""
    start, evidence = cpu_seconds(), Evidence(generations=[{}])
    generation.measure(dict.fromkeys(generation.workers, workload), evidence)
    return cpu_seconds() - start


def main() -> None:
    factory = TargetFactory(Workspace.open_or_default(Path.cwd()))
    targets = {ref: factory.for_ref(ref) for ref in sys.argv[1:] or BUILDS}
    suite = [w for w in all_workloads(next(iter(targets.values())).suite_dir) if w.tier != "large"]
    models = [w for w in suite if isinstance(w, ModelWorkload)]
    others = [w for w in suite if not isinstance(w, ModelWorkload)]
    with Generation(targets) as generation:
        generation.start(cores.for_lanes(1, 1)[0])
        costs = {w: cost(generation, w) for w in models}
        sampled = [cost(generation, w) for w in random.Random(0).sample(others, SAMPLE)]
    for workload in sorted(costs, key=costs.__getitem__)[-5:]:
        print(f"{costs[workload]:5.2f} s {workload.name}")
    added = {}
    for tier, members in (("default", ("default", "quick")), ("quick", ("quick",))):
        own = [costs[w] for w in models if w.tier in members]
        rest = statistics.mean(sampled) * sum(w.tier in members for w in others)
        added[tier] = sum(own) / rest
        print(f"{tier}: {len(own)} cases add {sum(own):.1f} s to {rest:.0f} s, {added[tier]:.0%}")
    sys.exit(max(added.values()) > MOST_ADDED)


if __name__ == "__main__":
    main()
