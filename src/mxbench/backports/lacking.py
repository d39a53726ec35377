"""How much of each gain on one line another line lacks, case by case. Sizes are log ratios."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ..defaults import DEFAULT_THRESHOLD
from ..history.timelines import CaseKey
from ..incidents.stored_series import StoredSeries

# Two steps of a case are taken for one change if their sizes differ by less than this share.
_ALIKE = 0.25


class Lines:
    def __init__(self, series: StoredSeries, old: Sequence[str], new: Sequence[str]) -> None:
        """`old` and `new` are the commits of the two lines, oldest first."""
        self._series = series
        self._old, self._new = ({c: place for place, c in enumerate(own)} for own in (old, new))

    def lacking(self, key: CaseKey) -> dict[str, float] | None:
        """By the commit that brought each gain, the ratio that the old line could still get.

        None if the case does not run on both lines.
        """
        points = self._series.points(key)
        old, new = (
            max(points.keys() & line.keys(), key=line.__getitem__, default=None)
            for line in (self._old, self._new)
        )
        if not (old and new and points[old].status == points[new].status == "ok"):
            return None
        # However the old line came by its speed, it lacks nothing unless it is slower today.
        if self._series.verdicts(old, new, [key]) != "f":
            return {}
        gap = math.log(points[old].seconds / points[new].seconds)
        parts = lacking_parts(self._steps(key, self._old), self._steps(key, self._new), gap)
        return {commit: math.exp(-part) for commit, part in parts.items()}

    def _steps(self, key: CaseKey, line: Mapping[str, int]) -> dict[str, float]:
        own = [step for step in self._series.steps.get(key, ()) if step.after in line]
        own.sort(key=lambda step: line[step.after])
        return {s.after: math.log(s.ratio) for s in own if s.kind == "time" and s.ratio}


def lacking_parts(old: dict[str, float], new: dict[str, float], gap: float) -> dict[str, float]:
    """`old` and `new` have each line's steps by commit, oldest first. `gap` is how much slower
    the old line is today."""
    only_old: dict[str, float] = {}
    for commit, size in old.items():
        if undone := commit not in new and _nearest(-size, only_old):
            del only_old[undone]
        elif commit not in new:
            only_old[commit] = size
    # Of the steps that both lines had, the old one can lack only those that it reverted.
    shared = {commit: size for commit, size in new.items() if commit in old}
    differing = {commit: size for commit, size in new.items() if commit not in old}
    for size in only_old.values():
        if copied := _nearest(size, differing):
            del differing[copied]
        elif reverted := _nearest(-size, shared):
            differing[reverted] = shared.pop(reverted)
    # Back from today, `after` is the level after a step, and `worst` the highest one since.
    parts, after, worst = {}, 0.0, 0.0
    for commit in filter(differing.__contains__, reversed(new)):
        before, worst = after - differing[commit], max(worst, after)
        part = min(before, gap) - worst
        # A line that is nearer to the time after a gain has it, or never lost what it restored.
        if gap > (before + after) / 2 and part > math.log1p(DEFAULT_THRESHOLD):
            parts[commit] = part
        after = before
    return parts


def _nearest(size: float, among: Mapping[str, float]) -> str | None:
    alike = [commit for commit in among if abs(among[commit] - size) < _ALIKE * abs(size)]
    return min(alike, key=lambda commit: abs(among[commit] - size), default=None)
