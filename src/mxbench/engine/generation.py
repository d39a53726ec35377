"""Builds that take turns on a case, in millisecond samples, on the same core.

A machine's speed drifts by tens of percent within seconds, which only such turns cancel. Each
process also has a bias of its own, so one generation of processes gives one piece of evidence.
"""

from __future__ import annotations

import contextlib
import math
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from ..suite.core.declare.workload import Workload
from ..util import interrupts
from . import outputs, pair_turns, turns
from .rounds import MachineNoise
from .target import Target
from .worker import CaseFailed, Failures, Unsupported, Worker


@dataclass
class Evidence:
    """All that is known of one case, by the key of each build."""

    # For each generation, each build's log seconds per call.
    generations: list[dict[str, float]] = field(default_factory=list)
    calls_per_sample: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    # How a build's output differs from that of the build it was held against.
    output_changes: dict[str, str] = field(default_factory=dict)
    # Each build's peak bytes for one call, from each process that was asked.
    peak_bytes: dict[str, list[int]] = field(default_factory=dict)
    # The extremes of further calls, where a judged pair's peaks were read again.
    peak_extremes: dict[str, list[int]] = field(default_factory=dict)
    # What each call left allocated, from each process that was asked.
    leaked_bytes: dict[str, list[int]] = field(default_factory=dict)
    # For a model: each operator, its calls, and its share of the time, on each build.
    operators: dict[str, list[list[Any]]] = field(default_factory=dict)
    # The generations in which other work took the core, so that CPU time was used.
    cpu_clock_generations: int = 0

    def leak(self, key: str) -> int:
        """A leak counts only if every process showed it."""
        return min(self.leaked_bytes.get(key, ()), default=0)

    @property
    def clock(self) -> str:
        return "cpu" if 2 * self.cpu_clock_generations >= max(1, len(self.generations)) else "wall"

    def rough_seconds(self, keys: Collection[str]) -> dict[str, float]:
        """Each build's least time so far. Empty, unless all of them have one."""
        complete = [levels for levels in self.generations if levels.keys() >= set(keys)]
        return {key: math.exp(min(row[key] for row in complete)) for key in keys if complete}

    def distance(self) -> float:
        """How far apart a pair of builds has been, as a log ratio. Infinite if that is unknown."""
        pairs = [sorted(levels.items()) for levels in self.generations if len(levels) == 2]
        return abs(median(a - b for (_, a), (_, b) in pairs)) if pairs else math.inf

    def runs_on(self, key: str) -> bool:
        return key not in self.skipped and key not in self.failed


@dataclass
class _Reading:
    levels: dict[str, float] = field(default_factory=dict)
    pace: dict[str, turns.Pace] = field(default_factory=dict)
    output_changes: dict[str, str | None] = field(default_factory=dict)
    # The peak, if it was asked for, and the leak.
    memory: dict[str, tuple[int | None, int]] = field(default_factory=dict)
    peak_extremes: dict[str, list[int]] = field(default_factory=dict)
    operators: dict[str, list[list[Any]]] = field(default_factory=dict)
    on_cpu_clock: bool = False

    def enter(self, evidence: Evidence) -> None:
        evidence.calls_per_sample |= {key: pace.calls for key, pace in self.pace.items()}
        evidence.output_changes |= {key: how for key, how in self.output_changes.items() if how}
        for key, (peak, leak) in self.memory.items():
            evidence.leaked_bytes.setdefault(key, []).append(leak)
            if peak is not None:
                evidence.peak_bytes.setdefault(key, []).append(peak)
        for key, extremes in self.peak_extremes.items():
            evidence.peak_extremes.setdefault(key, []).extend(extremes)
        evidence.operators |= self.operators
        evidence.cpu_clock_generations += self.on_cpu_clock
        evidence.generations.append(self.levels)


class Generation:
    """A fresh process for each target, under the target's key. Use it in a `with` block."""

    def __init__(self, targets: Mapping[str, Target]) -> None:
        self.workers = {key: target.worker() for key, target in targets.items()}
        self._noise, self._loading_seconds = MachineNoise(), 0.0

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
        self,
        workload: Workload,
        evidence: Evidence,
        keys: Sequence[str],
        predecessors: Mapping[str, str],
        memory: bool,
        profile: bool = False,
        threshold: float | None = None,
    ) -> None:
        """Add this generation's reading to the evidence.

        In the first, each build's output is held against that of its entry in `predecessors`.
        A pair to be judged at a `threshold` is timed for its ratio, and not for values to store.
        """
        is_first = not evidence.generations
        leaking = {key for key in keys if evidence.leak(key)}
        # What the last try found. One that a failure cut short leaves nothing in the evidence.
        found = _Reading()

        def take_turns(loaded: Mapping[str, Worker], leaking: set[str]) -> None:
            def warm_up(key: str) -> float:
                return float(loaded[key].request("warm_up", leaks=key in leaking))

            # The pace needs rough times. Where they are known, the warm-up can wait for its turn.
            rough = evidence.rough_seconds(loaded)
            late_warm_up = warm_up if rough else None
            rough = rough or {key: warm_up(key) for key in loaded}
            if threshold and len(loaded) == 2:
                known = pair_turns.Foreknowledge(
                    rough, self._noise, evidence.distance(), self._loading_seconds
                )
                found.levels = pair_turns.take_turns(loaded, known, threshold, late_warm_up)
            else:
                found.pace = turns.paces(rough)
                found.levels = turns.take_turns(loaded, found.pace, 1, self._noise, late_warm_up)

        def read(loaded: Mapping[str, Worker]) -> None:
            found.output_changes = {
                key: outputs.difference(workload, loaded[before], loaded[key])
                for key, before in predecessors.items()
                if is_first and key in loaded and before in loaded
            }
            take_turns(loaded, leaking)
            if memory or is_first or leaking:
                found.memory = {key: loaded[key].request("memory", peak=memory) for key in loaded}
            if memory and threshold and not is_first:
                found.peak_extremes = {
                    key: worker.request("probe", name="profiling.peak_range")
                    for key, worker in loaded.items()
                }
            if newly := {key for key, (_, leak) in found.memory.items() if leak} - leaking:
                take_turns(loaded, leaking | newly)
            found.on_cpu_clock = any(w.request("clock") == "cpu" for w in loaded.values())
            for key, worker in loaded.items() if profile else ():
                found.operators[key] = worker.request("probe", name="model_profile.operator_shares")

        self.attempt(dict.fromkeys(keys, workload), evidence, read)
        found.enter(evidence)

    def attempt(
        self,
        workloads: Mapping[str, Workload],
        evidence: Evidence,
        read: Callable[[Mapping[str, Worker]], None],
    ) -> None:
        """Load each key's workload, and `read` the workers that have it.

        After a failure all start again. A build that skips, or fails again in a new process, is
        noted in the evidence, and the others go on without it.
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
                return
            except CaseFailed as failure:
                key = next(key for key in keys if self.workers[key] is failure.worker)
                if failures[key].confirm(failure):
                    evidence.failed[key] = str(failure)


@contextlib.contextmanager
def _noting_skip(evidence: Evidence, key: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as reason:
        evidence.skipped[key] = str(reason)
