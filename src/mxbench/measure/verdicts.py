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
from .statistics import Estimate, estimate, typical_spread

Verdict = Literal["slower", "faster", "same", "inconclusive", "failed", "unsupported"]
MemoryVerdict = Literal["larger", "smaller", "same"]

FALSE_DISCOVERY_RATE = 0.01
LEAST_SCREENINGS, _MOST_SCREENINGS = 3, 12
# A change this near the threshold, as a share of it, won't be placed on one side by a few more.
_ON_THE_THRESHOLD, _MOST_SCREENINGS_ON_THE_THRESHOLD = 0.35, 7
# The numbers of confirming generations at which a suspect is tested.
_LOOKS = (4, 8)
# The share of all generations that must show a change.
_LEAST_AGREEMENT = 0.75
# A process's bias seldom reaches a factor of 2, so such a change needs two generations a stage.
_GROSS, _GROSS_GENERATIONS = math.log(2), 2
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
        self._limit = math.log1p(threshold)
        self._typical = typical_spread(())

    def estimate(self, trial: Trial) -> Estimate:
        return estimate(trial.log_ratios, self._typical)

    def generations_to_come(self, trial: Trial) -> int:
        """What an undecided trial is likely to need still."""
        count = len(trial.log_ratios)
        if trial.screenings is not None:
            ends = (trial.screenings + look for look in _looks(trial))
            return next(end for end in ends if end > count) - count
        seems_changed = count and abs(self.estimate(trial).mean) > self._limit
        return max(1, LEAST_SCREENINGS - count) + (_looks(trial)[0] if seems_changed else 0)

    def review(self) -> None:
        """Give the verdicts that the evidence allows. Call it after each generation."""
        self._typical = typical_spread(trial.log_ratios for trial in self._trials)
        undecided = [trial for trial in self._trials if not trial.verdict]
        for trial in undecided:
            if trial.screenings is None:
                self._screen(trial)
            else:
                self._test(trial, trial.screenings)
        self._convict()
        for trial in undecided:
            trial.verdict = trial.verdict or self._acquittal(trial)

    def _screen(self, trial: Trial) -> None:
        least = _GROSS_GENERATIONS if _is_gross(trial.log_ratios) else LEAST_SCREENINGS
        if len(trial.log_ratios) < least:
            return
        found = self.estimate(trial)
        if abs(found.mean) > self._limit and found.p_value(self._margin(found)) < 0.05:
            trial.screenings, trial.grounds = len(trial.log_ratios), tuple(trial.log_ratios)

    def _test(self, trial: Trial, screenings: int) -> None:
        confirming, looks = trial.log_ratios[screenings:], _looks(trial)
        if len(confirming) in looks:
            margin = self._margin(estimate(trial.grounds, self._typical))
            p_value = estimate(confirming, self._typical).p_value(margin)
            trial.p_value = min(1.0, p_value * len(looks))  # each look is one more chance to err

    def _convict(self) -> None:
        suspects = [trial for trial in self._trials if trial.screenings is not None]
        if not any(trial.p_value < 1 and not trial.verdict for trial in suspects):
            return
        from scipy.stats import false_discovery_control  # slow to import, and often not needed

        rates = false_discovery_control([trial.p_value for trial in suspects])
        for trial, rate in zip(suspects, rates, strict=True):
            if not trial.verdict and rate <= self._false_discovery_rate:
                mean = self.estimate(trial).mean
                if abs(mean) > self._limit and self._most_agree(trial):
                    trial.verdict = "slower" if mean > 0 else "faster"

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
        if trial.screenings is not None:
            most = trial.screenings + _LOOKS[-1]
        elif abs(abs(found.mean) / self._limit - 1) < _ON_THE_THRESHOLD and not low <= 0 <= high:
            most = _MOST_SCREENINGS_ON_THE_THRESHOLD
        else:
            most = _MOST_SCREENINGS
        return "inconclusive" if count >= most else None

    def _margin(self, found: Estimate) -> float:
        """Two copies of one library differ a little in every process, so zero is no fair null."""
        return math.copysign(self._limit / 2, found.mean)


def judge_memory(base: Sequence[int], new: Sequence[int], threshold: float) -> MemoryVerdict:
    """Peak bytes changed if they did in every process, by over the threshold and a page."""

    def exceeds(more: Sequence[int], less: Sequence[int]) -> bool:
        return min(more) > max(max(less) * (1 + threshold), max(less) + _PAGE_BYTES)

    return "larger" if exceeds(new, base) else "smaller" if exceeds(base, new) else "same"


def _looks(trial: Trial) -> tuple[int, ...]:
    gross = _is_gross(trial.grounds or trial.log_ratios)
    return (_GROSS_GENERATIONS, *_LOOKS) if gross else _LOOKS


def _is_gross(log_ratios: Sequence[float]) -> bool:
    return min(log_ratios) > _GROSS or max(log_ratios) < -_GROSS
