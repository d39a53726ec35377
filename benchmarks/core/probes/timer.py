"""Times a call. `asv run` and the paired engine both measure through this."""

from __future__ import annotations

import gc
import resource
import time
from collections.abc import Callable, Iterator

from ..declare.workload import TimedCall
from ..worker import allocator, heartbeat, runtime
from ..worker.clock import Clock, Elapsed
from ..worker.reference_loop import Part, between_loops

_SAMPLE_SECONDS = 0.001
_MOST_WARM_UP_CALLS, _MOST_WARM_UP_SECONDS = 16, 1.0
# Beside a call of this length, what the heap still has to grow by costs next to nothing.
_LONG_CALL_SECONDS = 0.05
_STRAY_FAULTS = 4
_MAPPED_BLOCK_FAULTS = allocator.MAPPED_BYTES // resource.getpagesize()
_MOST_TRIES = 3
_LEAST_PARTS_ON_ONE_READING = 3


class Timer:
    def __init__(self, call: TimedCall) -> None:
        self._call = call
        settings = runtime.settings()
        self._clock = Clock(corrects=settings.ctx == "cpu" and settings.threads == 1)
        self.calls_made = 1
        self._heap_settled = False
        # The warm-up's last calls, if they caused no page faults.
        self._warm_calls: list[Part] = []
        # For each sample, whether other work took the core.
        self._disturbed: list[bool] = []
        self._keeps_its_core = True
        # The first call's outputs would keep the heap from settling.
        call.outputs = []
        allocator.keep_large_blocks_mapped()

    @property
    def clock(self) -> str:
        """Is "cpu" if other work took the core during a quarter of the samples, else "wall"."""
        return "cpu" if sum(self._disturbed) > len(self._disturbed) / 4 else "wall"

    def warm_up(self) -> float:
        """Call until the heap has stopped growing, and give a rough time per call.

        On 1.x the first calls pay page faults, which can make a 20-fold gain read as 5-fold.
        """
        calls = between_loops(self._calls_until_warm())
        self._warm_calls = calls[-2:] if self._heap_settled else []
        return min(calls).seconds

    def warm_up_exactly(self, calls: int) -> float | None:
        return min((self._read(1).seconds for _ in range(calls)), default=None)

    def lead_in(self, calls: int) -> None:
        if not self._call.single_calls:
            self.calls_made += calls
            self._call.run_untimed(calls)

    def sample(self, calls: int) -> float:
        """Seconds per call. A sample is taken again if a heap that had settled grew in it."""
        tries = []
        for _ in range(_MOST_TRIES):
            faults = _page_faults()
            tries.append(self.time(calls))
            if not self._heap_grew(_page_faults() - faults, tries[-1] * calls):
                return tries[-1]
        return min(tries)

    def sample_in_parts(self, parts: int, calls: int, with_warm_up: bool) -> list[Part]:
        """Each part is so many calls. The last calls of the warm-up may stand for the first."""
        parts = 1 if self._call.single_calls else parts
        taken, start = self._warm_calls[-parts:] if with_warm_up else [], len(self._disturbed)
        if not taken and parts >= _LEAST_PARTS_ON_ONE_READING and self._keeps_its_core:
            taken = self._parts_on_one_reading(parts, calls)
        if len(taken) < parts:
            taken += between_loops(
                self.sample(calls) if index == parts - 1 else self.time(calls)
                for index in range(len(taken), parts)
            )
        if own := self._disturbed[start:]:
            # In the first part, the other work may be the host's, which has just sent its request.
            self._disturbed[start:] = [any(own[1:] or own)]
        return taken

    def time(self, number: int) -> float:
        seconds, corrected = self._read(number)
        self._disturbed.append(corrected)
        return seconds

    def _calls_until_warm(self) -> Iterator[float]:
        times: list[float] = []
        faults: list[int] = []
        while len(times) < _MOST_WARM_UP_CALLS and sum(times) <= _MOST_WARM_UP_SECONDS:
            before = _page_faults()
            times.append(self._read(1).seconds)
            faults.append(_page_faults() - before)
            yield times[-1]
            self._heap_settled = len(faults) > 1 and max(faults[-2:]) <= _STRAY_FAULTS
            if self._heap_settled or _is_steady(faults, times[-1]):
                return

    def _parts_on_one_reading(self, parts: int, calls: int) -> list[Part]:
        """Reading the full clock costs as much as a short call. Empty, if it had to correct."""
        # The host may still be busy with its request, so the first part is off that clock.
        taken = between_loops(_wall_times(self._call.run, 1, calls))
        later = _wall_times(self._call.run, parts - 1, calls)
        corrected = self._read(1, lambda: taken.extend(between_loops(later))).corrected
        self.calls_made += parts * calls - 1
        self._disturbed.append(corrected)
        self._keeps_its_core = not corrected
        return [] if corrected else taken

    def _heap_grew(self, faults: int, seconds: float) -> bool:
        """The engine frees outputs late, so a heap that had settled can need one more buffer."""
        return self._heap_settled and faults > _STRAY_FAULTS * max(1, seconds / _SAMPLE_SECONDS)

    def _read(self, number: int, run: Callable[[], None] | None = None) -> Elapsed:
        run, number = run or self._call.run, 1 if self._call.single_calls else number
        self._call.before_timing()
        self.calls_made += number
        collecting = gc.isenabled()
        gc.disable()
        try:
            self._clock.start()
            for _ in range(number):
                run()
            seconds, corrected = self._clock.stop()
            return Elapsed(seconds / number, corrected)
        finally:
            if collecting:
                gc.enable()
            self._call.after_timing()
            heartbeat.beat()


def _wall_times(run: Callable[[], None], parts: int, calls: int) -> Iterator[float]:
    for _ in range(parts):
        start = time.perf_counter()
        for _ in range(calls):
            run()
        yield (time.perf_counter() - start) / calls


def _is_steady(faults: list[int], seconds: float) -> bool:
    """Whether more calls would cause the same page faults, or too few to matter."""
    if seconds > _LONG_CALL_SECONDS and faults[-1] <= _STRAY_FAULTS * seconds / _SAMPLE_SECONDS:
        return True
    least, most = min(faults[-3:]), max(faults[-3:])
    return len(faults) >= 3 and least >= _MAPPED_BLOCK_FAULTS and most - least <= least / 50


def calls_per_sample(seconds: float) -> int:
    return max(1, round(_SAMPLE_SECONDS / seconds))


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
