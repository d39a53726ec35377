"""The one rule for "changed": from each case's log ratios, one for each generation, to its verdict.

Its guarantee: of the cases that it calls changed and wants no more generations of, at most 1 in 100
is expected to lie within half the threshold, however early measuring stops. So where nothing
changed, 99 comparisons in 100 raise no alarm at all. That holds for noise that is roughly normal,
and for a kernel that runs at one of two speeds by the luck of its process. A 95% interval holds the
truth about that often, and `same` means that this interval lies within the threshold.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal, TypeVar

from scipy import special

Key = TypeVar("Key", bound=Hashable)
Verdict = Literal["slower", "faster", "same", "inconclusive", "failed", "unsupported"]
MemoryVerdict = Literal["larger", "smaller", "same"]
# Why a case is inconclusive: it changed by about the threshold, is too noisy, or was not finished.
Doubt = Literal["threshold", "noise", "stopped"]

FALSE_DISCOVERY_RATE = 0.01
LEAST_GENERATIONS, _MOST_GENERATIONS, _MOST_IF_CHANGED = 3, 16, 48
# A few generations often agree by luck. So a case's spread is blended with the run's, which counts
# for this many generations, and is never taken to be below this share of the threshold.
_PRIOR_WEIGHT, _LEAST_SPREAD = 3, 0.2
# Measuring stops when an interval is narrow, which favours one that is narrow by luck. So it must
# also hold at this confidence by the case's own spread alone.
_CONFIDENCE, _OWN_CONFIDENCE = 0.95, 0.98
# One generation in this many is cut from each end, so that an odd process can't carry the mean.
_TRIM_ONE_IN = 6
# Two processes of a kernel with two speeds show it as slower at most this often.
_LUCK = 0.25
_PAGE_BYTES = 4096


@dataclass(frozen=True)
class Estimate:
    """Yuen's trimmed mean of one value from each generation."""

    mean: float
    # The generations that were not trimmed, and the squared deviations that tell their spread.
    count: int
    squares: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Estimate:
        cut = len(values) // _TRIM_ONE_IN
        kept = sorted(values)[cut : len(values) - cut]
        return cls(sum(kept) / len(kept), len(kept), _squares(kept + [kept[0], kept[-1]] * cut))

    def reach(self, typical: float, confidence: float = _CONFIDENCE) -> float:
        """Half of Student's interval, with the spread blended with a `typical` one."""
        return self._error(typical) * _student(self.count - 1 + _PRIOR_WEIGHT, confidence)

    def own_reach(self, confidence: float = _OWN_CONFIDENCE) -> float:
        if not (freedom := self.count - 1):
            return 0.0
        return math.sqrt(self.squares / freedom / self.count) * _student(freedom, confidence)

    def chance_within(self, margin: float, typical: float) -> float:
        """The p-value against a truth that lies within `margin` of zero."""
        errors = (abs(self.mean) - margin) / self._error(typical)
        return float(special.stdtr(self.count - 1 + _PRIOR_WEIGHT, -errors))

    def _error(self, typical: float) -> float:
        squares = self.squares + _PRIOR_WEIGHT * typical**2
        return math.sqrt(squares / (self.count - 1 + _PRIOR_WEIGHT) / self.count)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    # The log of new over base, and its 95% interval.
    log_ratio: float
    low: float
    high: float
    # The further generations that it needs at least. Until there are none, the verdict may change.
    wanted: int = 0
    doubt: Doubt | None = None

    @property
    def is_change(self) -> bool:
        return self.verdict in ("slower", "faster")

    @property
    def of_memory(self) -> MemoryVerdict | None:
        words: dict[str, MemoryVerdict] = {"slower": "larger", "faster": "smaller", "same": "same"}
        return words.get(self.verdict)


def judge(
    cases: Mapping[Key, Sequence[float]],
    threshold: float,
    share: float = 1.0,
    least: int = LEAST_GENERATIONS,
) -> dict[Key, Judgement]:
    """Judge all cases of one pair of builds together. Those with no log ratio are left out.

    If the cases are a `share` of a selection, they get that share of its false discoveries.
    """
    limit = math.log1p(threshold)
    typical = max(typical_spread(cases.values()), _LEAST_SPREAD * limit)
    trials = {key: _Trial(values, limit, typical) for key, values in cases.items() if values}
    rate = FALSE_DISCOVERY_RATE * share
    bound = _benjamini_hochberg([trial.chance for trial in trials.values()], rate)
    return {key: trial.judgement(bound, least) for key, trial in trials.items()}


