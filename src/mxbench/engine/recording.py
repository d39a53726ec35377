"""Measures cases on the builds of a history, each build against its nearest ancestor."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..builds import ancestry
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from .evidence import Evidence
from .generation import Generation
from .sweep import sweep
from .target import Target
from .trial import Trial


@dataclass(frozen=True)
class Relations:
    """Which builds are judged against which."""

    parents: ancestry.Parents
    # For a build with no ancestor among the others, the nearest build of another branch.
    rivals: Mapping[str, str] = field(default_factory=dict)


def take_readings(
    targets: Mapping[str, Target],
    lineups: Mapping[Workload, tuple[str, ...]],
    relations: Relations,
    evidence: Mapping[Workload, Evidence],
    after_each: Callable[[Workload], None],
    progress: Progress,
    lanes: int | None,
) -> None:
    """Complete the evidence. `lineups` gives the commits that take turns on each workload."""
    trial = history_trial(lineups, relations, evidence)

    def read(generation: Generation, workload: Workload) -> bool:
        goes_on = trial.read(generation, workload)
        after_each(workload)
        return goes_on

    sweep(targets, trial.needs, read, progress, lanes, keys=trial.open_keys)


def history_trial(
    lineups: Mapping[Workload, tuple[str, ...]],
    relations: Relations,
    evidence: Mapping[Workload, Evidence],
) -> Trial:
    predecessors = functools.partial(ancestry.predecessors, parents=relations.parents)
    return Trial(lineups, evidence, predecessors, for_history=True, rivals=relations.rivals)
