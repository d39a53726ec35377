"""How far this machine's verdicts can be trusted."""

from __future__ import annotations

import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..engine.comparison import Comparison, compare
from ..engine.target import Target
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress


@dataclass(frozen=True)
class Score:
    # The slowdown that was injected: 0 for a build against itself.
    injected: float
    cases: int
    slower: int
    faster: int
    same: int
    inconclusive: int
    median_ratio: float | None
    # "cpu" if other work took the core in most cases, or else "wall".
    clock: str = "wall"


def selftest(
    target: Target,
    workloads: Sequence[Workload],
    count: int,
    slowdown: float,
    threshold: float,
    progress: Progress,
    lanes: int | None = None,
) -> list[Score]:
    """Compare a build with itself, and then with itself held back by `slowdown` on every call."""
    sample = random.Random(0).sample(workloads, min(count, len(workloads)))
    scores = []
    for injected in (0.0, slowdown):
        held_back = replace(target, slowdown=injected)
        results = compare(target, held_back, sample, progress, threshold, lanes=lanes)
        scores.append(_score(injected, results))
    return scores


def _score(injected: float, results: Sequence[Comparison]) -> Score:
    ratios = [result.ratio for result in results if result.ratio]
    count = [result.verdict for result in results].count
    on_cpu_clock = sum(result.clock == "cpu" for result in results)
    return Score(
        injected,
        cases=len(ratios),
        slower=count("slower"),
        faster=count("faster"),
        same=count("same"),
        inconclusive=count("inconclusive"),
        median_ratio=statistics.median(ratios) if ratios else None,
        clock="cpu" if 2 * on_cpu_clock > len(ratios) else "wall",
    )
