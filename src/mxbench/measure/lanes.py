"""Shares the cases among idle cores. All builds of a case meet on one of them.

Each lane has its own process of every build, so it gives a case one generation's reading.
"""

from __future__ import annotations

import os
import random
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from ..suite.core.task import Task
from . import cores
from .panel import Panel
from .worker import Worker, workers_that_fit

# Lanes share the last-level cache and the memory bus, so more are the user's choice.
DEFAULT_LANES = 2
_LEAST_READINGS_PER_LANE = 6
# With fewer cases, a reading that proves needless costs less than starting processes again.
_FEW_CASES = 60


class Lanes:
    def __init__(self, workers: Mapping[str, Worker], most: int | None = None) -> None:
        self._workers = workers
        self._settings = next(iter(workers.values())).settings
        self._most = min(most or DEFAULT_LANES, workers_that_fit() // len(workers))

    def sweep(
        self,
        needs: Mapping[Task, int],
        measure: Callable[[Panel, Task], None],
        finish: Callable[[Task], bool],
    ) -> None:
        """Start fresh processes, and `measure` each task in as many lanes as it needs readings.

        `finish` follows each reading, one at a time, and says whether another could be of use.
        """
        tasks = list(needs)
        chosen = cores.for_lanes(self._most_for(needs), self._settings.threads)
        left = dict(needs) if len(tasks) >= _FEW_CASES else dict.fromkeys(tasks, len(chosen))
        busy = {task: threading.Lock() for task in tasks}
        finishing = threading.Lock()

        def work(panel: Panel, own_cores: list[int]) -> None:
            with panel:
                panel.start(own_cores)
                # On its lane's core, this thread runs only while that lane's builds wait.
                os.sched_setaffinity(0, own_cores)
                # In a new order, each case meets another heap.
                for task in random.sample(tasks, len(tasks)):
                    with busy[task]:
                        if left[task]:
                            measure(panel, task)
                            with finishing:
                                left[task] = left[task] - 1 if finish(task) else 0

        panels = [Panel({key: w.twin() for key, w in self._workers.items()}) for _ in chosen]
        with ThreadPoolExecutor(len(panels)) as pool:
            try:
                lanes = [pool.submit(work, *lane) for lane in zip(panels, chosen, strict=True)]
                for lane in wait(lanes, return_when=FIRST_EXCEPTION).done:
                    lane.result()
            finally:
                for panel in panels:
                    panel.cancel()

    def _most_for(self, needs: Mapping[Task, int]) -> int:
        # One device, or one huge tensor, is all that the machine has room for.
        if self._settings.ctx != "cpu" or any(task.tier == "large" for task in needs):
            return 1
        return min(self._most, sum(needs.values()) // _LEAST_READINGS_PER_LANE)
