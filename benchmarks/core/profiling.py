"""What MXNet's own profiler sees of a call: the memory it allocates, and its kernels' time."""

from __future__ import annotations

import bisect
import json
import re
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import Any

from . import runtime
from .workload import TimedCall

# MXNet hands out four scratch buffers in turn. Each grows on first use, and is then kept.
_SCRATCH_BUFFERS = 4
_MEMORY_CALLS = 2
HOUSEKEEPING = {"DeleteVariable", "WaitForVar", "DeleteOperator"}

Event = dict[str, Any]


def peak_bytes(call: TimedCall, calls_made: int = 0) -> int:
    """The most memory that one call holds at once, beyond what was held before it."""
    if call.on_host:
        return _host_peak_bytes(call)
    call.run_untimed(_SCRATCH_BUFFERS - calls_made)
    # The first call only shows where the profiler's counter stands.
    _, *calls = trace(call, 1 + _MEMORY_CALLS, memory=True)
    device = "Memory: " + runtime.settings().ctx[:3]
    peaks = []
    for before, during in calls:
        held, counts = (
            [event["args"][event["name"]] for event in events if event["name"].startswith(device)]
            for events in (before, during)
        )
        level = held[-1] if held else 0
        peaks.append(max([level, *counts]) - level)
    return int(min(peaks))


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


def trace(call: TimedCall, calls: int, memory: bool) -> list[tuple[list[Event], list[Event]]]:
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
        )
        mx.profiler.set_state("run")
        for _ in range(calls):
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


def _host_peak_bytes(call: TimedCall) -> int:
    tracemalloc.start()
    try:
        call.run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
