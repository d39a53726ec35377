"""When the builds have had enough rounds of turns."""

from __future__ import annotations

import math
from collections import deque
from statistics import median

LEAST_ROUNDS, MOST_ROUNDS = 2, 24
# A few rounds often agree by luck. So the spread of recent cases counts for this many rounds.
_WEIGHT_OF_RECENT_CASES, _RECENT_CASES, _ASSUMED_SPREAD = 3, 32, 0.03


class MachineNoise:
    """How far the rounds of a case have lately disagreed. It changes from minute to minute."""

    def __init__(self) -> None:
        self._spreads = deque([_ASSUMED_SPREAD], _RECENT_CASES)

    def note(self, spread: float) -> None:
        """Give that of the first rounds, since turns tend to end when later ones agree by luck."""
        self._spreads.append(spread)

    def error(self, spread: float, rounds: float) -> float:
        """The standard error of the median of rounds that have this spread."""
        if rounds < 1:
            return math.inf
        squares = spread**2 * (rounds - 1) + median(self._spreads) ** 2 * _WEIGHT_OF_RECENT_CASES
        variance = squares / (rounds - 1 + _WEIGHT_OF_RECENT_CASES)
        return math.sqrt(math.pi / 2 * variance / rounds)
