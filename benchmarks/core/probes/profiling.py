"""What MXNet's own profiler sees of a call: the memory that it takes, and its kernels' time."""

from __future__ import annotations

import bisect
import gc
import itertools
import json
import os
import re
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import Any, NamedTuple

from ..declare.workload import TimedCall
from ..worker import allocator, runtime, versions

# MXNet hands out four scratch buffers in turn. Each grows on first use, and is then kept.
_SCRATCH_BUFFERS = 4
_MEMORY_CALLS = 2
# A leak shows in each of this many calls, or outside arrays in each of several such windows.
_LEAK_CALLS, _LEAK_WINDOWS = 8, 3
# Python's own lists and tables grow by less.
LEAST_HEAP_LEAK_BYTES = 4096
HOUSEKEEPING = {"DeleteVariable", "WaitForVar", "DeleteOperator"}

Event = dict[str, Any]


class Memory(NamedTuple):
    # The most that one call holds at once, beyond what was held before it.
    peak_bytes: int
    # What each call leaves allocated.
    leaked_bytes: int


def memory(call: TimedCall, calls_made: int = 0) -> Memory:
    if call.on_host:
        return Memory(_host_peak_bytes(call), 0)
    call.run_untimed(_SCRATCH_BUFFERS - calls_made)
    peaks, growths = _array_bytes(call, _MEMORY_CALLS)
    if _profiler_leaks():
        return Memory(min(peaks), 0)
    if min(growths) > 0:
        # Arrays that only Python's collector frees, or a cache that fills, are no leak.
        growths = _array_bytes(call, _LEAK_CALLS, collect=True)[1]
    return Memory(min(peaks), max(0, min(growths)))


def leaked_outside_arrays(call: TimedCall) -> int:
    """What each call leaves allocated in the heap, which MXNet's profiler does not count."""
    growths = []
    for _ in range(_LEAK_WINDOWS):
        before = allocator.bytes_in_use()
        call.run_untimed(_LEAK_CALLS)
        gc.collect()
        growths.append(allocator.growth(before) // _LEAK_CALLS)
        if growths[-1] < LEAST_HEAP_LEAK_BYTES:
            return 0
    return min(growths)


def _profiler_leaks() -> bool:
    """Before 1.6, NaiveEngine keeps each profiled call's arrays. The heap shows real leaks."""
    is_naive = os.environ.get("MXNET_ENGINE_TYPE") == "NaiveEngine"
    return is_naive and versions.matches(runtime.version(), "<1.6")


def _array_bytes(call: TimedCall, calls: int, collect: bool = False) -> tuple[list[int], list[int]]:
    """For each call, its peak, and by how much more was held before it than before the last."""
    device = "Memory: " + runtime.settings().ctx[:3]
    levels, peaks = [], []
    # The first call only shows where the profiler's counter stands.
    for before, during in trace(call, 1 + calls, memory=True, collect=collect)[1:]:
        held, counts = (
            [event["args"][event["name"]] for event in events if event["name"].startswith(device)]
            for events in (before, during)
        )
        levels.append(int(held[-1]) if held else 0)
        peaks.append(int(max([levels[-1], *counts])) - levels[-1])
    return peaks, [later - earlier for earlier, later in itertools.pairwise(levels)]


def kernel_time(call: TimedCall, calls: int) -> dict[str, Any]:
    """The median seconds that a call spends in kernels (None if it runs none), and their names.

    Only this call runs while the profiler is on, so every entry is its own, under any alias.
    """
    totals, names = [], set()
    for _, events in [] if call.on_host else trace(call, calls, memory=False):
        kernels = [
            event
            for event in events
            if event.get("cat") == "operator" and event["name"] not in HOUSEKEEPING
        ]
        totals.append(sum(event["ts"] * {"B": -1, "E": 1}.get(event["ph"], 0) for event in kernels))
        names |= {event["name"] for event in kernels}
    return {"seconds": statistics.median(totals) / 1e6 if names else None, "kernels": sorted(names)}


def trace(
    call: TimedCall, calls: int, memory: bool, collect: bool = False
) -> list[tuple[list[Event], list[Event]]]:
    """For each of several calls, the profiler's events before it and during it."""
    mx = runtime.mxnet()
    spare = mx.nd.zeros((1,))
    windows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.json")
        mx.profiler.set_config(
            filename=str(path),
            profile_imperative=True,
            profile_symbolic=True,
            profile_memory=memory,
            profile_api=False,
            # This keeps the engine from merging a graph's operators into one entry.
            aggregate_stats=not memory,
            continuous_dump=False,
            **_gpu_profile_in(folder),
        )
        mx.profiler.set_state("run")
        for _ in range(calls):
            if collect:
                gc.collect()
            # A wait returns before the engine has freed the last outputs, but the engine frees
            # them before it runs anything else.
            mx.nd.zeros((1,), out=spare)
            mx.nd.waitall()
            if memory:
                call.reseed()
                mx.nd.waitall()
            start = time.time_ns() // 1000
            call.run_untimed()
            windows.append((start, time.time_ns() // 1000))
        mx.profiler.set_state("stop")
        mx.profiler.dump(False)
        # Every dump but a process's first opens with a stray comma.
        dumped = json.loads(re.sub(r"\[\s*,", "[", path.read_text(), count=1))
    events = sorted((e for e in dumped["traceEvents"] if "ts" in e), key=lambda e: e["ts"])
    stamps = [event["ts"] for event in events]
    cuts = [(bisect.bisect_left(stamps, a), bisect.bisect_right(stamps, b)) for a, b in windows]
    return [(events[:first], events[first:last]) for first, last in cuts]


def _gpu_profile_in(folder: str) -> dict[str, str]:
    """A CUDA build of 2.x writes a second file, by default into the user's folder."""
    writes = versions.matches(runtime.version(), ">=2") and "CUDA" in (runtime.features() or ())
    return {"gpu_memory_profile_filename_prefix": f"{folder}/gpu"} if writes else {}


def _host_peak_bytes(call: TimedCall) -> int:
    tracemalloc.start()
    try:
        call.run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
