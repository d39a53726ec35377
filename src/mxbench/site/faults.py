"""Every stored output change, leak and failure, whether or not a step goes with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..builds.ancestry import predecessors
from ..history.reader import Point
from ..history.timelines import CaseKey
from ..incidents.stored_series import StoredSeries

# For each kind, what a point tells of it, if it has it.
_TOLD: dict[str, Callable[[Point], Any]] = {
    "outputs": lambda point: point.status == "ok" and point.detail,
    "leaks": lambda point: point.leaked_bytes,
    "failures": lambda point: point.status == "failed" and (point.detail or "no cause is stored"),
}


def faults(series: StoredSeries, keys: Sequence[CaseKey]) -> dict[str, list[Any]]:
    """A row each time that one began: the case, its last sound build, and each build with it."""
    return {
        kind: [(n, *spell) for n, key in enumerate(keys) for spell in _spells(series, key, kind)]
        for kind in _TOLD
    }


def _spells(series: StoredSeries, key: CaseKey, kind: str) -> Iterator[tuple[int | None, Any]]:
    points, index = series.points(key), series.lineage.index
    told = {commit: text for commit, point in points.items() if (text := _TOLD[kind](point))}
    ran = {c for c in points if c in told or points[c].status == "ok"} if told else set()
    before = predecessors(ran, series.lineage.parents)
    spells: dict[str, list[tuple[int, Any]]] = {}
    for commit in sorted(told, key=index.__getitem__):
        # An output is held against that of the build before, so each change is a new one.
        goes_on = kind != "outputs" and before.get(commit) in told
        spells[commit] = spells[before[commit]] if goes_on else []
        spells[commit].append((index[commit], told[commit]))
        if not goes_on:
            yield index.get(before.get(commit, "")), spells[commit]
