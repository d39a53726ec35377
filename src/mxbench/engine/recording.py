"""Measures cases on the builds of a history, in as many generations of processes as each needs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping

from ..builds import ancestry
from ..stats.statistics import without_drift
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from .generation import Evidence, Generation
from .sweep import sweep
from .target import Target

_LEAST_GENERATIONS, _MOST_GENERATIONS = 3, 5
# A build whose processes lie further apart than this, as a log ratio, earns more of them.
_WIDE_SPREAD = 0.1


def take_readings(
    targets: Mapping[str, Target],
    lineups: Mapping[Workload, tuple[str, ...]],
    parents: ancestry.Parents,
    evidence: Mapping[Workload, Evidence],
    after_each: Callable[[Workload], None],
    progress: Progress,
    lanes: int | None,
) -> None:
    """Complete the evidence. `lineups` gives the commits that take turns on each workload."""
    predecessors = functools.cache(lambda commits: ancestry.predecessors(commits, parents))

    def read(generation: Generation, workload: Workload) -> bool:
        found, commits = evidence[workload], lineups[workload]
        with_memory = workload.has_memory_series and not found.generations
        profile = workload.has_operator_profile and not found.generations
        generation.measure(workload, found, commits, predecessors(commits), with_memory, profile)
        after_each(workload)
        return readings_needed(found) > 0

    sweep(
        targets, lambda: {w: readings_needed(evidence[w]) for w in lineups}, read, progress, lanes
    )


def readings_needed(evidence: Evidence) -> int:
    count = len(evidence.generations)
    times = log_times(evidence).values() if count else None
    if count and (not times or count >= _MOST_GENERATIONS):
        return 0
    is_wide = any(max(own) - min(own) > _WIDE_SPREAD for own in times or ())
    return max(0, (_MOST_GENERATIONS if is_wide else _LEAST_GENERATIONS) - count)


def log_times(evidence: Evidence) -> dict[str, list[float]]:
    """For each target that runs the case, its log time in each generation, without the drift."""
    keys = [key for key in evidence.generations[0] if evidence.runs_on(key)]
    rows = [[levels[key] for key in keys] for levels in evidence.generations]
    return dict(zip(keys, without_drift(rows), strict=True))
