"""Probes of a running model: the time of each operator, and the memory that it needs."""

from __future__ import annotations

import math
import os
import resource
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any
from unittest import mock

from ..declare.workload import TimedCall
from ..models.call import ModelCall
from ..models.operator_names import common_name, kernel_name
from ..operators.call import flatten
from ..tensor import Tensor
from ..worker import allocator, runtime, versions
from ..worker.clock import Clock
from . import profiling
from .timer import Timer

# A static graph joins its operators into segments, which the profiler shows as one.
_UNBULKED = {"MXNET_EXEC_BULK_EXEC_INFERENCE": "0", "MXNET_EXEC_BULK_EXEC_TRAIN": "0"}
_MOST_CALLS, _SECONDS, _STORED_SECONDS = 15, 0.15, 0.03
# The profiler adds to the time of a call, though not to that of its operators.
_PROFILER_IS_NEGLIGIBLE_FROM_SECONDS = 0.05
_LEAST_UNDISTURBED_SCALE = 0.9
# The 99th percentile rests on so many calls, or on those that fit the time.
_TAIL_CALLS, _TAIL_SECONDS = 500, 2.0


def operator_times(call: ModelCall, calls: int = 3, seconds: float = _SECONDS) -> dict[str, Any]:
    """For one call: its seconds, its peak bytes, and each operator's calls and seconds.

    It profiles at least `calls` calls, and more if they fit in `seconds`. The graph is built anew,
    so warm up again before timing anything else.
    """
    clocked = _Clocked(call)
    clocked.run_untimed()
    calls = max(calls, min(_MOST_CALLS, int(seconds / clocked.seconds[0])))
    if clocked.seconds[0] < _PROFILER_IS_NEGLIGIBLE_FROM_SECONDS:
        clocked.run_untimed(calls)
    with mock.patch.dict(os.environ, _UNBULKED):
        # Before 1.7 nothing keeps a graph of static shapes from being joined.
        joined = call.mode == "static" and versions.matches(runtime.version(), "<1.7")
        call.rebuild("static_alloc" if joined else None)
        # A first call also allocates the buffers that a static graph keeps.
        [(_, first)] = profiling.trace(call, 1, memory=True)
        traces = [events for _, events in profiling.trace(clocked, calls, memory=False)]
    call.rebuild()
    runs = _least_disturbed(traces)
    whole, summed = min(clocked.seconds), sum(map(sum, runs.values()))
    # On a busy core, a long operator's every run includes other programs' turns.
    scale = min(1.0, whole / summed) if summed else 1.0
    kernels = defaultdict(list)
    for kernel in sorted(runs):
        kernels[common_name(kernel)].append(kernel)
    operators: list[dict[str, Any]] = [
        {
            "operator": name,
            "kernels": own,
            "calls": sum(len(runs[kernel]) for kernel in own),
            "seconds": scale * sum(sum(runs[kernel]) for kernel in own),
        }
        for name, own in kernels.items()
    ]
    operators.sort(key=lambda entry: -entry["seconds"])
    return {
        "seconds": whole,
        "peak_bytes": held_bytes(call) + _peak(first),
        "operators": operators,
        "disturbed": scale < _LEAST_UNDISTURBED_SCALE,
    }


def in_service(call: ModelCall) -> dict[str, Any]:
    """What someone who deploys the model meets. Ask first, in a process that ran nothing else."""
    # The heap still holds what the weights were made in.
    allocator.release_free_memory()
    timer, times = Timer(call), list[float]()
    timer.warm_up()
    while len(times) < _TAIL_CALLS and sum(times) < _TAIL_SECONDS:
        times.append(timer.take_turn(1).seconds)
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "first_call_seconds": call.first_call_seconds,
        "p99_over_mean": sorted(times)[math.ceil(0.99 * len(times)) - 1] / statistics.fmean(times),
        "p99_calls": len(times),
        "resident_bytes": resident_pages * resource.getpagesize(),
        "inputs": {name: _label(tensor) for name, tensor in call.network.tensors.items()},
    }


def _label(tensor: Tensor) -> str:
    return (tensor.but(dtype=None) if tensor.dtype == "float32" else tensor).label


def operator_shares(call: ModelCall) -> list[tuple[str, int, float]]:
    """What a history stores: each operator, its calls, and its share of one call's time."""
    found = operator_times(call, seconds=_STORED_SECONDS)
    return [
        (entry["operator"], entry["calls"], round(entry["seconds"] / found["seconds"], 4))
        for entry in found["operators"]
    ]


class _Clocked(TimedCall):
    """Notes how long each call takes."""

    def __init__(self, call: TimedCall) -> None:
        self.seconds: list[float] = []
        clock = Clock(corrects=runtime.settings().ctx == "cpu")

        def run() -> None:
            clock.start()
            call.run()
            self.seconds.append(clock.stop().seconds)

        self.run = run


def _least_disturbed(traces: list[list[profiling.Event]]) -> dict[str, list[float]]:
    """For each kernel, its first run in a call, its second and so on, each at its shortest.

    The profiler reads the wall clock, which goes on while anything else has the core.
    """
    found = [_runs(events) for events in traces]
    return {
        kernel: [
            min(times)
            for times in zip(*(f[kernel] for f in found if len(f[kernel]) == len(own)), strict=True)
        ]
        for kernel, own in found[-1].items()
    }


def _runs(events: list[profiling.Event]) -> dict[str, list[float]]:
    runs, started = defaultdict(list), {}
    for event in events:
        if event.get("cat") != "operator" or event["name"] in profiling.HOUSEKEEPING:
            continue
        key = event["name"], event["tid"]
        if event["ph"] == "B":
            started[key] = event["ts"]
        elif event["ph"] == "E" and key in started:
            runs[kernel_name(event["name"])].append((event["ts"] - started.pop(key)) / 1e6)
    return runs


def _peak(events: list[profiling.Event]) -> int:
    device = "Memory: " + runtime.settings().ctx[:3]
    levels = [event["args"][event["name"]] for event in events if event["name"].startswith(device)]
    return int(max(levels, default=0))


def held_bytes(call: ModelCall) -> int:
    """The bytes of the inputs, the weights and their gradients."""
    parameters = [parameter for parameter in call.network.parameters if parameter._data]
    arrays = [array for array in flatten(call.network.inputs) if hasattr(array, "shape")]
    arrays += [array for p in parameters for array in (*p._data, *(p._grad or ()))]
    return sum(map(_bytes, arrays))


def _bytes(array: Any) -> int:
    import numpy

    if getattr(array, "stype", "default") == "default":
        return int(math.prod(array.shape) * numpy.dtype(array.dtype).itemsize)
    parts = [name for name in ("data", "indices", "indptr") if hasattr(array, name)]
    return sum(_bytes(getattr(array, name)) for name in parts)
