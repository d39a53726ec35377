"""The steps that stored values show, between each build and its nearest measured ancestor.

A history holds tens of thousands of such pairs, with three to five processes behind each value.
So a step in time must be large, show in every kept sample, and pass false-discovery control.
"""

from __future__ import annotations

import functools
import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..builds.ancestry import Parents, predecessors
from ..stats.statistics import Estimate, estimate, typical_spread
from ..stats.verdicts import DEFAULT_THRESHOLD, FALSE_DISCOVERY_RATE, judge_memory
from .reader import Point
from .timelines import CaseKey

LEAST_STEP = 0.1
# `asv run` measures one build after the other, and a machine drifts by tens of percent meanwhile.
LEAST_UNPAIRED_STEP = 0.5
# A stored value gets no further processes, so one odd process in five must not hide its step.
_LEAST_TO_TRIM = 5

StepKind = Literal["time", "memory", "fails", "recovers", "leak", "conflict"]
Basis = Literal["bisected", "paired", "unpaired"]
Timeline = Mapping[str, Point]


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
    # Why the case fails, or why bisection named no one build.
    detail: str | None = None
    # The times before and after, from the measurement that gave the ratio, if that kept them.
    seconds: tuple[float, float] | None = None
    # In a sentence, how another measurement of the same two builds disagrees.
    conflict: str | None = None
    # What each call has started to leave allocated.
    leaked_bytes: int | None = None

    @property
    def key(self) -> CaseKey:
        return self.benchmark, self.case

    @property
    def is_regression(self) -> bool:
        return self.kind not in ("recovers", "conflict") and (self.ratio is None or self.ratio > 1)


class TimeRule:
    """The one rule by which two builds' stored times differ, be they neighbours or not."""

    def __init__(self, cases: Mapping[CaseKey, Timeline]) -> None:
        self.spreads = typical_spreads(cases)
        self._cases = cases
        self._estimates: dict[tuple[CaseKey, str], Estimate] = {}
        self._changed: dict[frozenset[str], set[CaseKey]] = {}

    def changed(self, one: str, other: str) -> set[CaseKey]:
        """The cases whose time differs. The order of the two builds makes no difference."""
        pair = frozenset((one, other))
        if pair not in self._changed:
            self._changed[pair] = self._find_changed(one, other)
        return self._changed[pair]

    def _find_changed(self, before: str, after: str) -> set[CaseKey]:
        """False discoveries are controlled for each pair of builds."""
        found: set[CaseKey] = set()
        candidates: dict[CaseKey, float] = {}
        pairs = 0
        for key, points in self._cases.items():
            old, new = points.get(before), points.get(after)
            if not (old and new and are_comparable(old, new)):
                continue
            paired = are_paired(points, before, after)
            pairs += paired
            if not _stand_apart(old, new, LEAST_STEP if paired else LEAST_UNPAIRED_STEP):
                continue
            if paired:
                change = self._difference(key, before, after)
                # The null is a change that `mxbench compare` would not report.
                margin = math.copysign(math.log1p(DEFAULT_THRESHOLD), change.mean)
                candidates[key] = min(1.0, 2 * change.p_value(margin))
            else:
                found.add(key)
        if candidates:
            from scipy.stats import false_discovery_control  # slow to import

            rates = false_discovery_control(
                [*candidates.values(), *[1] * (pairs - len(candidates))]
            )
            found.update(itertools.compress(candidates, rates <= FALSE_DISCOVERY_RATE))
        return found

    def figure(self, key: CaseKey, before: str, after: str) -> Step:
        """What the two stored times say, whether or not that is a clear change."""
        points = self._cases[key]
        seconds = points[before].seconds, points[after].seconds
        step = Step(
            *key, "time", before, after, "unpaired", seconds[1] / seconds[0], seconds=seconds
        )
        if not are_paired(points, before, after):
            return step
        both = math.exp(self.reach(key, before) + self.reach(key, after))
        ratio = seconds[1] / seconds[0]
        return replace(step, basis="paired", interval=(ratio / both, ratio * both))

    def reach(self, key: CaseKey, commit: str) -> float:
        """A stored time's share of the 95% interval of its log ratio to another like it."""
        own = self._estimate(key, commit)
        return own.error * _t_quantile(2 * own.degrees_of_freedom)

    def _difference(self, key: CaseKey, before: str, after: str) -> Estimate:
        old, new, points = self._estimate(key, before), self._estimate(key, after), self._cases[key]
        # Removing the shared drift ties the builds' errors together. Their sum holds for any tie.
        return Estimate(
            math.log(points[after].seconds / points[before].seconds),
            old.error + new.error,
            old.degrees_of_freedom + new.degrees_of_freedom,
        )

    def _estimate(self, key: CaseKey, commit: str) -> Estimate:
        if (key, commit) not in self._estimates:
            samples = _log_samples(self._cases[key][commit])
            self._estimates[key, commit] = estimate(samples, self.spreads[key], _LEAST_TO_TRIM)
        return self._estimates[key, commit]