def judge_memory(
    cases: Mapping[Key, tuple[Sequence[int], Sequence[int]]], threshold: float, share: float = 1.0
) -> dict[Key, Judgement]:
    """The same rule for the base's and the new build's peak bytes in each generation.

    A peak does not drift with the machine, so readings that show no change need no repeating.
    """
    # With this much added to both, a change must exceed the threshold by a page.
    slack, limit = _PAGE_BYTES / threshold, math.log1p(threshold)
    ratios = {
        key: [math.log((new + slack) / (base + slack)) for base, new in zip(*peaks, strict=False)]
        for key, peaks in cases.items()
    }
    return {
        key: found
        if max(map(abs, ratios[key])) > limit
        else replace(found, verdict="same", wanted=0, doubt=None)
        for key, found in judge(ratios, threshold, share, least=1).items()
    }


def typical_spread(cases: Iterable[Sequence[float]]) -> float:
    """The standard deviation between generations that a case of this run tends to have."""
    estimates = (Estimate.of(values) for values in cases if len(values) > 1)
    variances = [found.squares / (found.count - 1) for found in estimates]
    return math.sqrt(median(variances)) if variances else 0.0


class _Trial:
    """One case's evidence."""

    def __init__(self, values: Sequence[float], limit: float, typical: float) -> None:
        found = Estimate.of(values)
        self._count, self._limit, self._mean = len(values), limit, found.mean
        self._reach = max(found.reach(typical), found.own_reach())
        # The chance of such values without a change, and the chance that two speeds gave them.
        self.chance = self._luck = 1.0
        self._is_one_sided = False
        if abs(found.mean) <= limit:
            return
        along = [value * math.copysign(1, found.mean) for value in values]
        # A build that is slower in only some processes has a wide spread, but is never faster.
        ahead, behind = sum(v > limit for v in along), sum(v < -limit for v in along)
        self._is_one_sided = not behind
        by_signs = _over_looks(_at_least(ahead, ahead + behind, 0.5), ahead + behind, first=8)
        # Two copies of one library differ a little in every process, so zero is no fair null.
        by_size = _over_looks(found.chance_within(limit / 2, typical), len(values), first=4)
        showing = sum(value > abs(found.mean) / 2 for value in along)
        self.chance = min(by_size, by_signs)
        # Luck may go either way, and has about as much of a chance again at later looks.
        self._luck = min(4 * _at_least(showing, len(values), _LUCK), by_signs)

    def judgement(self, bound: float, least: int) -> Judgement:
        size, reach, limit, count = abs(self._mean), self._reach, self._limit, self._count
        seems_changed = size > max(limit, reach)
        is_promising = size > limit + min(reach / 2, limit) and (size > reach or self._is_one_sided)
        may_go_on = count < (_MOST_IF_CHANGED if is_promising else _MOST_GENERATIONS)

        def given(verdict: Verdict, wanted: int = 0, doubt: Doubt | None = None) -> Judgement:
            return Judgement(
                verdict, self._mean, self._mean - reach, self._mean + reach, wanted, doubt
            )

        if count < least:
            return given("inconclusive", least - count, "stopped")
        if seems_changed and self.chance <= bound and (self._luck <= bound or may_go_on):
            # Each generation that shows the change divides luck's chance by at most this.
            wanted = max(0, math.ceil(math.log(bound / self._luck, _LUCK)))
            return given("slower" if self._mean > 0 else "faster", wanted)
        if size + reach <= limit:
            return given("same")
        # Only very many more generations would tell on which side of the threshold it lies.
        if reach <= limit / 2 and size - reach <= limit and count > least:
            return given("inconclusive", doubt="threshold")
        if may_go_on:
            return given("inconclusive", 1, "stopped")
        return given("inconclusive", doubt="threshold" if size + reach < 2 * limit else "noise")


def _over_looks(chance: float, count: int, first: int) -> float:
    """Each generation from the `first` is a chance to err. Its share falls as 1, 1/2, 1/3, ..."""
    all_shares = math.log(_MOST_IF_CHANGED) + 0.6
    return min(1.0, chance * max(1, count - first + 1) * all_shares)


def _at_least(hits: int, tries: int, chance: float) -> float:
    return float(special.bdtrc(hits - 1, tries, chance)) if hits else 1.0


def _benjamini_hochberg(chances: Sequence[float], rate: float) -> float:
    """The chance up to which a case is a discovery. SciPy's version takes a second to import."""
    ranked = enumerate(sorted(chances), start=1)
    found = max((rank for rank, own in ranked if own <= rate * rank / len(chances)), default=1)
    return rate * found / max(1, len(chances))


def _squares(values: Sequence[float]) -> float:
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values)


@functools.cache
def _student(freedom: int, confidence: float) -> float:
    return float(special.stdtrit(freedom, (1 + confidence) / 2))
