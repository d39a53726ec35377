"""Decides, one generation of processes after another, which cases changed and which need more.

A case is screened until it is clearly within the threshold, or seems beyond it. Then it is a
suspect, and only the generations after that can convict it: they are free of the luck that picked
it out of thousands, so the Benjamini-Hochberg rule over the suspects bounds false discoveries in
the whole suite.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..defaults import DEFAULT_THRESHOLD as DEFAULT_THRESHOLD
from .statistics import LEAST_TYPICAL_SPREAD, Estimate, estimate, typical_spread

Verdict = Literal["slower", "faster", "same", "inconclusive", "failed", "unsupported"]
MemoryVerdict = Literal["larger", "smaller", "same"]
# Why a case is inconclusive: it changed by about the threshold, is too noisy, or was not finished.
Doubt = Literal["threshold", "noise", "stopped"]

FALSE_DISCOVERY_RATE = 0.01
LEAST_SCREENINGS, _MOST_SCREENINGS = 3, 16
# The numbers of confirming generations at which a suspect is tested. More effort adds later ones.
_LOOKS, _LATER_LOOKS = (3, 5, 8), (12, 18, 27, 40, 60)
# A suspect that noise keeps unconfirmed, though it lies well beyond the threshold, gets this many
# more looks. They have this share of the chance to err.
_EXTRA_LOOKS, _SHARE_OF_EXTRA_LOOKS = 2, 0.2
_MOST_EFFORT = 4.0
# A change that is known to lie below this many thresholds, and to either side of one, is given up
# after this many generations: only very many more would place it.
_NEAR_THE_THRESHOLD, _GENERATIONS_NEAR_THE_THRESHOLD = 1.6, 5
# Its interval must also start this many thresholds from no change. To stop as soon as an interval
# leaves that out would pick the very intervals that are wrong.
_CLEAR_OF_NO_CHANGE = 0.1
# The share of all generations that must show a change.
_LEAST_AGREEMENT = 0.75
# A process's bias seldom reaches a quarter, so such a change needs two generations a stage.
_GROSS, _GROSS_GENERATIONS = math.log(1.25), 2
# Where few cases are suspects, a streak of luck explains more of them, and patience costs little.
_RARE_SHARE, _GENERATIONS_WHEN_RARE = 0.1, 8
# Where this share of the cases, and this many, exceed the threshold by this much in their first
# generation, luck explains few of them, and that one is screening enough.
_COMMON_SHARE, _LEAST_IF_COMMON, _STRIKING = 0.25, 50, math.log(1.05)
_PAGE_BYTES = 4096


@dataclass(eq=False)
class Trial:
    """One case's evidence: the log of new time over base time, from each generation."""

    log_ratios: list[float] = field(default_factory=list)
    verdict: Verdict | None = None
    # How many generations had passed when it became a suspect.
    screenings: int | None = None
    # The log ratios that made it one.
    grounds: Sequence[float] = ()
    p_value: float = 1.0

    @classmethod
    def suspected(cls, grounds: Sequence[float]) -> Trial:
        """A trial that earlier measurements have screened, if there are any."""
        return cls(screenings=0, grounds=grounds) if grounds else cls()


