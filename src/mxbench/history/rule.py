"""Puts two builds' stored values before the judge, be the builds neighbours or not."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..defaults import DEFAULT_THRESHOLD
from ..stats.judge import Judgement, judge, judge_memory
from . import migrations
from .pairing import Timeline, are_comparable, are_paired, log_ratios
from .reader import Point
from .timelines import CaseKey

# Between builds that were measured one after the other, a machine drifts by tens of percent.
LEAST_UNPAIRED_STEP = 0.5

StepKind = Literal["time", "memory", "fails", "recovers", "leak", "conflict"]
Basis = Literal["bisected", "paired", "unpaired"]
Judgements = dict[CaseKey, Judgement]


@dataclass(frozen=True)
class Step:
    benchmark: str
    case: str
    kind: StepKind
    # Commits: the last build that is known to be unchanged, and the first known to be changed.
    before: str
    after: str
    basis: Basis
    # After over before. None for a failure, and for memory that grew from nothing.
    ratio: float | None = None
    # At 95%, for time. Unpaired values give none: their samples know nothing of the drift.
    interval: tuple[float, float] | None = None
    # Why the case fails, why bisection named no one build, or which builds the figure rests on.
    detail: str | None = None
    # The times before and after, from the measurement that gave the ratio, if that kept them.
    seconds: tuple[float, float] | None = None
    # In a sentence, how another measurement of the same two builds disagrees.
    conflict: str | None = None
    # What each call has started to leave allocated.
    leaked_bytes: int | None = None
    # The change built up over the builds from `before` to `after`, and no one of them made it.
    creep: bool = False
    # The values point to it, but too weakly for a verdict. It is worth measuring again.
    doubtful: bool = False

    @property
    def key(self) -> CaseKey:
        return self.benchmark, self.case

    @property
    def is_regression(self) -> bool:
        return self.kind not in ("recovers", "conflict") and (self.ratio is None or self.ratio > 1)


class TimeRule:
    """The verdicts of one series. The order in which two builds are named changes none of them.

    The cases that were measured together are judged together, as they were while being measured.
    So other runs' cases neither weaken a verdict nor lend it their spread.
    """

    def __init__(
        self, cases: Mapping[CaseKey, Timeline], threshold: float = DEFAULT_THRESHOLD
    ) -> None:
        self.cases, self.threshold = cases, threshold
        self._times = functools.cache(self._judge_times)
        self._changed = functools.cache(self._find_changed)
        self._memory_changed = functools.cache(self._find_memory_changed)

    def changed(self, one: str, other: str) -> set[CaseKey]:
        """The cases whose time differs."""
        return self._changed(*sorted((one, other)))

    def memory_changed(self, one: str, other: str) -> set[CaseKey]:
        """The cases whose peak memory differs."""
        return self._memory_changed(*sorted((one, other)))

    def is_doubtful(self, key: CaseKey, one: str, other: str) -> bool:
        """Whether the times seem to differ by the threshold, though too weakly for a verdict."""
        if not self._stand_apart(self.cases[key], one, other) or key in self.changed(one, other):
            return False
        found = self._times(*sorted((one, other))).get(key)
        limit = math.log1p(self.threshold)
        # Its interval leaves out no change, or it is too large to pass over, however noisy.
        return bool(found and (found.low * found.high > 0 or abs(found.log_ratio) > 2 * limit))

    def figure(self, key: CaseKey, before: str, after: str) -> Step:
        """What the two stored times say, whether or not that is a clear change."""
        points = self.cases[key]
        seconds = points[before].seconds, points[after].seconds
        ratio = seconds[1] / seconds[0]
        step = Step(*key, "time", before, after, "unpaired", ratio, seconds=seconds)
        found = self._times(*sorted((before, after))).get(key)
        if not (found and are_paired(points, before, after)):
            return step
        sign = 1 if before < after else -1
        # The stored values are medians, whose ratio may lie just outside the judge's interval.
        ends = ratio, math.exp(sign * found.low), math.exp(sign * found.high)
        return replace(step, basis="paired", interval=(min(ends), max(ends)))

    def _find_changed(self, before: str, after: str) -> set[CaseKey]:
        apart = [k for k, points in self.cases.items() if self._stand_apart(points, before, after)]
        # Most neighbours in a long history have no case that is worth judging.
        found = self._times(before, after) if apart else {}
        return {key for key in apart if key in found and found[key].is_change}

    def _stand_apart(self, points: Timeline, one: str, other: str) -> bool:
        """No change is shown with a figure below the threshold."""
        if one not in points or other not in points:
            return False
        fast, slow = points[one].seconds, points[other].seconds
        if fast > slow:
            fast, slow = slow, fast
        if not slow > fast * (1 + self.threshold) > 0:
            return False
        return slow > fast * (1 + self._threshold_for(points, one, other))

    def _threshold_for(self, points: Timeline, one: str, other: str) -> float:
        paired = are_paired(points, one, other)
        return self.threshold if paired else max(self.threshold, LEAST_UNPAIRED_STEP)

    def _judge_times(self, before: str, after: str) -> Judgements:
        found: Judgements = {}
        for keys in self._families(before, after, are_comparable):
            ratios = {key: self._log_ratios(key, before, after) for key in keys}
            threshold = self._threshold_for(self.cases[keys[0]], before, after)
            found |= judge(ratios, threshold, least=1)
        return found

    def _log_ratios(self, key: CaseKey, before: str, after: str) -> list[float]:
        points = self.cases[key]
        ratios = log_ratios(points, before, after)
        is_old = all(p.in_order and p.calls is None for p in (points[before], points[after]))
        return migrations.fit_for_trimming(ratios) if is_old else ratios

    def _find_memory_changed(self, before: str, after: str) -> set[CaseKey]:
        found: Judgements = {}
        for keys in self._families(before, after, lambda a, b: bool(a.peaks and b.peaks)):
            peaks = {k: (self.cases[k][before].peaks, self.cases[k][after].peaks) for k in keys}
            differing = {key: both for key, both in peaks.items() if set(both[0]) != set(both[1])}
            # A single peak can't outweigh the false discoveries of a whole suite, however far it
            # moved, so it is judged by itself.
            single = {key for key, both in differing.items() if min(map(len, both)) == 1}
            for key in single:
                found |= judge_memory({key: differing[key]}, self.threshold)
            if differing.keys() - single:
                found |= judge_memory(
                    {k: peaks[k] for k in keys if k not in single}, self.threshold
                )
        return {key for key, judgement in found.items() if judgement.is_change}

    def _families(
        self, before: str, after: str, count: Callable[[Point, Point], bool]
    ) -> Iterable[list[CaseKey]]:
        """The cases whose two values count, grouped by the runs that took them."""
        families: dict[Hashable, list[CaseKey]] = defaultdict(list)
        for key, points in self.cases.items():
            old, new = points.get(before), points.get(after)
            if old and new and count(old, new):
                families[old.run, new.run, are_paired(points, before, after)].append(key)
        return families.values()
