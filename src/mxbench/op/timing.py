"""Times single calls, with builds, APIs and the points of a sweep taking turns."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy

from ..engine.generation import Generation
from ..engine.sweep import sweep
from ..errors import UsageError
from ..stats.judge import LEAST_GENERATIONS, Estimate
from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload
from ..util.progress import Progress
from .trials import CallReadings, Method, OpTrial, Round

__all__ = ["Method", "Misspelt", "Timing", "time_groups"]

# A time is too noisy if processes give it, or its ratio, this far apart.
_MOST_SPREAD = 1.5
# Fewer calls tell nothing of the machine.
LEAST_CALLS_TO_JUDGE = 9
NUMPY = "NumPy"
_VIEW = "a view: no data is moved"


class Misspelt(UsageError):
    """A workload names what no build knows."""

    def __init__(self, workload: Workload, cause: str) -> None:
        super().__init__(cause)
        self.workload = workload


@dataclass(frozen=True)
class Timing:
    """One operator's figures for one case, pass and build. Without `seconds`, `detail` says why."""

    operator: str
    case: str
    build: str
    pass_: str
    # "ok", "unsupported" or "failed".
    status: str
    # The mean cost of a call, and the 90th and 99th percentiles of all calls.
    seconds: float | None = None
    p90_seconds: float | None = None
    p99_seconds: float | None = None
    runs: int = 0
    peak_bytes: int | None = None
    kernel_seconds: float | None = None
    kernels: tuple[str, ...] = ()
    detail: str | None = None
    leaked_bytes: int | None = None
    # `seconds` over those of the build `ratio_to`, which is NumPy or the first.
    ratio: float | None = None
    ratio_to: str | None = None
    bytes_per_second: float | None = None
    # "wall", or "cpu" if other work took the core.
    clock: str | None = None
    too_noisy: bool = False
    threads: int = 1
    # Each environment variable that changes speed, as `NAME=VALUE`.
    variables: tuple[str, ...] = ()
    # The point of the sweep, with each value as it was typed.
    swept: dict[str, str] = field(default_factory=dict, hash=False)


def time_groups(
    groups: Sequence[Sequence[OpTrial]], method: Method, progress: Progress
) -> dict[OpTrial, Timing]:
    """The trials of a group take turns."""
    targets = {trial.process: trial.target for group in groups for trial in group}
    # A sweep knows a group by a workload, and two groups may begin with the same.
    by_key = {replace(group[0].workload): group for group in groups}
    shares = _shares(method.runs)
    done = dict.fromkeys(by_key, 0)

    def needs() -> dict[Workload, int]:
        _refuse_misspellings([trial for group in groups for trial in group])
        running = (key for key, group in by_key.items() if any(t.status == "ok" for t in group))
        return {key: len(shares) - done[key] for key in running}

    def read(generation: Generation, key: Workload) -> bool:
        Round(by_key[key], generation.workers, method).read(shares[done[key]])
        done[key] += 1
        return True

    sweep(targets, needs, read, progress, lanes=1)
    return {trial: _timing(trial, method) for group in groups for trial in group}


def _shares(runs: int | None) -> Sequence[int | None]:
    """The calls that each generation makes."""
    if runs is None:
        return [None] * LEAST_GENERATIONS
    return [
        len(range(start, runs, LEAST_GENERATIONS)) for start in range(min(runs, LEAST_GENERATIONS))
    ]


def _refuse_misspellings(trials: Sequence[OpTrial]) -> None:
    """A name that no build knows is the user's mistake, and no result."""
    alike = defaultdict[OpTrial, list[OpTrial]](list)
    for trial in trials:
        if not trial.is_numpy and not trial.workload.in_suite:
            alike[trial.baseline or trial].append(trial)
    for own in alike.values():
        causes = [trial.detail or "" for trial in own]
        if all(why.startswith(("UnknownArgument: ", "this build has no ")) for why in causes):
            cause = causes[-1].removeprefix("UnknownArgument: ")
            raise Misspelt(
                own[-1].workload, cause.replace("this build has no", "no build asked for has")
            )


def _timing(trial: OpTrial, method: Method) -> Timing:
    workload, settings = trial.workload, trial.target.settings
    bare = Timing(
        workload.title,
        workload.label,
        _build_name(trial),
        workload.pass_,
        trial.status,
        detail=trial.detail,
        threads=settings.threads,
        variables=tuple(f"{name}={value}" for name, value in settings.variables),
        swept=dict(trial.point),
    )
    return replace(bare, **_figures(trial, method)) if trial.status == "ok" else bare


def _figures(trial: OpTrial, method: Method) -> dict[str, Any]:
    readings, last = trial.readings, trial.readings[-1]
    seconds = _mean([reading.seconds for reading in readings])
    p90, p99 = map(float, numpy.percentile(_calls(trial), (90, 99)))
    kernel = [r.kernel_seconds for r in readings if r.kernel_seconds is not None]
    peak = min(reading.peak_bytes for reading in readings)
    has_peak = isinstance(trial.workload, OperatorWorkload) or trial.workload.has_memory_series
    # Outputs for which MXNet allocated nothing lie in the inputs' memory.
    moves_data = last.array_bytes and not last.is_view and not (last.makes_arrays and peak == 0)
    baseline = trial.baseline if trial.baseline and trial.baseline.status == "ok" else None
    detail = _VIEW if last.is_view else None
    if method.kernel_time and not kernel and not trial.is_numpy:
        detail = "this build's profiler shows no kernel for the call"
    return {
        "seconds": seconds,
        "p90_seconds": p90,
        "p99_seconds": p99,
        "runs": len(_calls(trial)),
        "peak_bytes": peak if has_peak else None,
        "kernel_seconds": statistics.median(kernel) if kernel else None,
        "kernels": last.kernels,
        "detail": detail,
        "leaked_bytes": min(reading.leaked_bytes for reading in readings),
        "ratio": seconds / _mean([r.seconds for r in baseline.readings]) if baseline else None,
        "ratio_to": _build_name(baseline) if baseline else None,
        "bytes_per_second": (last.array_bytes or 0) / seconds if moves_data else None,
        "clock": "cpu" if _mostly([r.clock == "cpu" for r in readings]) else "wall",
        "too_noisy": is_too_noisy(readings, baseline.readings if baseline else readings),
    }


def is_too_noisy(readings: Sequence[CallReadings], baseline: Sequence[CallReadings]) -> bool:
    """`baseline` holds the readings that these took turns with, generation by generation."""
    if sum(len(reading.calls) for reading in readings) < LEAST_CALLS_TO_JUDGE:
        return False
    values = _relative(readings, baseline)
    return max(values) > _MOST_SPREAD * min(values)


def _relative(readings: Sequence[CallReadings], baseline: Sequence[CallReadings]) -> list[float]:
    """Each generation's time over the baseline's. The baseline itself gives its own times."""
    if readings is baseline:
        return [own.seconds for own in readings]
    return [own.seconds / other.seconds for own, other in zip(readings, baseline, strict=True)]


def _mean(values: Sequence[float]) -> float:
    return math.exp(Estimate.of([math.log(value) for value in values]).mean)


def _mostly(answers: Sequence[bool]) -> bool:
    return 2 * sum(answers) >= len(answers)


def _calls(trial: OpTrial) -> list[float]:
    return [seconds for reading in trial.readings for seconds in reading.calls]


def _build_name(trial: OpTrial) -> str:
    return NUMPY if trial.is_numpy else trial.target.label
