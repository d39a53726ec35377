"""How far this machine's verdicts can be trusted."""

from __future__ import annotations

import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..progress import Progress
from ..suite.core.task import Task
from .compare import Comparison, compare
from .worker import Worker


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


def selftest(
    make_worker: Callable[[], Worker],
    tasks: Sequence[Task],
    count: int,
    slowdown: float,
    threshold: float,
    progress: Progress,
    lanes: int | None = None,
) -> list[Score]:
    """Compare a build with itself, and then with itself held back by `slowdown` on every call."""
    sample = random.Random(0).sample(tasks, min(count, len(tasks)))
    scores = []
    for injected in (0.0, slowdown):
        held_back = make_worker()
        held_back.slowdown = injected
        results = compare(make_worker(), held_back, sample, progress, threshold, lanes=lanes)
        scores.append(_score(injected, results))
    return scores


def _score(injected: float, results: Sequence[Comparison]) -> Score:
    ratios = [result.ratio for result in results if result.ratio]
    count = [result.verdict for result in results].count
    return Score(
        injected,
        cases=len(ratios),
        slower=count("slower"),
        faster=count("faster"),
        same=count("same"),
        inconclusive=count("inconclusive"),
        median_ratio=statistics.median(ratios) if ratios else None,
    )
