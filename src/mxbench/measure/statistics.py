"""From samples to estimates. Times are logarithms throughout, so that a ratio is a difference."""

from __future__ import annotations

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
_LEAST_TYPICAL_SPREAD = 0.01
_TRIMMED_SHARE = 0.2
# For normal data: the standard deviation in units of the median absolute deviation, times the
# median's loss of precision against the mean.
_MEDIAN_ERROR_PER_DEVIATION = 1.4826 * 1.2533


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float
    degrees_of_freedom: float

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        reach = self.error * float(special.stdtrit(self.degrees_of_freedom, (1 + confidence) / 2))
        return self.mean - reach, self.mean + reach

    def p_value(self, beyond: float) -> float:
        """One-sided, against the truth lying no further from zero than `beyond`, on its side."""
        distance = (self.mean - beyond) * math.copysign(1, beyond)
        return float(special.stdtr(self.degrees_of_freedom, -distance / self.error))


def estimate(values: Sequence[float], typical: float) -> Estimate:
    """Yuen's trimmed mean of one value from each process: an odd process can't carry it."""
    ordered = sorted(values)
    cut = int(_TRIMMED_SHARE * len(ordered))
    kept = ordered[cut : len(ordered) - cut]
    winsorised = numpy.clip(ordered, kept[0], kept[-1])
    squares = float(((winsorised - winsorised.mean()) ** 2).sum())
    freedom = len(kept) - 1 + _PRIOR_WEIGHT
    variance = (squares + _PRIOR_WEIGHT * typical**2) / freedom
    return Estimate(sum(kept) / len(kept), math.sqrt(variance / len(kept)), freedom)


def typical_spread(cases: Iterable[Sequence[float]]) -> float:
    """The standard deviation between processes that a case of this run tends to have."""
    spreads = [numpy.std(values, ddof=1) for values in cases if len(values) > 1]
    return max(_LEAST_TYPICAL_SPREAD, float(numpy.median(spreads)) if spreads else 0)


def levels(rounds: Sequence[Sequence[float]]) -> tuple[list[float], float]:
    """Each build's log time, from rounds of one sample for each build, with the drift taken out.

    Also gives the standard error of the least certain difference between two builds.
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
    return centres, _MEDIAN_ERROR_PER_DEVIATION * deviation / math.sqrt(len(rows))


def without_drift(generations: Sequence[Sequence[float]]) -> list[list[float]]:
    """For each build, its log time in each generation, less what all builds shared in it."""
    logs = numpy.array(generations)
    if logs.shape[1] > 1:
        speed = logs.mean(axis=1, keepdims=True)
        logs = logs - speed + numpy.median(speed)
    return [list(map(float, column)) for column in logs.T]
