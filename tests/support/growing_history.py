"""A flat history that grows by one build at a time, through the real planning, judge and scaling.

Only the processes are replaced: each generation's log times come from a function.
"""

import math
import statistics
from types import SimpleNamespace

from mxbench.engine.evidence import Evidence
from mxbench.engine.recording import history_trial
from mxbench.run import anchors, values


class History:
    def __init__(self, workloads, read, with_landmark=True):
        """`read(workload, commits)` gives one generation's log times, or why a build fails."""
        self.workloads, self.read, self._with_landmark = workloads, read, with_landmark
        self.parents, self.entries = {}, {}

    def seconds(self, commit, workload):
        entry = self.entries.get((commit, workload))
        return statistics.median(entry.samples) if entry and entry.samples else None

    def is_anchored(self, commit, workload):
        return self._with_landmark and bool(self.entries[commit, workload].anchor)

    def add(self, workloads=None):
        """Measures one more build, and gives its name."""
        stored, commit = set(self.parents), f"build {len(self.parents)}"
        self.parents = {commit: next(iter(self.parents), None)} | self.parents
        wanted = {workload: [commit] for workload in workloads or self.workloads}
        for lineups in anchors.plan(wanted, stored, self, self.parents):
            evidence = {workload: Evidence() for workload in lineups}
            commits = {workload: lineup.commits for workload, lineup in lineups.items()}
            trial = history_trial(commits, anchors.to_judge(lineups, self.parents), evidence)
            while needs := trial.needs():
                for workload in needs:
                    trial.read(SimpleNamespace(measure=self._measure), workload)
            for workload, found in values.measurements(lineups, evidence, self).items():
                self.entries |= {(build, workload): entry for build, entry in found.items()}
        return commit

    def drifts(self, workload):
        """How far each build's stored time lies from the first one's, as a share."""
        times = [self.seconds(commit, workload) for commit in reversed(self.parents)]
        return [math.expm1(abs(math.log(time / times[0]))) for time in times if time]

    def _measure(self, workloads, evidence, order):
        commits = tuple(commit for commit in workloads if commit not in order.bystanders)
        (workload,) = set(workloads.values())
        found = dict(zip(commits, self.read(workload, commits), strict=True))
        evidence.failed |= {commit: why for commit, why in found.items() if isinstance(why, str)}
        row = {commit: found[commit] for commit in commits if evidence.runs_on(commit)}
        evidence.add(Evidence(generations=[row], calls=dict.fromkeys(row, 1)))
