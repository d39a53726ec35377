"""The one sampler: loaded workloads take turns of a few milliseconds, and each gives its mean cost.

A machine's speed drifts by tens of percent within seconds, which only such turns cancel. Every
timed call counts, since users also pay for the one that grows a pool or cleans up.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Generic, TypeVar

from ..defaults import DEFAULT_THRESHOLD
from ..suite.core.probes.timer import Turn
from ..util import interrupts
from .worker import Worker

Key = TypeVar("Key", bound=Hashable)
# `Worker.request`, of a worker that has the workload loaded.
Request = Callable[..., Any]

# Turns vary in length by a quarter, so that a cost which comes every Nth call keeps no fixed place.
_TURN_SECONDS, _TURN_SPREAD = 0.003, 0.25
# Of short calls, one in this many leads in. A turn of fewer has none, since their cold start is
# small, and a rare cost could hide in it.
_LEAD_IN_ONE_IN = 8
# A reading has at least this much of each workload, unless the slowest uses up its time first.
_LEAST_CALLS, _LEAST_SECONDS, _LEAST_ROUNDS = 16, 0.0065, 2
# Past this time, or this standard error as a share of the threshold, a new process tells more.
_MOST_SECONDS, _PRECISION = 0.04, 0.55
# Workloads that lie far apart need only this share of their distance as precision.
_RELATIVE_PRECISION = 0.1
_MOST_EFFORT = 4
# With no warm-up, nothing is known of a call's time.
_ASSUMED_SECONDS = 0.001


@dataclass(frozen=True)
class Sampling:
    """How much to sample. By default, enough for a verdict at the usual threshold."""

    threshold: float = DEFAULT_THRESHOLD
    # What loading the workload took. Sampling for as long beats loading it again.
    loading_seconds: float = 0.0
    # In place of the sampler's choice: so many calls of warm-up, and so many timed calls.
    warm_up_calls: int | None = None
    calls: int | None = None
    # Whether to keep the time of each call.
    each: bool = False


USUAL = Sampling()


@dataclass(frozen=True)
class Reading(Generic[Key]):
    """What one generation of processes tells of one workload, by the key of each target."""

    turns: dict[Key, list[Turn]]

    def calls(self, key: Key) -> int:
        return sum(turn.calls for turn in self.turns[key])

    def spent(self, key: Key) -> float:
        return sum(turn.seconds for turn in self.turns[key])

    def seconds(self, key: Key) -> float:
        """The mean cost of a call."""
        return self.spent(key) / self.calls(key)

    @property
    def on_cpu_clock(self) -> bool:
        """Whether other work took the core during a quarter of the turns."""
        return fmean(turn.corrected for own in self.turns.values() for turn in own) > 0.25


def read_workers(
    workers: Mapping[Key, Worker],
    sampling: Sampling = USUAL,
    leaking: Collection[Key] = (),
) -> Reading[Key]:
    return take_reading({key: worker.request for key, worker in workers.items()}, sampling, leaking)


def take_reading(
    takers: Mapping[Key, Request], sampling: Sampling, leaking: Collection[Key] = ()
) -> Reading[Key]:
    """Warm each up, and then let them take turns until there is enough.

    The order is a cycle, so that every turn follows as many of the others' as any other does. In
    the mirrored order A B B A, a build sometimes follows itself, and is then faster.
    """
    rough = {
        key: ask("warm_up", calls=sampling.warm_up_calls, leaks=key in leaking) or _ASSUMED_SECONDS
        for key, ask in takers.items()
    }
    reading = Reading[Key]({key: [] for key in takers})
    leads_in = len(takers) > 1 or sampling.warm_up_calls is None
    while True:
        interrupts.stop_if_pressed()
        length = _TURN_SECONDS * random.uniform(1 - _TURN_SPREAD, 1 + _TURN_SPREAD)
        for key, seconds in _shared(rough).items():
            lead_in, pace = _calls_of_a_turn(seconds, length)
            calls = min(pace, sampling.calls - reading.calls(key)) if sampling.calls else pace
            if calls:
                turn = takers[key](
                    "take_turn", calls=calls, lead_in=lead_in * leads_in, each=sampling.each
                )
                reading.turns[key].append(Turn(*turn))
        rough = {key: reading.seconds(key) for key in takers}
        if _is_enough(reading, sampling):
            return reading


def _shared(rough: Mapping[Key, float]) -> dict[Key, float]:
    """Those within a factor of 2 take turns of as many calls, or that would set them apart."""
    shared, seconds = {}, 0.0
    for key in sorted(rough, key=rough.__getitem__):
        shared[key] = seconds = rough[key] if rough[key] > 2 * seconds else seconds
    return {key: shared[key] for key in rough}


def _calls_of_a_turn(seconds: float, length: float) -> tuple[int, int]:
    """The untimed calls that warm the caches after another's turn, and the timed ones."""
    # Such a call, as of a small model, has enough data to lose a tenth to cold caches.
    if _TURN_SECONDS < seconds < _MOST_SECONDS:
        return 1, 2 + (length > _TURN_SECONDS)
    calls = max(1, round(length / seconds))
    return calls // _LEAD_IN_ONE_IN, calls


def _is_enough(reading: Reading[Key], sampling: Sampling) -> bool:
    """It goes by the calls' own time, so that a busy machine gets as many as an idle one."""
    calls, spent = min(map(reading.calls, reading.turns)), [*map(reading.spent, reading.turns)]
    if sampling.calls:
        return calls >= sampling.calls
    if min(map(len, reading.turns.values())) < _LEAST_ROUNDS:
        return False
    effort = min(_MOST_EFFORT, max(1.0, DEFAULT_THRESHOLD / sampling.threshold))
    if max(spent) >= effort * max(_MOST_SECONDS, sampling.loading_seconds):
        return True
    if calls < _LEAST_CALLS or min(spent) < effort * _LEAST_SECONDS:
        return False
    levels = sorted(math.log(reading.seconds(key)) for key in reading.turns)
    nearest = min((high - low for low, high in itertools.pairwise(levels)), default=0)
    return _error(reading) <= max(_PRECISION * sampling.threshold, _RELATIVE_PRECISION * nearest)


def _error(reading: Reading[Key]) -> float:
    """The typical standard error of the log ratio of two that follow each other in the cycle."""
    logs = [[math.log(turn.seconds / turn.calls) for turn in own] for own in reading.turns.values()]
    ratios = [
        [after - before for before, after in zip(*pair, strict=True)]
        for pair in itertools.pairwise(logs)
    ]
    # This runs between the turns, where NumPy and `statistics` would take as long as a turn.
    variances = [fmean(value**2 for value in own) - fmean(own) ** 2 for own in ratios or logs]
    return math.sqrt(max(0, fmean(variances)) / (len(logs[0]) - 1))
