"""Measures cases on the builds of a history, each build against its nearest ancestor."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping

from ..builds import ancestry
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from .evidence import Evidence
from .generation import Generation
from .sweep import sweep
from .target import Target
from .trial import Trial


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
    trial = history_trial(lineups, parents, evidence)

    def read(generation: Generation, workload: Workload) -> bool:
        goes_on = trial.read(generation, workload)
        after_each(workload)
        return goes_on

    sweep(targets, trial.needs, read, progress, lanes, keys=trial.open_keys)


def history_trial(
    lineups: Mapping[Workload, tuple[str, ...]],
    parents: ancestry.Parents,
    evidence: Mapping[Workload, Evidence],
) -> Trial:
    predecessors = functools.partial(ancestry.predecessors, parents=parents)
    return Trial(lineups, evidence, predecessors, for_history=True)
