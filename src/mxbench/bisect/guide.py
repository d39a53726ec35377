"""Chooses the builds to try from a ranking of suspects, at a bounded cost if that is wrong."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping

# A search takes at most this many builds more than plain halving would.
SPARE_BUILDS = 4
# The least share of a case's suspicion that is spread evenly over all positions.
_DOUBT = 0.05
# A suspect with this share of what is left is worth a build right beside it.
_NOTABLE = 0.1


class Guide:
    """All cases of a bisection share one, so that those with one culprit ask for the same builds.

    Position `p` stands for a step between the builds `p - 1` and `p`.
    """

    def __init__(self, last: int) -> None:
        self._weights = [0.0] * (last + 1)
        self.has_suspects = False
        self._chosen: dict[tuple[int, int], int] = {}

    def add(self, suspicion: Mapping[int, float]) -> None:
        """One case's scores by position, which sum to at most 1."""
        self.has_suspects |= max(suspicion.values(), default=0) > _NOTABLE
        unexplained = 1 - (1 - _DOUBT) * sum(suspicion.values())
        positions = range(1, len(self._weights))
        for at in positions:
            self._weights[at] += (1 - _DOUBT) * suspicion.get(at, 0) + unexplained / len(positions)

    def pick(
        self,
        span: tuple[int, int],
        ends: tuple[int, int],
        tried: int,
        halve: Callable[[int, int], int],
    ) -> int:
        """The build to try in a span, after `tried` builds that led there from the `ends`.

        `halve` gives the build that plain halving tries in a span. Each of its builds that this
        search no longer needs pays for one of the guide's own.
        """
        (low, high), (start, end), saved = span, ends, 0
        while not low < (plain := halve(start, end)) < high:
            start, end = (plain, end) if plain <= low else (start, plain)
            saved += 1
        if tried - saved >= SPARE_BUILDS:
            return plain
        if (low, high) not in self._chosen:
            self._chosen[low, high] = self._beside_a_suspect(low, high) or plain
        return self._chosen[low, high]

    def _beside_a_suspect(self, low: int, high: int) -> int | None:
        """The build that best halves the suspicion. A culprit needs both of its neighbours built
        in the end, so only builds beside a suspect are considered."""
        weights = dict(enumerate(self._weights[low + 1 : high + 1], low + 1))
        whole = sum(weights.values())
        least = max(_NOTABLE, 1.5 / len(weights)) * whole
        notable = [at for at, weight in weights.items() if weight > least]
        up_to = dict(zip(weights, itertools.accumulate(weights.values()), strict=True))
        beside = [place for at in notable for place in (at - 1, at) if low < place < high]
        return min(beside, key=lambda place: abs(up_to[place] - whole / 2), default=None)
