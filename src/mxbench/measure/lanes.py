"""Shares a generation's cases among idle cores. All builds of a case meet on one of them."""

from __future__ import annotations

import os
import queue
import random
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from ..suite.core.task import Task
from . import cores
from .panel import Panel
from .worker import Worker, workers_that_fit

# Lanes share the last-level cache and the memory bus, so more are the user's choice.
DEFAULT_LANES = 2
# With fewer cases, a further lane takes longer to start than it saves.
_LEAST_CASES_PER_LANE = 30


class Lanes:
    """Each lane has its own process of every build, like those in `workers`."""

    def __init__(self, workers: Mapping[str, Worker], most: int | None = None) -> None:
        self._workers = workers
        self._settings = next(iter(workers.values())).settings
        self._most = min(most or DEFAULT_LANES, workers_that_fit() // len(workers))

    def generation(
        self,
        tasks: Sequence[Task],
        measure: Callable[[Panel, Task], None],
        finish: Callable[[Task], None],
    ) -> None:
        """`measure` every task in fresh processes. One `finish` runs at a time."""
        waiting: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        chosen = cores.for_lanes(self._most_for(tasks), self._settings.threads)
        # In a new order, each case meets another heap.
        for item in (*random.sample(tasks, len(tasks)), *[None] * len(chosen)):
            waiting.put(item)
        finishing = threading.Lock()

        def work(panel: Panel, own_cores: list[int]) -> None:
            with panel:
                panel.start(own_cores)
                # On its lane's core, this thread runs only while that lane's builds wait.
                os.sched_setaffinity(0, own_cores)
                while task := waiting.get():
                    measure(panel, task)
                    with finishing:
                        finish(task)

        panels = [Panel({key: w.twin() for key, w in self._workers.items()}) for _ in chosen]
        with ThreadPoolExecutor(len(panels)) as pool:
            try:
                lanes = [pool.submit(work, *lane) for lane in zip(panels, chosen, strict=True)]
                for lane in wait(lanes, return_when=FIRST_EXCEPTION).done:
                    lane.result()
            finally:
                for panel in panels:
                    panel.cancel()

    def _most_for(self, tasks: Sequence[Task]) -> int:
        # One device, or one huge tensor, is all that the machine has room for.
        if self._settings.ctx != "cpu" or any(task.tier == "large" for task in tasks):
            return 1
        return min(self._most, len(tasks) // _LEAST_CASES_PER_LANE)