def find_steps(
    cases: Mapping[CaseKey, Timeline], parents: Parents, rule: TimeRule | None = None
) -> list[Step]:
    """The steps of one machine's series. `parents` gives each commit's first parent."""
    # Cut down to the measured builds, so that no case walks through a long history.
    parents = predecessors({commit for points in cases.values() for commit in points}, parents)
    rule = rule or TimeRule(cases)
    in_time = (
        rule.figure(key, before, after)
        for key, points in cases.items()
        for before, after in _neighbours(points, parents, lambda point: point.status == "ok")
        if key in rule.changed(before, after)
    )
    return in_order([*in_time, *_other_steps(cases, parents)])


def in_order(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: (step.benchmark, step.case, step.kind, step.after))


def are_comparable(one: Point, other: Point) -> bool:
    """The time of a call that leaks depends on what ran before, so it says nothing of speed."""
    return one.status == other.status == "ok" and bool(one.leaked_bytes) == bool(other.leaked_bytes)


def typical_spreads(cases: Mapping[CaseKey, Timeline]) -> dict[CaseKey, float]:
    """Each case's usual spread between processes: its own, or the suite's if that is wider."""

    def usual(points: Timeline) -> float:
        # Of spreads, not of variances: between two builds, the noisier would all but decide.
        logs = [_log_samples(p) for p in points.values() if p.run and len(p.samples) > 1]
        return statistics.median([typical_spread([own]) for own in logs] or [typical_spread([])])

    own = {key: usual(points) for key, points in cases.items()}
    overall = statistics.median(own.values()) if own else 0.0
    return {key: max(spread, overall) for key, spread in own.items()}


@functools.cache
def _t_quantile(degrees_of_freedom: float) -> float:
    return Estimate(0, 1, degrees_of_freedom).interval()[1]


def runs_of(points: Timeline, commit: str) -> set[str]:
    """The runs on whose scale a value is: its own, and that of its anchor."""
    own = points[commit]
    anchor = points.get(own.anchor or "", own)
    return {run for run in (own.run, anchor.run) if run}


def are_paired(points: Timeline, one: str, other: str) -> bool:
    """Whether two builds took turns: with each other, or with the anchor of the other's run."""
    first, second = points[one], points[other]
    # Most pairs are of one run, and publishing asks too often to make two sets for each.
    if first.run and first.run == second.run:
        return True
    direct = first.anchor == other or second.anchor == one
    return direct or not runs_of(points, one).isdisjoint(runs_of(points, other))


def _log_samples(point: Point) -> list[float]:
    return [math.log(sample) for sample in point.samples]


def _stand_apart(one: Point, other: Point, least: float) -> bool:
    fast, slow = (one, other) if one.seconds < other.seconds else (other, one)
    return slow.seconds >= fast.seconds * (1 + least) and (
        min(_kept(slow)) > max(_kept(fast)) * (1 + DEFAULT_THRESHOLD)
    )


def _kept(point: Point) -> list[float]:
    """Without the outer fifth of its samples on each side: one odd process hides no step."""
    cut = len(point.samples) // 5
    return sorted(point.samples)[cut : len(point.samples) - cut]


def _other_steps(cases: Mapping[CaseKey, Timeline], parents: Parents) -> Iterator[Step]:
    """Memory, leaks and failures don't drift with the machine's speed, so need no statistics."""
    for key, points in cases.items():
        for before, after in _neighbours(points, parents, lambda p: p.peak_bytes is not None):
            old, new = points[before].peak_bytes or 0, points[after].peak_bytes or 0
            if judge_memory([old], [new], LEAST_STEP) != "same":
                basis = _basis(points, before, after)
                yield Step(*key, "memory", before, after, basis, new / old if old else None)
        for before, after in _neighbours(points, parents, lambda p: p.status == "ok"):
            if (leaked := points[after].leaked_bytes) and not points[before].leaked_bytes:
                basis = _basis(points, before, after)
                yield Step(*key, "leak", before, after, basis, leaked_bytes=leaked)
        for before, after in _neighbours(points, parents, lambda p: p.status != "skipped"):
            if points[before].status != points[after].status:
                fails = points[after].status == "failed"
                kind: StepKind = "fails" if fails else "recovers"
                why = points[after if fails else before].detail
                yield Step(*key, kind, before, after, _basis(points, before, after), detail=why)


def _basis(points: Timeline, before: str, after: str) -> Basis:
    return "paired" if points[before].run and points[after].run else "unpaired"


def _neighbours(
    points: Timeline, parents: Parents, counts: Callable[[Point], bool]
) -> Iterator[tuple[str, str]]:
    """Each build that counts, after its nearest ancestor that does."""
    counted = {commit: None for commit, point in points.items() if counts(point)}
    return ((old, new) for new, old in predecessors(counted, parents).items())
