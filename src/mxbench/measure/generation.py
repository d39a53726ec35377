"""Builds that take turns on a case, in millisecond samples, on the same core.

A machine's speed drifts by tens of percent within seconds, which only such turns cancel. Each
process also has a bias of its own, so one generation of processes gives one piece of evidence.
"""

from __future__ import annotations

import contextlib
import os
import random
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..suite.core.workload import Workload
from ..util import interrupts
from . import outputs, turns
from .target import Target
from .worker import CaseFailed, Unsupported, Worker, WorkerHung

# Builds that are still being measured after this many generations, and lie within this log ratio,
# are a close call, and get longer.
_CLOSE_CALL_GENERATIONS, _CLOSE_CALL_DISTANCE, _CLOSE_CALL_EFFORT = 3, 0.15, 2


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
    # For a model: each operator, its calls, and its share of the time, on each build.
    operators: dict[str, list[list[Any]]] = field(default_factory=dict)

    def runs_on(self, key: str) -> bool:
        return key not in self.skipped and key not in self.failed


class Generation:
    """A fresh process for each target, under the target's key. Use it in a `with` block."""

    def __init__(self, targets: Mapping[str, Target]) -> None:
        self.workers = {key: target.worker() for key, target in targets.items()}

    def __enter__(self) -> Generation:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self.workers.values():
            worker.close()

    def start(self, cores: list[int]) -> None:
        """Start the processes, pinned to these cores."""
        workers = list(self.workers.values())
        for worker in workers:
            worker.cores = cores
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
    ) -> None:
        """Add this generation's reading to the evidence.

        In the first, each build's output is held against that of its entry in `predecessors`.
        """

        def read(loaded: Mapping[str, Worker]) -> None:
            for key, before in predecessors.items():
                if not evidence.generations and key in loaded and before in loaded:
                    change = outputs.difference(workload, loaded[before], loaded[key])
                    evidence.output_changes |= {key: change} if change else {}
            pace = turns.paces({key: worker.request("warm_up") for key, worker in loaded.items()})
            evidence.calls_per_sample |= {key: pace[key].calls for key in pace}
            levels.update(turns.take_turns(loaded, pace, _effort(evidence)))
            for key, worker in loaded.items() if memory else ():
                evidence.peak_bytes.setdefault(key, []).append(worker.request("peak_bytes"))
            for key, worker in loaded.items() if profile else ():
                shares = worker.request("probe", name="model_profile.operator_shares")
                evidence.operators[key] = shares

        levels: dict[str, float] = {}
        self.attempt(dict.fromkeys(keys, workload), evidence, read)
        evidence.generations.append(levels)

    def attempt(
        self,
        workloads: Mapping[str, Workload],
        evidence: Evidence,
        read: Callable[[Mapping[str, Worker]], None],
    ) -> None:
        """Load each key's workload, and `read` the workers that have it.

        A build that skips or fails is noted in the evidence, and the others start again.
        """
        while True:
            interrupts.stop_if_pressed()
            keys = [key for key in workloads if evidence.runs_on(key)]
            random.shuffle(keys)
            used = {key for key in keys if self.workers[key].workloads_loaded}
            try:
                for key in keys:
                    with _noting_skip(evidence, key):
                        self.workers[key].load(workloads[key])
                loaded = {key: self.workers[key] for key in keys if evidence.runs_on(key)}
                if loaded:
                    read(loaded)
                for worker in loaded.values():
                    worker.unload()
                return
            except CaseFailed as failure:
                key = next(key for key in keys if self.workers[key] is failure.worker)
                # An earlier case may have damaged a used process, so a new one gets a try.
                if key not in used or isinstance(failure, WorkerHung):
                    evidence.failed[key] = str(failure)


@contextlib.contextmanager
def _noting_skip(evidence: Evidence, key: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as reason:
        evidence.skipped[key] = str(reason)


def _effort(evidence: Evidence) -> int:
    if len(evidence.generations) < _CLOSE_CALL_GENERATIONS:
        return 1
    distance = statistics.median(
        max(levels.values(), default=0) - min(levels.values(), default=0)
        for levels in evidence.generations
    )
    return _CLOSE_CALL_EFFORT if distance < _CLOSE_CALL_DISTANCE else 1
