"""Times the calls of one turn. Every time that mxbench shows or stores comes from here."""

from __future__ import annotations

import gc
import itertools
import resource
import time
from collections.abc import Callable
from typing import NamedTuple

from ..declare.workload import TimedCall
from ..worker import allocator, heartbeat, runtime
from ..worker.clock import Clock

_MOST_WARM_UP_CALLS, _MOST_WARM_UP_SECONDS = 16, 1.0
# Beside a call of this length, a few page faults in each millisecond cost next to nothing.
_LONG_CALL_SECONDS, _STRAY_FAULTS = 0.05, 4
_MAPPED_BLOCK_FAULTS = allocator.MAPPED_BYTES // resource.getpagesize()


class Turn(NamedTuple):
    # Of all its timed calls together.
    seconds: float
    calls: int
    # Whether other work took the core, and that time was left out.
    corrected: bool
    # The seconds of each call, if they were asked for.
    each: list[float]


class Timer:
    def __init__(self, call: TimedCall) -> None:
        self._call = call
        self._clock = Clock(corrects=runtime.settings().ctx == "cpu")
        self.calls_made = 1
        # The first call's outputs would keep the heap from settling.
        call.outputs = []
        allocator.keep_large_blocks_mapped()

    def warm_up(self, calls: int | None = None) -> float | None:
        """Make so many calls, or call until the heap has stopped growing. Gives the least time.

        On 1.x the first calls pay page faults, which can make a 20-fold gain read as 5-fold.
        """
        times: list[float] = []
        faults: list[int] = []
        while len(times) < calls if calls is not None else not _is_warm(times, faults):
            before = _page_faults()
            times.append(self.take_turn(1).seconds)
            faults.append(_page_faults() - before)
        return min(times, default=None)

    def take_turn(self, calls: int, lead_in: int = 0, each: bool = False) -> Turn:
        """Time consecutive calls, after some untimed ones that warm the caches."""
        self.calls_made += lead_in + calls
        self._call.run_untimed(lead_in)
        sizes = [1] * calls if self._call.single_calls else [calls]
        parts = [self._time(size, each) for size in sizes]
        return Turn(
            sum(part.seconds for part in parts),
            calls,
            any(part.corrected for part in parts),
            [seconds for part in parts for seconds in part.each],
        )

    def _time(self, calls: int, each: bool) -> Turn:
        run, now, moments = self._call.run, time.perf_counter, []
        self._call.before_timing()
        collecting = gc.isenabled()
        gc.disable()
        try:
            self._clock.start()
            for _ in range(calls):
                moments.append(now())
                run()
            moments.append(now())
            seconds, corrected = self._clock.stop()
        finally:
            if collecting:
                gc.enable()
            self._call.after_timing()
            heartbeat.beat()
        # Reading the full clock takes a microsecond or two, which is no part of a call.
        seconds = min(seconds, moments[-1] - moments[0])
        laps = [end - start for start, end in itertools.pairwise(moments)] if each else []
        return Turn(seconds, calls, corrected, capped(laps, seconds))


def capped(laps: list[float], total: float) -> list[float]:
    """The longest are cut until all add up to `total`: other work takes a core in long slices."""
    for done, lap in enumerate(sorted(laps)):
        if lap > (cap := total / (len(laps) - done)):
            return [min(own, cap) for own in laps]
        total -= lap
    return laps


def _is_warm(times: list[float], faults: list[int]) -> bool:
    """Whether more calls would cause the same page faults, or too few to matter."""
    if len(times) >= _MOST_WARM_UP_CALLS or sum(times) > _MOST_WARM_UP_SECONDS:
        return True
    if times and times[-1] > _LONG_CALL_SECONDS and faults[-1] <= _STRAY_FAULTS * times[-1] * 1000:
        return True
    if len(faults) >= 2 and max(faults[-2:]) <= _STRAY_FAULTS:
        return True
    last = faults[-3:]
    return len(last) == 3 and _MAPPED_BLOCK_FAULTS <= max(last) <= min(last) * 1.02


def held_back(run: Callable[[], None], share: float) -> Callable[[], None]:
    """`run`, made slower by a known share of its own CPU time."""

    def slower() -> None:
        start = time.process_time()
        run()
        end = start + (time.process_time() - start) * (1 + share)
        while time.process_time() < end:
            pass

    return slower


def _page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt
