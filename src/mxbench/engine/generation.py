"""A generation: a fresh process for each target, all on the same cores.

Each process has a bias of its own, from where its memory lies. So however many calls a generation
makes, it gives each case one piece of evidence.
"""

from __future__ import annotations

import contextlib
import math
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from ..defaults import DEFAULT_THRESHOLD
from ..suite.core.declare.workload import Workload
from ..util import interrupts
from . import outputs
from .evidence import Evidence
from .sampler import Sampling, read_workers
from .target import Target
from .worker import CaseFailed, Failures, Unsupported, Worker


@dataclass(frozen=True)
class Order:
    """What a reading is for, beside the time."""

    # In the first generation, each build's output is held against that of its entry here.
    predecessors: Mapping[str, str] = field(default_factory=dict)
    memory: bool = False
    profile: bool = False
    threshold: float = DEFAULT_THRESHOLD
    # These only make the first call. Some kernels' speed depends on what ran before them, so
    # processes that will meet on another case must have the same past.
    bystanders: Collection[str] = ()


_TIME_ONLY = Order()


class Generation:
    """Holds each target's worker under the target's key. Use it in a `with` block."""

    def __init__(self, targets: Mapping[str, Target]) -> None:
        self.workers = {key: Worker(target) for key, target in targets.items()}
        self._loading_seconds = 0.0

    def __enter__(self) -> Generation:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self.workers.values():
            worker.close()

    def start(self, cores: list[int]) -> None:
        """Start the processes, pinned to these cores."""
        workers = list(self.workers.values())
        for worker in workers:
            worker.cores = cores[: worker.target.settings.threads]
        at_once = len(os.sched_getaffinity(0))
        for index, worker in enumerate(workers):
            for upcoming in workers[index : index + at_once]:
                upcoming.start()
            worker.wait_until_ready()

    def cancel(self) -> None:
        for worker in self.workers.values():
            worker.cancel()

    def measure(
        self, workloads: Mapping[str, Workload], evidence: Evidence, order: Order = _TIME_ONLY
    ) -> None:
        """Add this generation's reading to the evidence."""
        predecessors, memory = order.predecessors, order.memory
        is_first = not evidence.generations
        leaking = {key for key in workloads if evidence.leak(key)}
        # What the last try found. One that a failure cut short leaves nothing in the evidence.
        found = Evidence([{}])

        def read(loaded: Mapping[str, Worker]) -> None:
            nonlocal found
            loaded = {key: worker for key, worker in loaded.items() if key not in order.bystanders}
            if not loaded:
                found = Evidence([{}])
                return
            changes = {
                key: outputs.difference(workloads[before], loaded[before], loaded[key])
                for key, before in predecessors.items()
                if is_first and key in loaded and before in loaded
            }
            sampling = Sampling(order.threshold, self._loading_seconds)
            reading = read_workers(loaded, sampling, leaking)
            asked = loaded if memory or is_first or leaking else {}
            used = {key: worker.request("memory", peak=memory) for key, worker in asked.items()}
            if newly := {key for key, (_, leak) in used.items() if leak} - leaking:
                reading = read_workers(loaded, sampling, leaking | newly)
            found = Evidence(
                [{key: math.log(reading.seconds(key)) for key in loaded}],
                calls={key: reading.calls(key) for key in loaded},
                output_changes={key: how for key, how in changes.items() if how},
                peak_bytes={key: [peak] for key, (peak, _) in used.items() if memory},
                leaked_bytes={key: [leak] for key, (_, leak) in used.items()},
                operators={
                    key: worker.request("probe", name="model_profile.operator_shares")
                    for key, worker in loaded.items()
                    if order.profile
                },
                cpu_clock_generations=reading.on_cpu_clock,
            )

        if not self.attempt(workloads, evidence, read):
            found = Evidence([{}])
        evidence.add(found)

    def attempt(
        self,
        workloads: Mapping[str, Workload],
        evidence: Evidence,
        read: Callable[[Mapping[str, Worker]], None],
    ) -> bool:
        """Load each key's workload, and `read` the workers that have it. False if none has.

        After a failure all start again. A build that skips, fails again in a new process, or fails
        where a fault is known, is noted in the evidence, and the others go on without it.
        """
        failures = defaultdict[str, Failures](Failures)
        while True:
            interrupts.stop_if_pressed()
            keys = [key for key in workloads if evidence.runs_on(key)]
            random.shuffle(keys)
            try:
                self._loading_seconds = math.inf
                for key in keys:
                    started = time.monotonic()
                    with _noting_skip(evidence, key):
                        self.workers[key].load(workloads[key])
                    self._loading_seconds = min(self._loading_seconds, time.monotonic() - started)
                loaded = {key: self.workers[key] for key in keys if evidence.runs_on(key)}
                if loaded:
                    read(loaded)
                for worker in loaded.values():
                    worker.unload()
                return bool(loaded)
            except CaseFailed as failure:
                key = next(key for key in keys if self.workers[key] is failure.worker)
                is_known = workloads[key].known_fault(failure.worker.target.build.version)
                if is_known or failures[key].confirm(failure):
                    evidence.failed[key] = str(failure)


@contextlib.contextmanager
def _noting_skip(evidence: Evidence, key: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as reason:
        evidence.skipped[key] = str(reason)
