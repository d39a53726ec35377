"""Figures for choosing a release: builds ranked for a model, and an operator's level on each."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from ..history.pairing import are_paired
from ..history.timelines import CaseKey
from ..incidents.stored_series import StoredSeries
from .rows import rounded

# A star is advice, so a build that only noise keeps level with the fastest gets none.
_MOST_FOR_A_STAR = 1.1


def ranking(series: StoredSeries, key: CaseKey, builds: Sequence[str]) -> Iterator[Any]:
    """Fastest first: each build, its time over the fastest's, and its standing."""
    seconds = _sound_times(series, key, builds)
    order = sorted(seconds, key=seconds.__getitem__)
    for commit in order:
        ratio = seconds[commit] / seconds[order[0]]
        is_tied = commit == order[0] or series.verdicts(order[0], commit, [key]) == "="
        standing = "slower" if not is_tied else "best" if ratio < _MOST_FOR_A_STAR else "unclear"
        yield series.lineage.index[commit], rounded(ratio), standing


def levels(series: StoredSeries, keys: Sequence[CaseKey], builds: Sequence[str]) -> dict[str, Any]:
    """An operator's geometric mean time on each build, over the cases that run on the most."""
    index, timed = series.lineage.index, {key: _sound_times(series, key, builds) for key in keys}
    most = max(timed.values(), key=len)
    shared = [key for key in keys if most and timed[key].keys() >= most.keys()]
    first = next(iter(most), "")
    return {
        "cases": len(shared),
        "leftOut": len(keys) - len(shared),
        "paired": all(are_paired(series.points(key), first, c) for key in shared for c in most),
        "seconds": {
            index[c]: rounded(statistics.geometric_mean(timed[key][c] for key in shared))
            for c in most
        },
    }


def _sound_times(series: StoredSeries, key: CaseKey, builds: Sequence[str]) -> dict[str, float]:
    """The time of a call that leaks is no measure of speed."""
    points = ((commit, series.points(key).get(commit)) for commit in builds)
    return {commit: p.seconds for commit, p in points if p and p.seconds and not p.leaked_bytes}
