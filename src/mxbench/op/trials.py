"""Trials that take turns at single calls. One process may hold several: the points of a sweep."""

from __future__ import annotations

import functools
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..engine.sampler import Sampling, take_reading
from ..engine.target import Target
from ..engine.worker import CaseFailed, Failures, Unsupported, Worker
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload
from ..util import interrupts

# Percentiles need more calls than a verdict does, so it samples as for a threshold this low.
_THRESHOLD = 0.0125
_PROFILED_CALLS = 10
# MXNet hands out this many scratch buffers in turn, and other trials may have had some of them.
_SCRATCH_BUFFERS = 4


@dataclass(frozen=True)
class Method:
    # None leaves the number to the timer.
    warmup: int | None = None
    runs: int | None = None
    kernel_time: bool = False

    def __post_init__(self) -> None:
        if (self.warmup or 0) < 0 or (self.runs is not None and self.runs < 1):
            raise UsageError("warmup must be 0 or more, and runs 1 or more")


@dataclass
class CallReadings:
    """What one process found."""

    # The mean cost of a call, and the time of each.
    seconds: float = 0.0
    calls: list[float] = field(default_factory=list)
    is_view: bool = False
    # The size of the call's inputs and outputs, and whether it allocates the outputs in MXNet.
    array_bytes: int | None = None
    makes_arrays: bool = False
    peak_bytes: int = 0
    leaked_bytes: int = 0
    clock: str = "wall"
    kernel_seconds: float | None = None
    kernels: tuple[str, ...] = ()


@dataclass(eq=False)
class OpTrial:
    """One workload on one target, and what is known of it so far."""

    workload: Workload
    target: Target
    # Trials with the same name here run in one process.
    process: str
    # The swept values, as they were typed.
    point: Mapping[str, str] = field(default_factory=dict)
    # The trial that its ratio is taken to.
    baseline: OpTrial | None = None
    readings: list[CallReadings] = field(default_factory=list)
    # "ok", "unsupported" or "failed", and why.
    status: str = "ok"
    detail: str | None = None

    @property
    def is_numpy(self) -> bool:
        return isinstance(self.workload, OperatorWorkload) and self.workload.api == "numpy"


class Round:
    """Takes one reading of each trial, in the processes of one generation."""

    def __init__(self, trials: Sequence[OpTrial], workers: Mapping[str, Worker], method: Method):
        self._trials, self._workers, self._method = list(trials), workers, method
        # The trial that each process is on, and the one that made the last request.
        self._current: dict[str, OpTrial] = {}
        self._last = self._trials[0]

    def read(self, runs: int | None) -> None:
        """After a failure all start again. A trial that fails again drops out."""
        failures = defaultdict[OpTrial, Failures](Failures)
        while True:
            try:
                loaded = self._load()
                readings = self._measure(loaded, runs) if loaded else {}
                self._unload(loaded)
                break
            except CaseFailed as failure:
                self._current.clear()
                if failures[self._last].confirm(failure):
                    self._last.status, self._last.detail = "failed", str(failure)
        for trial, reading in readings.items():
            trial.readings.append(reading)

    def _worker(self, trial: OpTrial) -> Worker:
        """Its process, ready for requests about the trial."""
        self._last, worker = trial, self._workers[trial.process]
        if self._current.get(trial.process) is not trial:
            worker.request("switch", slot=self._trials.index(trial))
            self._current[trial.process] = trial
        return worker

    def _ask(self, trial: OpTrial, command: str, **arguments: Any) -> Any:
        return self._worker(trial).request(command, **arguments)

    def _load(self) -> list[OpTrial]:
        order = random.sample(self._trials, len(self._trials))
        for trial in (trial for trial in order if trial.status == "ok"):
            interrupts.stop_if_pressed()
            try:
                self._worker(trial).load(trial.workload)
            except Unsupported as reason:
                trial.status, trial.detail = "unsupported", str(reason)
        return [trial for trial in order if trial.status == "ok"]

    def _unload(self, loaded: Sequence[OpTrial]) -> None:
        # `Worker.unload` may end the process, so it comes last.
        last = {trial.process: trial for trial in loaded}
        for trial in loaded:
            if last[trial.process] is trial:
                self._worker(trial).unload()
            else:
                self._ask(trial, "unload")

    def _measure(self, loaded: Sequence[OpTrial], runs: int | None) -> dict[OpTrial, CallReadings]:
        readings = {
            trial: CallReadings(
                is_view=self._ask(trial, "returns_a_view"),
                **self._ask(trial, "probe", name="traffic.array_sizes"),
            )
            for trial in loaded
        }
        leaking = {t for t in loaded if t.readings and t.readings[-1].leaked_bytes}
        self._take_turns(readings, runs, leaking)
        has_company = len({trial.process for trial in loaded}) < len(loaded)
        for trial, reading in readings.items():
            if has_company:
                self._ask(trial, "take_turn", calls=_SCRATCH_BUFFERS)
            reading.peak_bytes, reading.leaked_bytes = self._ask(trial, "memory")
        # A call that leaks is timed without the free memory that it would first use up.
        if newly := {trial for trial in loaded if readings[trial].leaked_bytes} - leaking:
            self._take_turns(readings, runs, leaking | newly)
        for trial, reading in readings.items() if self._method.kernel_time else ():
            calls = min(len(reading.calls), _PROFILED_CALLS)
            profile = self._ask(trial, "probe", name="profiling.kernel_time", calls=calls)
            reading.kernel_seconds, reading.kernels = profile["seconds"], tuple(profile["kernels"])
        return readings

    def _take_turns(
        self, readings: Mapping[OpTrial, CallReadings], runs: int | None, leaking: set[OpTrial]
    ) -> None:
        takers = {trial: functools.partial(self._ask, trial) for trial in readings}
        sampling = Sampling(_THRESHOLD, warm_up_calls=self._method.warmup, calls=runs, each=True)
        taken = take_reading(takers, sampling, leaking)
        for trial, reading in readings.items():
            reading.calls = [seconds for turn in taken.turns[trial] for seconds in turn.each]
            reading.seconds = taken.seconds(trial)
            reading.clock = "cpu" if taken.on_cpu_clock else "wall"
