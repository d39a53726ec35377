"""What `mxbench explain` asks of a loaded call. Each public function is a probe of the worker."""

from __future__ import annotations

import ctypes
import itertools
import os
import resource
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..declare.workload import TimedCall
from ..worker import runtime
from ..worker.clock import Clock, Elapsed
from . import profiling

_STANDARD_ERROR = 2


class _Call(NamedTuple):
    elapsed: float
    # Without the time that other programs had the core.
    own: Elapsed
    # The CPU time of the thread that made the call.
    in_caller: float


def kernel_split(call: TimedCall, calls: int) -> dict[str, Any]:
    """The names of a call's `kernels`, and its seconds `inside` and `outside` them, or None."""
    with _timing(call) as made:
        traces = [] if call.on_host else profiling.trace(call, calls, memory=False)
    undisturbed, bounded, names = [], [], set()
    for (_, events), one in zip(traces, made, strict=True):
        kernels = [
            event
            for event in events
            if event.get("cat") == "operator" and event["name"] not in profiling.HOUSEKEEPING
        ]
        names |= {event["name"] for event in kernels}
        spent = sum(event["ts"] * {"B": -1, "E": 1}.get(event["ph"], 0) for event in kernels) / 1e6
        whole = min(one.elapsed, one.own.seconds)
        in_engine = whole - one.in_caller
        if not one.own.corrected:
            undisturbed.append((spent, whole - spent))
        # The profiler's clock ran on while another program had the core. But kernels take no more
        # than the engine's threads did, unless the caller is busy enough to have run them itself.
        elif spent < in_engine or one.in_caller < in_engine:
            bounded.append((min(spent, in_engine), whole - min(spent, in_engine)))
    splits = undisturbed or sorted(bounded)[:1]
    inside, outside = map(statistics.median, zip(*splits, strict=True)) if splits else (None, None)
    return {"kernels": sorted(names), "inside": inside, "outside": outside}


def printed(call: TimedCall, calls: int) -> dict[str, Any]:
    """What the libraries have printed since the last time, and how long `calls` more calls took."""
    with _timing(call) as made:
        call.run_untimed(calls)
    ctypes.CDLL(None).fflush(None)
    # The host gives a worker a temporary file for all that it prints.
    text = os.pread(_STANDARD_ERROR, os.fstat(_STANDARD_ERROR).st_size, 0)
    os.ftruncate(_STANDARD_ERROR, 0)
    os.lseek(_STANDARD_ERROR, 0, os.SEEK_SET)
    seconds = sum(one.elapsed for one in made)
    return {"text": text.decode(errors="replace"), "seconds": seconds}


def page_faults(call: TimedCall, calls: int) -> dict[str, float]:
    """The page faults of a typical call, and the operating system's share of the CPU time."""
    usages = [resource.getrusage(resource.RUSAGE_SELF)]
    for _ in range(calls):
        call.run_untimed()
        usages.append(resource.getrusage(resource.RUSAGE_SELF))
    faults = [after.ru_minflt - before.ru_minflt for before, after in itertools.pairwise(usages)]
    system = usages[-1].ru_stime - usages[0].ru_stime
    user = usages[-1].ru_utime - usages[0].ru_utime
    return {"faults": statistics.median(faults), "system_share": system / (system + user or 1)}


def host_bytes(call: TimedCall) -> int:
    """How many bytes one call copies out of MXNet into NumPy arrays, on any thread."""
    array_type = runtime.mxnet().nd.NDArray
    plain, copied = array_type.asnumpy, []

    def counting(array: Any) -> Any:
        result = plain(array)
        copied.append(result.nbytes)
        return result

    array_type.asnumpy = counting
    try:
        call.run_untimed()
    finally:
        array_type.asnumpy = plain
    return sum(copied)


def process_id(call: TimedCall) -> int:
    return os.getpid()


def repeat(call: TimedCall, calls: int) -> None:
    call.run_untimed(calls)


@contextmanager
def _timing(call: TimedCall) -> Iterator[list[_Call]]:
    """Times each call that is made in the block."""
    clock = Clock(corrects=runtime.settings().ctx == "cpu")
    plain, made = call.run, []

    def timed() -> None:
        clock.start()
        start, in_caller = time.perf_counter(), time.thread_time()
        plain()
        in_caller, elapsed = time.thread_time() - in_caller, time.perf_counter() - start
        made.append(_Call(elapsed, clock.stop(), in_caller))

    call.run = timed
    try:
        yield made
    finally:
        call.run = plain
