"""A sweep: targets take turns on workloads, generation after generation, until there is enough.

Idle cores become lanes. Each lane has its own generation of processes, one for every target, so all
targets of a workload meet on one core.
"""

from __future__ import annotations

import math
import os
import random
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..suite.core.declare.workload import Workload
from ..util.console import counted
from ..util.progress import Progress
from . import cores
from .forecast import Forecast
from .generation import Generation
from .target import Target
from .worker import workers_that_fit

Item = TypeVar("Item", bound=Workload)

# Lanes share the last-level cache and the memory bus, so more are the user's choice.
DEFAULT_LANES = 2
_LEAST_READINGS_PER_LANE = 6
# With fewer cases, a reading that proves needless costs less than starting processes again.
_FEW_CASES = 60


@dataclass(frozen=True)
class Schedule(Generic[Item]):
    """What a sweep needs to know to tell the time left, and to make the most of a deadline."""

    # The readings that a workload is likely to take still, if that is more than it `needs` now.
    likely: Callable[[Item], float] = field(default=lambda workload: 0)
    # When to stop, by `time.monotonic`. No more workloads are begun than can be finished by then.
    deadline: float = math.inf
    # Before a deadline, these are read first.
    is_urgent: Callable[[Item], bool] = field(default=lambda workload: False)


def sweep(
    targets: Mapping[str, Target],
    needs: Callable[[], Mapping[Item, int]],
    read: Callable[[Generation, Item], bool],
    progress: Progress,
    lanes: int | None = None,
    schedule: Schedule[Item] | None = None,
    keys: Callable[[], Collection[str]] | None = None,
) -> None:
    """Start fresh processes for as long as `needs` names a workload.

    `needs` tells how many more readings each needs at least. `read` takes one, and says whether
    another could be of use. Lanes call it at the same time, but never for the same workload.
    `keys` names the targets that those readings take, if not all do.
    """
    schedule, forecast = schedule or Schedule(), Forecast()
    while pending := {workload: count for workload, count in needs().items() if count > 0}:
        if time.monotonic() >= schedule.deadline:
            return
        wanted = {key: targets[key] for key in (keys() if keys else targets)}
        chosen = _cores_of_lanes(wanted, pending, lanes)
        forecast.plan(
            {w: max(count, schedule.likely(w)) for w, count in pending.items()}, len(chosen)
        )
        progress.expect(
            sum(pending.values()),
            f"{counted(len(pending), 'case')} to measure",
            lambda: min(forecast.seconds_left(), schedule.deadline - time.monotonic()),
        )
        _Pass(pending, len(chosen), read, progress, schedule, forecast).run(wanted, chosen)


def _cores_of_lanes(
    targets: Mapping[str, Target], pending: Mapping[Item, int], lanes: int | None
) -> list[list[int]]:
    settings = [target.settings for target in targets.values()]
    most = min(lanes or DEFAULT_LANES, sum(pending.values()) // _LEAST_READINGS_PER_LANE)
    # One device, or one huge tensor, is all that the machine has room for.
    alone = any(s.ctx != "cpu" for s in settings) or any(w.limits.memory_bytes for w in pending)
    most = 1 if alone else min(most, workers_that_fit() // len(targets))
    return cores.for_lanes(most, max(s.threads for s in settings))


class _Pass(Generic[Item]):
    """One generation in each lane, going through the workloads that need a reading."""

    def __init__(
        self,
        needs: Mapping[Item, int],
        lanes: int,
        read: Callable[[Generation, Item], bool],
        progress: Progress,
        schedule: Schedule[Item],
        forecast: Forecast,
    ) -> None:
        self._read, self._progress = read, progress
        self._schedule, self._forecast = schedule, forecast
        self._needs = dict(needs)
        self._spare = dict.fromkeys(needs, lanes if len(needs) < _FEW_CASES else 0)
        self._in_use = {workload: threading.Lock() for workload in needs}

    def run(self, targets: Mapping[str, Target], lanes: list[list[int]]) -> None:
        generations = [Generation(targets) for _ in lanes]
        seconds = min(self._schedule.deadline - time.monotonic(), threading.TIMEOUT_MAX)
        with ThreadPoolExecutor(len(lanes)) as pool:
            try:
                running = [
                    pool.submit(self._run_lane, *lane)
                    for lane in zip(generations, lanes, strict=True)
                ]
                for lane in wait(running, seconds, FIRST_EXCEPTION).done:
                    lane.result()
            finally:
                for generation in generations:
                    generation.cancel()

    def _run_lane(self, generation: Generation, own_cores: list[int]) -> None:
        with generation:
            started = time.monotonic()
            generation.start(own_cores)
            self._forecast.note_start(time.monotonic() - started)
            # On its lane's core, this thread runs only while that lane's workers wait.
            os.sched_setaffinity(0, own_cores)
            for workload in self._order():
                with self._in_use[workload]:
                    wanted = max(self._needs[workload], self._spare[workload]) > 0
                    if wanted and self._is_affordable(workload):
                        self._take_reading(generation, workload)

    def _order(self) -> list[Item]:
        # In a new order, each case meets another heap.
        order = random.sample(list(self._needs), len(self._needs))
        if self._schedule.deadline < math.inf:
            has_begun, is_urgent = self._forecast.has_begun, self._schedule.is_urgent
            order.sort(
                key=lambda workload: (is_urgent(workload), has_begun(workload)), reverse=True
            )
        return order

    def _is_affordable(self, workload: Item) -> bool:
        finish = time.monotonic() + self._forecast.seconds_for_begun()
        return self._forecast.has_begun(workload) or finish < self._schedule.deadline

    def _take_reading(self, generation: Generation, workload: Item) -> None:
        started = time.monotonic()
        goes_on = self._read(generation, workload)
        for counts in (self._needs, self._spare):
            counts[workload] = max(0, counts[workload] - 1) if goes_on else 0
        left = max(self._needs[workload], self._schedule.likely(workload)) if goes_on else 0
        self._forecast.note_reading(workload, time.monotonic() - started, left)
        self._progress.advance()
