"""How two builds take turns when their ratio is to be judged.

Noise only ever adds time, and so do the caches that the other build left cold. So a turn is a few
calls timed one by one, and the faster half counts. `matching` makes a ratio of those, from fewer
calls than means need. A history stores means, which `turns` takes.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean

from ..defaults import DEFAULT_THRESHOLD
from ..stats.verdicts import effort_for
from ..suite.core.worker.reference_loop import Part
from .matching import MatchedTurns
from .rounds import LEAST_ROUNDS, MOST_ROUNDS, MachineNoise
from .worker import Worker

# Shorter calls are timed several to a part.
_LEAST_PART_SECONDS = 0.00006
# A turn has some warm parts, and as many more as fit in the time that the caches take to warm.
_WARM_PARTS, _COLD_SECONDS, _LEAST_PARTS, _MOST_PARTS = 4, 0.00065, 5, 10
# Cold caches matter less to a longer call: from these lengths on, a turn has two calls, and one.
_TWO_CALLS_FROM_SECONDS, _ONE_CALL_FROM_SECONDS = 0.0015, 0.005
# What remains of the cold start cancels between builds of like speed, but shrinks a large ratio.
# So the turn of a much faster build lasts as long as the other's call, within these limits.
_MOST_PARTS_IF_FASTER, _MOST_SECONDS_IF_FASTER = 12, 0.006
# After a warm-up, each part reads the full clock. For a shorter call, that eats what is saved.
_WARM_UP_COUNTS_FROM_SECONDS = 0.0003

# Past this precision, or this time, another generation tells more than further rounds would.
_PRECISION, _SECONDS_PER_BUILD = 0.04, 0.017
# A change needs only this share of its distance from half the threshold, where it is tested.
_RELATIVE_PRECISION = 0.4

# The means may tell another ratio than the fastest calls. This much, or this share of the change,
# is worth a look. So many standard errors get it more rounds, and then so many confirm it.
_UNEVEN, _UNEVEN_SHARE = 0.05, 0.25
_ERRORS_TO_LOOK, _ROUNDS_TO_LOOK, _ERRORS_TO_CONFIRM = 1.5, 8, 2.5

Turn = list[Part]


@dataclass(frozen=True)
class Foreknowledge:
    """What is known before the first round."""

    # Each build's seconds per call, roughly.
    seconds: Mapping[str, float]
    noise: MachineNoise
    # How far apart earlier processes put the builds, as a log ratio.
    distance: float = math.inf
    # What it took to load the case into one build. Sampling for as long beats loading it again.
    loading_seconds: float = 0.0


@dataclass(frozen=True)
class Pace:
    """The parts of one turn, and the calls of each."""

    parts: int
    calls: int


def paces(rough_seconds: Mapping[str, float]) -> dict[str, Pace]:
    """Builds within a factor of 2 share a pace, or the pace itself would set them apart."""
    fast, slow = sorted(rough_seconds.values())
    return {
        key: _pace(fast if slow <= 2 * fast else seconds, slow)
        for key, seconds in rough_seconds.items()
    }


def _pace(seconds: float, slower_seconds: float) -> Pace:
    if seconds >= _ONE_CALL_FROM_SECONDS:
        return Pace(1, 1)
    calls = max(1, round(_LEAST_PART_SECONDS / seconds))
    parts = min(_MOST_PARTS, max(_LEAST_PARTS, _WARM_PARTS + round(_COLD_SECONDS / seconds)))
    if seconds >= _TWO_CALLS_FROM_SECONDS:
        parts = 2
    matching = int(min(slower_seconds, _MOST_SECONDS_IF_FASTER) / (calls * seconds))
    return Pace(max(parts, min(matching, _MOST_PARTS_IF_FASTER)), calls)


def take_turns(
    workers: Mapping[str, Worker],
    known: Foreknowledge,
    threshold: float = DEFAULT_THRESHOLD,
    warm_up: Callable[[str], object] | None = None,
) -> dict[str, float]:
    """Each build's log seconds per call. With `warm_up`, each warms up as its first turn opens."""
    pace, effort = paces(known.seconds), effort_for(threshold)
    turns, matched, spreads = list[Turn](), MatchedTurns(), list[float]()
    # By the calls' own time, so that a busy machine gets as many rounds as an idle one.
    seconds_left = 2 * effort * max(_SECONDS_PER_BUILD, known.loading_seconds)
    # An earlier warm-up can stand for a whole turn, but not for its start: the caches are cold.
    with_warm_up = min(known.seconds.values()) >= _WARM_UP_COUNTS_FROM_SECONDS and (
        warm_up is not None or all(own.parts <= 2 for own in pace.values())
    )
    for rounds in itertools.count(1):
        for key, worker in workers.items():
            if warm_up and rounds == 1:
                warm_up(key)
            arguments = vars(pace[key]) | {"with_warm_up": with_warm_up and rounds == 1}
            turns.append([Part(*part) for part in worker.request("sample_in_parts", **arguments)])
            matched.add(turns[-1])
            seconds_left -= pace[key].calls * sum(part.seconds for part in turns[-1])
        if rounds < effort * LEAST_ROUNDS:
            continue
        change = matched.log_ratio()
        spreads.append(matched.spread(change))
        unevenness = _unevenness(turns, change)
        # One costly turn of two could as well be an interruption, so a third must tell.
        is_suspicious = unevenness > (0 if rounds == LEAST_ROUNDS else _ERRORS_TO_LOOK)
        if is_suspicious and rounds < _ROUNDS_TO_LOOK:
            continue
        if unevenness > _ERRORS_TO_CONFIRM:
            return {key: _log_mean(turns[first::2]) for first, key in enumerate(workers)}
        distance = min(abs(change), known.distance) - math.log1p(threshold) / 2
        wanted = max(_PRECISION / effort, _RELATIVE_PRECISION * distance)
        is_precise = known.noise.error(spreads[-1], matched.matched_rounds()) <= wanted
        if is_precise or seconds_left < 0 or rounds >= effort * MOST_ROUNDS:
            break
    known.noise.note(spreads[0])
    return dict(zip(workers, matched.levels(), strict=True))


def _unevenness(turns: list[Turn], change: float) -> float:
    """By how many standard errors one build's calls exceed its fastest by more than the other's.

    The faster calls hide a cost that only some calls pay.
    """
    excess = [math.log(_warm_mean(turn) / min(turn).seconds) for turn in turns]
    gaps = [second - first for first, second in zip(excess[::2], excess[1::2], strict=True)]
    gap = fmean(gaps)
    if abs(gap) < max(_UNEVEN, _UNEVEN_SHARE * abs(change)):
        return 0
    variance = fmean((value - gap) ** 2 for value in gaps) / (len(gaps) - 1)
    return abs(gap) / math.sqrt(variance) if variance else math.inf


def _warm_mean(turn: Turn) -> float:
    return fmean([part.seconds for part in turn[len(turn) // 2 :]])


def _log_mean(turns: list[Turn]) -> float:
    return math.log(fmean(map(_warm_mean, turns)))
