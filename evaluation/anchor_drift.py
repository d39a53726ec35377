"""Whether a flat case stays within 5% of where it began, over 300 builds added one at a time.

It first measures one release against itself, three processes at a time. The history then draws its
generations from those readings, and goes through the real planning, judge and scaling. Run it as
`python -m evaluation.anchor_drift`, on an idle machine.
"""

from __future__ import annotations

import argparse
import random
import statistics
from pathlib import Path

from mxbench.cases.selection import all_workloads, operators_among, select
from mxbench.engine.evidence import Evidence
from mxbench.engine.recording import Relations, take_readings
from mxbench.engine.target import TargetFactory
from mxbench.suite.core.declare.workload import Workload
from mxbench.util.progress import Progress
from mxbench.workspace import BUILT_IN_SUITE, Workspace
from tests.support.growing_history import History

LIMIT = 0.05
PARENTS = {"a": None, "b": "a", "c": "b"}
Readings = dict[Workload, list[list[float]]]


def real_readings(release: str, workloads: list[Workload], runs: int) -> Readings:
    """For each case that runs, the log times of three processes in each generation."""
    target = TargetFactory(Workspace.open_or_default(Path.cwd())).for_ref(release)
    targets, lineups = dict.fromkeys(PARENTS, target), dict.fromkeys(workloads, tuple(PARENTS))
    readings: Readings = {}
    for _ in range(runs):
        evidence = {workload: Evidence() for workload in workloads}
        with Progress() as progress:
            take_readings(
                targets, lineups, Relations(PARENTS), evidence, lambda _: None, progress, None
            )
        for workload, found in evidence.items():
            if whole := [list(row.values()) for row in found.generations if len(row) == 3]:
                readings.setdefault(workload, []).extend(whole)
    return readings


def grown(readings: Readings, builds: int, with_landmark: bool, seed: int) -> History:
    chance = random.Random(seed)

    def read(workload: Workload, commits: tuple[str, ...]) -> list[float]:
        # The three ran the same code, so any of them may stand for any build.
        return chance.sample(chance.choice(readings[workload]), len(commits))

    history = History(list(readings), read, with_landmark)
    for _ in range(builds):
        history.add()
    return history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="1.9.1")
    parser.add_argument("--cases", type=int, default=60)
    parser.add_argument("--runs", type=int, default=4, help="Each takes three generations or more.")
    parser.add_argument("--builds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    suite = operators_among(select(all_workloads(BUILT_IN_SUITE)))
    workloads = random.Random(options.seed).sample(suite, options.cases)
    readings = real_readings(options.release, workloads, options.runs)
    print(f"{len(readings)} cases, {sum(map(len, readings.values()))} real generations")
    for title, with_landmark in (("Nearest build alone", False), ("With the landmark", True)):
        history = grown(readings, options.builds, with_landmark, options.seed)
        drifts = {workload: history.drifts(workload) for workload in readings}
        worst = {workload: max(own) for workload, own in drifts.items()}
        every = [drift for own in drifts.values() for drift in own]
        print(
            f"{title}: {sum(drift <= LIMIT for drift in worst.values())} cases stay within "
            f"{LIMIT:.0%} on every build, and {sum(o[-1] <= LIMIT for o in drifts.values())} end "
            f"there. {statistics.mean(drift <= LIMIT for drift in every):.2%} of the values lie "
            f"within it. A case's furthest: median {statistics.median(worst.values()):.1%}, "
            f"most {max(worst.values()):.1%}."
        )
    for workload in (workload for workload in worst if worst[workload] > LIMIT):
        print(f"  {worst[workload]:.1%} {workload.name}")


if __name__ == "__main__":
    main()
