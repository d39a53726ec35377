"""How builds take turns on a case that they have loaded."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..suite.core.timer import calls_per_sample
from . import statistics
from .worker import Worker

# After another build's turn, caches are cold: a call of 0.2 ms then takes 0.7 ms, and needs three
# calls to recover. So a turn opens with untimed calls, unless one call dwarfs that cost.
_MOST_LEAD_IN_CALLS, _LEAD_IN_SECONDS, _NO_LEAD_IN_FROM_SECONDS = 3, 0.002, 0.005
# The last of that cost takes a dozen calls to go. It cancels between builds of like speed, but
# shrinks a large ratio. So a much faster build leads in for as long as the slowest one's call.
_MOST_LONG_LEAD_IN_CALLS, _LONG_LEAD_IN_SECONDS = 12, 0.006
_LEAST_ROUNDS, _LEAST_ROUNDS_WHEN_HURRIED, _MOST_ROUNDS = 3, 2, 16
# Sampling stops at this precision, or after this long for each build, whichever comes first.
# A process's own bias is larger than this precision, so more rounds would add next to nothing.
_PRECISION = 0.015
_SECONDS_PER_BUILD = 0.006
# Two builds that lie far apart, as a log ratio, need only a tenth of the distance in precision.
_RELATIVE_PRECISION = 0.1
# Where a case's processes disagree, turns may last this many times as long, until the samples'
# noise is this share of the disagreement. What remains is bias, and takes more processes.
_PATIENCE, _SHARE_OF_DISAGREEMENT = 2.5, 0.5


@dataclass(frozen=True)
class Pace:
    """The untimed and the timed calls of one turn."""

    lead_in: int
    calls: int


def paces(rough_seconds: Mapping[str, float]) -> dict[str, Pace]:
    """Builds within a factor of 2 share a pace, or the pace itself would set them apart."""
    found: dict[str, Pace] = {}
    reference = 0.0
    long_lead_in_seconds = min(max(rough_seconds.values()), _LONG_LEAD_IN_SECONDS)
    for key in sorted(rough_seconds, key=rough_seconds.__getitem__):
        if rough_seconds[key] > 2 * reference:
            reference = rough_seconds[key]
        lead_in = max(1, min(_MOST_LEAD_IN_CALLS, round(_LEAD_IN_SECONDS / reference)))
        if long_lead_in_seconds > _MOST_LEAD_IN_CALLS * reference:
            lead_in = min(_MOST_LONG_LEAD_IN_CALLS, int(long_lead_in_seconds / reference))
        needless = reference >= _NO_LEAD_IN_FROM_SECONDS or len(rough_seconds) == 1
        lead_in = 0 if needless else lead_in
        # Once the lead-in is paid for, a second timed call is the cheapest precision there is.
        found[key] = Pace(lead_in, max(calls_per_sample(reference), min(lead_in, 2)))
    return found


def take_turns(
    workers: Mapping[str, Worker],
    pace: Mapping[str, Pace],
    effort: float,
    disagreement: float = 0.0,
    warm_up: Callable[[str], object] | None = None,
) -> dict[str, float]:
    """Each build's log seconds per call, from rounds of one sample each.

    The order is a cycle, so that every turn follows as many of the others' as any other does. In
    the mirrored order A B B A, a build sometimes follows itself, and is then faster.
    `disagreement` is the spread of earlier processes, if it keeps the case from a verdict.
    With `warm_up`, each build warms up within its first turn, in place of leading in.
    """
    most = effort * (_PATIENCE if disagreement else 1)
    precision = max(_PRECISION / effort, _SHARE_OF_DISAGREEMENT * disagreement)
    # By the calls' own time, so that a busy machine gets as many rounds as an idle one.
    seconds_left = most * _SECONDS_PER_BUILD * len(workers)
    calls = [pace[key].lead_in + pace[key].calls for key in workers]
    rounds: list[list[float]] = []

    def turn(key: str) -> float:
        just_warmed = False
        if warm_up and not rounds:
            warm_up(key)
            just_warmed = True
        return float(workers[key].request("sample", **vars(pace[key]), just_warmed=just_warmed))

    while True:
        rounds.append([turn(key) for key in workers])
        seconds_left -= sum(map(operator.mul, calls, rounds[-1]))
        if len(rounds) < effort * _LEAST_ROUNDS_WHEN_HURRIED:
            continue
        levels, error = statistics.levels(rounds)
        distance = abs(levels[0] - levels[1]) if len(levels) == 2 else 0
        is_obvious = _RELATIVE_PRECISION * distance >= max(error, precision)
        is_precise = error <= precision and len(rounds) >= effort * _LEAST_ROUNDS + bool(
            disagreement
        )
        if is_obvious or is_precise or seconds_left < 0 or len(rounds) >= most * _MOST_ROUNDS:
            return dict(zip(workers, levels, strict=True))
