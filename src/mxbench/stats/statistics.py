"""From samples to estimates. Times are logarithms throughout, so that a ratio is a difference."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy
from scipy import special

# A spread measured on three processes is often far too small. It is blended with the spread that
# is typical of the run, which counts for this many processes and is never below the floor.
_PRIOR_WEIGHT = 3
LEAST_TYPICAL_SPREAD = 0.01
# Measuring stops when the interval is narrow, which favours one that is narrow by luck. In
# simulations, allowing for this many chances gives back the confidence that is claimed.
_LOOKS_ALLOWED_FOR = 2.5
# Of fewer values, trimming would leave too few to tell their spread.
_TRIMMED_SHARE, _LEAST_TO_TRIM = 0.2, 6
# For normal data: the standard deviation in units of the median absolute deviation. Of few values
# that deviation is too small, as if there were this many fewer (Croux and Rousseeuw, 1992).
_SPREAD_PER_DEVIATION, _VALUES_LOST = 1.4826, 0.8


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float
    degrees_of_freedom: float
    # If the error comes from a blended spread: the estimate from the case's own values alone.
    own: Estimate | None = None

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """The wider of two: the blend alone would flatter a case that is noisier than most."""
        reach = self._reach(confidence)
        if self.own:
            reach = max(reach, self.own._reach(1 - (1 - confidence) / _LOOKS_ALLOWED_FOR))
        return self.mean - reach, self.mean + reach

    def _reach(self, confidence: float) -> float:
        freedom = self.degrees_of_freedom
        return self.error * _student(freedom, confidence) if freedom else math.inf

    def p_value(self, beyond: float) -> float:
        """One-sided, against the truth lying no further from zero than `beyond`, on its side."""
        distance = (self.mean - beyond) * math.copysign(1, beyond)
        return float(special.stdtr(self.degrees_of_freedom, -distance / self.error))


def estimate(
    values: Sequence[float], typical: float, least_to_trim: int = _LEAST_TO_TRIM
) -> Estimate:
    """Yuen's trimmed mean of one value from each process: an odd process can't carry it."""
    ordered = sorted(values)
    cut = int(_TRIMMED_SHARE * len(ordered)) if len(ordered) >= least_to_trim else 0
    kept = ordered[cut : len(ordered) - cut]
    squares = _squares(kept + [kept[0], kept[-1]] * cut)
    mean, freedom = math.fsum(kept) / len(kept), len(kept) - 1
    own = Estimate(mean, math.sqrt(squares / max(1, freedom) / len(kept)), freedom)
    blended = (squares + _PRIOR_WEIGHT * typical**2) / (freedom + _PRIOR_WEIGHT)
    return Estimate(mean, math.sqrt(blended / len(kept)), freedom + _PRIOR_WEIGHT, own)


def typical_spread(cases: Iterable[Sequence[float]], least: float = LEAST_TYPICAL_SPREAD) -> float:
    """The standard deviation between processes that a case of this run tends to have."""
    variances = [_squares(values) / (len(values) - 1) for values in cases if len(values) > 1]
    return max(least, math.sqrt(median(variances)) if variances else 0)


def _squares(values: Sequence[float]) -> float:
    mean = math.fsum(values) / len(values)
    return math.fsum((value - mean) ** 2 for value in values)


@functools.cache
def _student(degrees_of_freedom: float, confidence: float) -> float:
    return float(special.stdtrit(degrees_of_freedom, (1 + confidence) / 2))


def levels(rounds: Sequence[Sequence[float]]) -> tuple[list[float], float]:
    """Each build's log time, from rounds of one sample for each build, with the drift taken out.

    Also gives the standard deviation, over two or more rounds, of the least certain difference.
    """
    # This runs between the turns, and on so few numbers NumPy takes as long as a sample.
    rows = [[math.log(seconds) for seconds in row] for row in rounds]
    if len(rows[0]) > 1:
        rough = [median(column) for column in zip(*rows, strict=True)]
        drifts = [median(map(operator.sub, row, rough)) for row in rows]
        rows = [[value - drift for value in row] for row, drift in zip(rows, drifts, strict=True)]
    columns = list(zip(*rows, strict=True))
    centres = [median(column) for column in columns]
    deviation = 2 * max(
        median(abs(value - centre) for value in column)
        for column, centre in zip(columns, centres, strict=True)
    )
    return centres, spread_from_deviation(deviation, len(rows))


def spread_from_deviation(deviation: float, count: int) -> float:
    """The standard deviation, from the median absolute deviation of this many values."""
    return _SPREAD_PER_DEVIATION * deviation * count / (count - _VALUES_LOST)


def without_drift(generations: Sequence[Sequence[float]]) -> list[list[float]]:
    """For each build, its log time in each generation, less what all builds shared in it."""
    logs = numpy.array(generations)
    if logs.shape[1] > 1:
        speed = logs.mean(axis=1, keepdims=True)
        logs = logs - speed + numpy.median(speed)
    return [list(map(float, column)) for column in logs.T]
