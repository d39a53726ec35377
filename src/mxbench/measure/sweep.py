"""A sweep: targets take turns on workloads, generation after generation, until there is enough.

Idle cores become lanes. Each lane has its own generation of processes, one for every target, so all
targets of a workload meet on one core.
"""

from __future__ import annotations

import os
import random
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

from ..suite.core.workload import Workload
from ..util.progress import Progress
from . import cores
from .generation import Generation
from .target import Target
from .worker import workers_that_fit

Item = TypeVar("Item", bound=Workload)

# Lanes share the last-level cache and the memory bus, so more are the user's choice.
DEFAULT_LANES = 2
_LEAST_READINGS_PER_LANE = 6
# With fewer cases, a reading that proves needless costs less than starting processes again.
_FEW_CASES = 60


def sweep(
    targets: Mapping[str, Target],
    needs: Callable[[], Mapping[Item, int]],
    read: Callable[[Generation, Item], bool],
    progress: Progress,
    lanes: int | None = None,
) -> None:
    """Start fresh processes for as long as `needs` names a workload.

    `needs` tells how many more readings each is likely to need. `read` takes one, and says whether
    another could be of use. Lanes call it at the same time, but never for the same workload.
    """
    while pending := {workload: count for workload, count in needs().items() if count > 0}:
        progress.expect(sum(pending.values()), f"{len(pending)} cases to measure")
        settings = [target.settings for target in targets.values()]
        most = min(lanes or DEFAULT_LANES, sum(pending.values()) // _LEAST_READINGS_PER_LANE)
        # One device, or one huge tensor, is all that the machine has room for.
        alone = any(s.ctx != "cpu" for s in settings) or any(w.limits.memory_bytes for w in pending)
        most = 1 if alone else min(most, workers_that_fit() // len(targets))
        chosen = cores.for_lanes(most, max(s.threads for s in settings))
        _run_lanes(targets, chosen, pending, read, progress)


def _run_lanes(
    targets: Mapping[str, Target],
    lanes: list[list[int]],
    needs: Mapping[Item, int],
    read: Callable[[Generation, Item], bool],
    progress: Progress,
) -> None:
    left = dict(needs) if len(needs) >= _FEW_CASES else dict.fromkeys(needs, len(lanes))
    in_use = {workload: threading.Lock() for workload in needs}

    def run_lane(generation: Generation, own_cores: list[int]) -> None:
        with generation:
            generation.start(own_cores)
            # On its lane's core, this thread runs only while that lane's workers wait.
            os.sched_setaffinity(0, own_cores)
            # In a new order, each case meets another heap.
            for workload in random.sample(list(needs), len(needs)):
                with in_use[workload]:
                    if left[workload]:
                        left[workload] = left[workload] - 1 if read(generation, workload) else 0
                        progress.advance()

    generations = [Generation(targets) for _ in lanes]
    with ThreadPoolExecutor(len(lanes)) as pool:
        try:
            running = [
                pool.submit(run_lane, *lane) for lane in zip(generations, lanes, strict=True)
            ]
            for lane in wait(running, return_when=FIRST_EXCEPTION).done:
                lane.result()
        finally:
            for generation in generations:
                generation.cancel()
