"""Figures for choosing a release: builds ranked for a model, and an operator's level on each."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from typing import Any

from ..history.steps import are_paired
from ..history.timelines import CaseKey
from ..incidents.stored_series import StoredSeries
from .rows import rounded


def ranking(
    series: StoredSeries, key: CaseKey, builds: Sequence[str]
) -> list[tuple[int, float | None, bool]]:
    """Fastest first: each build, its time over the fastest's, and whether the two can't be told."""
    points = series.points(key)
    seconds = {c: points[c].seconds for c in builds if c in points and points[c].seconds}
    order = sorted(seconds, key=lambda commit: (seconds[commit], series.lineage.index[commit]))
    return [
        (
            series.lineage.index[commit],
            rounded(seconds[commit] / seconds[order[0]]),
            commit == order[0] or series.verdicts(order[0], commit, [key]) == "=",
        )
        for commit in order
    ]


def levels(series: StoredSeries, keys: Sequence[CaseKey]) -> dict[str, Any] | None:
    """An operator's geometric mean time on each build, over the same cases on all of them.

    Those are the cases that run on the most builds. A leak's time is no measure of speed.
    """
    timed = {
        key: frozenset(c for c, p in series.points(key).items() if p.seconds and not p.leaked_bytes)
        for key in keys
    }
    builds = max(timed.values(), key=len, default=frozenset())
    if not builds:
        return None
    shared = [series.points(key) for key in keys if timed[key] >= builds]
    first = min(builds, key=series.lineage.index.__getitem__)
    return {
        "cases": len(shared),
        "paired": all(are_paired(points, first, c) for points in shared for c in builds),
        "seconds": [
            rounded(statistics.geometric_mean(points[commit].seconds for points in shared))
            if commit in builds
            else None
            for commit in series.lineage.index
        ],
    }
