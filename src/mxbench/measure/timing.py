"""Times single calls, with builds and APIs taking turns."""

from __future__ import annotations

import functools
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy

from ..errors import UsageError
from ..suite.core.operator_workload import OperatorWorkload
from ..util.progress import Progress
from . import turns
from .generation import Evidence, Generation
from .sweep import sweep
from .target import Target, TargetFactory
from .worker import Worker

_GENERATIONS = 3
# Without `--runs`, each process makes this many calls, if they fit in the time.
_CALLS, _LEAST_CALLS, _SECONDS = 100, 3, 0.1
_TURN_SECONDS = 0.005
# With `--warmup 0`, nothing is known of a call's time.
_ASSUMED_SECONDS = 0.001
_PROFILED_CALLS = 10
NUMPY = "NumPy"
_VIEW = "a view: no data is moved"


class Misspelt(UsageError):
    """A workload names what no build knows."""

    def __init__(self, workload: OperatorWorkload, cause: str) -> None:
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
    # The median of all calls, and their 90th and 99th percentiles.
    seconds: float | None = None
    p90_seconds: float | None = None
    p99_seconds: float | None = None
    runs: int = 0
    peak_bytes: int | None = None
    kernel_seconds: float | None = None
    kernels: tuple[str, ...] = ()
    detail: str | None = None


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
class _Readings:
    calls: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)
    kernel_seconds: list[float] = field(default_factory=list)
    kernels: tuple[str, ...] = ()
    is_view: bool = False


def time_groups(
    factory: TargetFactory,
    refs: Sequence[str],
    groups: Sequence[Sequence[OperatorWorkload]],
    method: Method,
    progress: Progress,
) -> list[Timing]:
    """Every workload on every ref. A group holds at most one workload for each API."""
    if not refs:
        raise UsageError("Name a build to time on")
    targets: dict[str, Target] = {}
    lineups: list[dict[str, OperatorWorkload]] = []
    for group in groups:
        lineups.append({})
        for workload in group:
            for ref in refs[:1] if workload.api == "numpy" else refs:
                # Workloads that take no turns with each other can share a process.
                key = f"{ref} {workload.api if len(group) > 1 else ''}"
                targets[key] = targets.get(key) or factory.for_ref(ref)
                lineups[-1][key] = workload
    evidence = [Evidence() for _ in lineups]
    readings = [defaultdict[str, _Readings](_Readings) for _ in lineups]
    shares = _shares(method.runs)
    # A group is known by its first workload.
    places = {group[0]: place for place, group in enumerate(groups)}
    done = [0] * len(groups)

    def needs() -> dict[OperatorWorkload, int]:
        _refuse_misspellings(lineups, evidence)
        return {first: len(shares) - done[place] for first, place in places.items()}

    def read(generation: Generation, first: OperatorWorkload) -> bool:
        place = places[first]
        take = functools.partial(_take_turns, method, shares[done[place]], readings[place])
        generation.attempt(lineups[place], evidence[place], take)
        done[place] += 1
        return True

    sweep(targets, needs, read, progress, lanes=1)
    return [
        _timing(workload, targets[key], found, key, taken[key], method)
        for lineup, found, taken in zip(lineups, evidence, readings, strict=True)
        for key, workload in lineup.items()
    ]


def _shares(runs: int | None) -> Sequence[int | None]:
    """The calls that each generation makes."""
    if runs is None:
        return [None] * _GENERATIONS
    return [len(range(start, runs, _GENERATIONS)) for start in range(min(runs, _GENERATIONS))]


def _take_turns(
    method: Method, runs: int | None, readings: dict[str, _Readings], loaded: Mapping[str, Worker]
) -> None:
    for key, worker in loaded.items():
        readings[key].is_view = worker.request("returns_a_view")
    rough = {
        key: worker.request("warm_up", calls=method.warmup) or _ASSUMED_SECONDS
        for key, worker in loaded.items()
    }
    runs = runs or max(_LEAST_CALLS, min(_CALLS, int(_SECONDS / max(rough.values()))))
    pace = turns.paces(rough)
    block = max(1, round(_TURN_SECONDS / max(rough.values())))
    calls: dict[str, list[float]] = {key: [] for key in loaded}
    for done in range(0, runs, block):
        for key, worker in loaded.items():
            turn = {"calls": min(block, runs - done), "lead_in": pace[key].lead_in}
            calls[key] += worker.request("single_calls", **turn)
    peaks = {key: worker.request("peak_bytes") for key, worker in loaded.items()}
    for key, worker in loaded.items() if method.kernel_time else ():
        profile = worker.request(
            "probe", name="profiling.kernel_time", calls=min(runs, _PROFILED_CALLS)
        )
        readings[key].kernel_seconds += [profile["seconds"]] if profile["kernels"] else []
        readings[key].kernels = tuple(profile["kernels"])
    for key in loaded:
        readings[key].calls += calls[key]
        readings[key].peak_bytes.append(peaks[key])


def _refuse_misspellings(
    lineups: Sequence[Mapping[str, OperatorWorkload]], found: Sequence[Evidence]
) -> None:
    """A name that no build knows is the user's mistake, and no result."""
    for lineup, evidence in zip(lineups, found, strict=True):
        keys = [
            key for key, workload in lineup.items() if workload.api != "numpy" and workload.spec
        ]
        misspelt = [
            why.removeprefix("UnknownArgument: ")
            for key in keys
            if (why := evidence.failed.get(key) or evidence.skipped.get(key, "")).startswith(
                ("UnknownArgument: ", "this build has no ")
            )
        ]
        if misspelt and len(misspelt) == len(keys):
            cause = misspelt[-1].replace("this build has no", "no build asked for has")
            raise Misspelt(lineup[keys[-1]], cause)


def _timing(
    workload: OperatorWorkload,
    target: Target,
    evidence: Evidence,
    key: str,
    readings: _Readings,
    method: Method,
) -> Timing:
    names = (
        workload.path,
        workload.label,
        NUMPY if workload.api == "numpy" else target.label,
        workload.pass_,
    )
    if key in evidence.skipped:
        return Timing(*names, "unsupported", detail=evidence.skipped[key])
    if key in evidence.failed:
        return Timing(*names, "failed", detail=evidence.failed[key])
    median, p90, p99 = map(float, numpy.percentile(readings.calls, (50, 90, 99)))
    kernel = statistics.median(readings.kernel_seconds) if readings.kernel_seconds else None
    unseen = method.kernel_time and kernel is None and workload.api != "numpy"
    view = _VIEW if readings.is_view else None
    return Timing(
        *names,
        "ok",
        median,
        p90,
        p99,
        len(readings.calls),
        min(readings.peak_bytes),
        kernel,
        readings.kernels,
        "this build's profiler shows no kernel for the call" if unseen else view,
    )
