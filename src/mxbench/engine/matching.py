"""The ratio of two builds, from the turns that found the core equally fast.

The reference loop only weighs a pair of calls, and never scales a time. So a build that slows the
loop down, as wide vector instructions can, is not excused by that.
"""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Sequence
from statistics import median

from ..stats import statistics
from ..suite.core.worker.reference_loop import Part

# A turn is held against this many of the other build's turns on either side. The loop does not feel
# a neighbour that takes memory bandwidth, so they must be near in time.
_PARTNERS = 5
# Two parts count half if the loops around them differ by this log ratio.
_HALF_WEIGHT_AT = 0.2


class MatchedTurns:
    """Takes the turns of two builds that alternate. Ask once each has had one."""

    def __init__(self) -> None:
        # The faster half of each turn's parts, fastest first. The others were cold or disturbed.
        self._turns: list[list[Part]] = []
        # For each turn, the weight of its best match.
        self._best: list[float] = []
        # The log ratio and the weight of each pair of parts, in order.
        self._pairs: list[tuple[float, float]] = []

    def add(self, turn: Sequence[Part]) -> None:
        """Each part is held against those of its rank, which are about as warm."""
        index, parts = len(self._turns), sorted(turn)[: (len(turn) + 1) // 2]
        self._turns.append(parts)
        self._best.append(0.0)
        for other in range(index - 1, -1, -2)[:_PARTNERS]:
            for earlier, part in zip(self._turns[other], parts, strict=False):
                step, weight = math.log(part.seconds / earlier.seconds), _likeness(earlier, part)
                bisect.insort(self._pairs, (step if index % 2 else -step, weight))
                for side in (other, index):
                    self._best[side] = max(self._best[side], weight)

    def log_ratio(self) -> float:
        """The second build over the first."""
        return _weighted_median(self._pairs)

    def matched_rounds(self) -> float:
        """What the rounds are worth: a turn that none of the other build's resembles is lost."""
        return sum(self._best) / 2

    def spread(self, centre: float) -> float:
        """The standard deviation of a matched round's log ratio, from two rounds on."""
        deviations = sorted((abs(step - centre), weight) for step, weight in self._pairs)
        return statistics.spread_from_deviation(_weighted_median(deviations), len(self._turns) // 2)

    def levels(self) -> tuple[float, float]:
        """Each build's log seconds per call, at the speed that the core had most of the time."""
        change = self.log_ratio()
        first = median(
            math.log(turn[0].seconds) - index % 2 * change for index, turn in enumerate(self._turns)
        )
        return first, first + change


def _likeness(*parts: Part) -> float:
    """1 if the core had one speed throughout these parts, and near 0 if it halved or doubled."""
    loops = [seconds for part in parts for seconds in (part.loop_before, part.loop_after)]
    return 1 / (1 + (math.log(max(loops) / min(loops)) / _HALF_WEIGHT_AT) ** 2)


def _weighted_median(ordered: Sequence[tuple[float, float]]) -> float:
    """Interpolated, so that with equal weights it is the usual median."""
    values, weights = zip(*ordered, strict=True)
    totals = list(itertools.accumulate(weights))
    middles = [total - weight / 2 for total, weight in zip(totals, weights, strict=True)]
    half = totals[-1] / 2
    above = bisect.bisect_left(middles, half, hi=len(middles) - 1)
    if not above:
        return float(values[0])
    share = (half - middles[above - 1]) / (middles[above] - middles[above - 1])
    return float(values[above - 1] + share * (values[above] - values[above - 1]))