class Judge:
    def __init__(
        self,
        trials: Sequence[Trial],
        threshold: float = DEFAULT_THRESHOLD,
        false_discovery_rate: float = FALSE_DISCOVERY_RATE,
    ) -> None:
        self._trials = trials
        self._false_discovery_rate = false_discovery_rate
        self.threshold = threshold
        self.effort = effort_for(threshold)
        self._limit = math.log1p(threshold)
        self._typical = self._least_typical = LEAST_TYPICAL_SPREAD / self.effort
        self._screenings_if_striking = _GROSS_GENERATIONS
        self._looks = _LOOKS + tuple(n for n in _LATER_LOOKS if n <= _LOOKS[-1] * self.effort)
        self._extra_looks = tuple(n for n in _LATER_LOOKS if n > self._looks[-1])[:_EXTRA_LOOKS]

    def estimate(self, trial: Trial) -> Estimate:
        return estimate(trial.log_ratios, self._typical)

    def doubt(self, trial: Trial) -> Doubt:
        """Why a trial is inconclusive, or has no verdict."""
        if not trial.verdict:
            return "stopped"
        low, high = self.estimate(trial).interval()
        is_known = low > 0 or high < 0 or high - low <= self._limit
        return "threshold" if is_known and max(-low, high) < 2 * self._limit else "noise"

    def generations_to_come(self, trial: Trial) -> int:
        """What an undecided trial needs at least, so that none of them will be wasted."""
        count = len(trial.log_ratios)
        if trial.screenings is not None:
            ends = (trial.screenings + look for look in self._looks_for(trial) + self._extra_looks)
            return next((end for end in ends if end > count), count + 1) - count
        seems_changed = count and abs(self.estimate(trial).mean) > self._limit
        return max(1, LEAST_SCREENINGS - count) + bool(seems_changed)

    def generations_likely(self, log_ratios: Sequence[float]) -> float:
        """How many a case with these readings tends to take in all."""
        if not log_ratios:
            return LEAST_SCREENINGS + 2 * self.effort
        found, count = estimate(log_ratios, self._typical), len(log_ratios)
        size, most = abs(found.mean) / self._limit, _MOST_SCREENINGS * self.effort
        if _is_gross(log_ratios):
            usual: float = self._screenings_if_striking + _GROSS_GENERATIONS
        elif size > 3:
            usual = self._screenings_if_striking + _LOOKS[0]
        else:
            usual = LEAST_SCREENINGS + self.effort * (0.5 if size < 0.5 else 4)
        # A case that has outlasted its like tends to take a few more.
        return usual if count < usual else min(count + 3, max(count + 1, most))

    def review(self) -> None:
        """Give the verdicts that the evidence allows. Call it after each generation."""
        readings = (trial.log_ratios for trial in self._trials)
        self._typical = typical_spread(readings, self._least_typical)
        undecided = [trial for trial in self._trials if not trial.verdict]
        self._screen_by_first_generation(undecided)
        for trial in undecided:
            if trial.screenings is None:
                self._screen(trial)
            else:
                self._test(trial, trial.screenings)
        self._convict()
        for trial in undecided:
            trial.verdict = trial.verdict or self._acquittal(trial)

    def _screen_by_first_generation(self, undecided: Sequence[Trial]) -> None:
        """It waits for the second, since only two generations tell the typical spread."""
        fresh = [t for t in undecided if t.screenings is None and len(t.log_ratios) == 2]
        striking = [t for t in fresh if self._seem_beyond(t.log_ratios[:1], _STRIKING)]
        if len(striking) >= max(_LEAST_IF_COMMON, _COMMON_SHARE * len(fresh)):
            self._screenings_if_striking = 1
            for trial in striking:
                trial.screenings, trial.grounds = 1, tuple(trial.log_ratios[:1])

    def _screen(self, trial: Trial) -> None:
        if len(trial.log_ratios) >= _GROSS_GENERATIONS and self._seem_beyond(trial.log_ratios):
            trial.screenings, trial.grounds = len(trial.log_ratios), tuple(trial.log_ratios)

    def _seem_beyond(self, log_ratios: Sequence[float], by: float = 0.0) -> bool:
        """Whether they exceed the threshold `by` that much, and half of it significantly."""
        found = estimate(log_ratios, self._typical)
        return abs(found.mean) > self._limit + by and found.p_value(self._margin(found)) < 0.05

    def _test(self, trial: Trial, screenings: int) -> None:
        confirming, looks = trial.log_ratios[screenings:], self._looks_for(trial)
        # Each look is one more chance to err, so they share the rate.
        shares = dict.fromkeys(looks, (1 - _SHARE_OF_EXTRA_LOOKS) / len(looks))
        shares |= dict.fromkeys(self._extra_looks, _SHARE_OF_EXTRA_LOOKS / _EXTRA_LOOKS)
        if share := shares.get(len(confirming)):
            margin = self._margin(estimate(trial.grounds, self._typical))
            trial.p_value = min(1.0, estimate(confirming, self._typical).p_value(margin) / share)

    def _convict(self) -> None:
        suspects = [trial for trial in self._trials if trial.screenings is not None]
        begun = sum(bool(trial.log_ratios) for trial in self._trials)
        least = _GENERATIONS_WHEN_RARE if len(suspects) < _RARE_SHARE * begun else 0
        bound = _benjamini_hochberg([t.p_value for t in suspects], self._false_discovery_rate)
        # The bound rises as others are confirmed, and then holds for those given up earlier too.
        for trial in (t for t in suspects if t.verdict in (None, "inconclusive")):
            if trial.p_value <= bound and len(trial.log_ratios) >= least:
                found = self.estimate(trial)
                low, high = found.interval()
                if abs(found.mean) > self._limit and low * high > 0 and self._most_agree(trial):
                    trial.verdict = "slower" if found.mean > 0 else "faster"

    def _most_agree(self, trial: Trial) -> bool:
        """Some kernels run at one of two speeds, by luck. A mean of those is no change."""
        margin = self._margin(self.estimate(trial))
        agreeing = sum(value / margin > 1 for value in trial.log_ratios)
        return agreeing >= _LEAST_AGREEMENT * len(trial.log_ratios)

    def _acquittal(self, trial: Trial) -> Verdict | None:
        count = len(trial.log_ratios)
        if count < LEAST_SCREENINGS:
            return None
        found = self.estimate(trial)
        low, high = found.interval()
        if max(-low, high) <= self._limit:
            return "same"
        least, greatest = max(low, -high) / self._limit, max(-low, high) / self._limit
        is_near = least > _CLEAR_OF_NO_CHANGE and greatest < _NEAR_THE_THRESHOLD
        if trial.screenings is not None and abs(found.mean) > self._limit:
            is_far = abs(found.mean) > _NEAR_THE_THRESHOLD * self._limit
            last = _LOOKS[1] if is_near else (self._extra_looks if is_far else self._looks)[-1]
            most: float = max(trial.screenings + last, _GENERATIONS_WHEN_RARE)
        elif is_near:
            most = _GENERATIONS_NEAR_THE_THRESHOLD
        else:
            most = _MOST_SCREENINGS * self.effort
        return "inconclusive" if count >= most else None

    def _margin(self, found: Estimate) -> float:
        """Two copies of one library differ a little in every process, so zero is no fair null."""
        return math.copysign(self._limit / 2, found.mean)

    def _looks_for(self, trial: Trial) -> tuple[int, ...]:
        return (_GROSS_GENERATIONS, *self._looks) if _is_gross(trial.grounds) else self._looks


def effort_for(threshold: float) -> float:
    """A threshold below the default buys this many times the samples and generations."""
    return min(_MOST_EFFORT, max(1.0, DEFAULT_THRESHOLD / threshold))


def judge_memory(base: Sequence[int], new: Sequence[int], threshold: float) -> MemoryVerdict:
    """Peak bytes changed if they did in every reading, by over the threshold and a page."""

    def exceeds(more: Sequence[int], less: Sequence[int]) -> bool:
        return min(more) > max(max(less) * (1 + threshold), max(less) + _PAGE_BYTES)

    return "larger" if exceeds(new, base) else "smaller" if exceeds(base, new) else "same"


def _benjamini_hochberg(p_values: Sequence[float], rate: float) -> float:
    """The largest p-value that is a discovery. SciPy's version takes a second to import."""
    ranked = enumerate(sorted(p_values), start=1)
    return max((p for rank, p in ranked if p <= rate * rank / len(p_values)), default=-1.0)


def _is_gross(log_ratios: Sequence[float]) -> bool:
    return min(log_ratios) > _GROSS or max(log_ratios) < -_GROSS
