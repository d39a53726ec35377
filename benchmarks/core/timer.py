"""Times a call. `asv run` and the paired engine both measure through this."""

from __future__ import annotations

import gc
import resource
import time
from collections.abc import Callable

from . import heartbeat, runtime
from .workload import TimedCall

_SAMPLE_SECONDS = 0.001
_MOST_WARM_UP_CALLS = 16
_MOST_WARM_UP_SECONDS = 1.0
_STRAY_FAULTS = 4
_UNDISTURBED_SHARE, _MOST_TRIES = 0.98, 3


class Timer:
    def __init__(self, call: TimedCall) -> None:
        self._call = call
        # Only on the CPU is a process that does not run one that was pushed aside.
        self._most_tries = _MOST_TRIES if runtime.settings().ctx == "cpu" else 1
        self.calls_made = 1
        self._heap_settled = False
        # The first call's outputs would keep the heap from settling.
        call.outputs = []

    def warm_up(self) -> float:
        """Call until the heap has stopped growing.

        On 1.x the first calls pay page faults, which can make a 20-fold gain read as 5-fold.
        Returns a rough time per call.
        """
        times: list[float] = []
        quiet_calls = 0
        while quiet_calls < 2 and len(times) < _MOST_WARM_UP_CALLS:
            faults = _page_faults()
            times.append(self.time(1))
            quiet_calls = quiet_calls + 1 if _page_faults() - faults <= _STRAY_FAULTS else 0
            if sum(times) > _MOST_WARM_UP_SECONDS:
                break
        self._heap_settled = quiet_calls >= 2
        return min(times)

    def warm_up_exactly(self, calls: int) -> float | None:
        times = [self.time(1) for _ in range(calls)]
        return min(times, default=None)

    def lead_in(self, calls: int) -> None:
        for _ in range(calls):
            self.time(1)

    def sample(self, calls: int) -> float:
        """Seconds per call. A sample is taken again if it lost the core, or if the heap grew."""
        tries = []
        for _ in range(self._most_tries):
            faults, started = _page_faults(), time.process_time()
            tries.append(self.time(calls))
            seconds = tries[-1] * calls
            had_the_core = time.process_time() - started >= _UNDISTURBED_SHARE * seconds
            if had_the_core and not self._heap_grew(_page_faults() - faults, seconds):
                return tries[-1]
        return min(tries)

    def _heap_grew(self, faults: int, seconds: float) -> bool:
        """The engine frees outputs late, so a heap that had settled can need one more buffer."""
        return self._heap_settled and faults > _STRAY_FAULTS * max(1, seconds / _SAMPLE_SECONDS)

    def time(self, number: int) -> float:
        run, number = self._call.run, 1 if self._call.single_calls else number
        self._call.before_timing()
        self.calls_made += number
        collecting = gc.isenabled()
        gc.disable()
        try:
            start = time.perf_counter()
            for _ in range(number):
                run()
            return (time.perf_counter() - start) / number
        finally:
            if collecting:
                gc.enable()
            self._call.after_timing()
            heartbeat.beat()


def calls_per_sample(seconds: float) -> int:
    return max(1, round(_SAMPLE_SECONDS / seconds))


def held_back(run: Callable[[], None], share: float) -> Callable[[], None]:
    """`run`, made slower by a known share of its own time."""

    def slower() -> None:
        start = time.perf_counter()
        run()
        end = start + (time.perf_counter() - start) * (1 + share)
        while time.perf_counter() < end:
            pass

    return slower


def _page_faults() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt
