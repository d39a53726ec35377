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
from typing import Any

from . import profiling, runtime
from .clock import Clock, Reading
from .workload import TimedCall

_STANDARD_ERROR = 2
_TINY_SHARE = 0.03


def kernel_split(call: TimedCall, calls: int) -> dict[str, Any]:
    """The names of a call's `kernels`, and its seconds `inside` and `outside` them.

    The profiler's clock runs on while another program has the core. Such a call counts only if one
    part is tiny even so. If no call counts, both times are None.
    """
    with _timing(call) as readings:
        traces = [] if call.on_host else profiling.trace(call, calls, memory=False)
    inside, outside, names = [], [], set()
    for (_, events), (wall, own) in zip(traces, readings, strict=True):
        kernels = [
            event
            for event in events
            if event.get("cat") == "operator" and event["name"] not in profiling.HOUSEKEEPING
        ]
        names |= {event["name"] for event in kernels}
        spent = sum(event["ts"] * {"B": -1, "E": 1}.get(event["ph"], 0) for event in kernels) / 1e6
        tiny = _TINY_SHARE * own.seconds
        whole = min(wall, own.seconds)
        if not own.corrected or min(spent, wall - spent) < tiny:
            inside.append(spent if spent < tiny else whole - (wall - spent))
            outside.append(whole - inside[-1])
    return {
        "kernels": sorted(names),
        "inside": statistics.median(inside) if inside else None,
        "outside": statistics.median(outside) if outside else None,
    }


def printed(call: TimedCall, calls: int) -> dict[str, Any]:
    """What the libraries have printed since the last time, and how long `calls` more calls took."""
    with _timing(call) as readings:
        call.run_untimed(calls)
    ctypes.CDLL(None).fflush(None)
    # The host gives a worker a temporary file for all that it prints.
    text = os.pread(_STANDARD_ERROR, os.fstat(_STANDARD_ERROR).st_size, 0)
    os.ftruncate(_STANDARD_ERROR, 0)
    os.lseek(_STANDARD_ERROR, 0, os.SEEK_SET)
    seconds = sum(wall for wall, _ in readings)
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
def _timing(call: TimedCall) -> Iterator[list[tuple[float, Reading]]]:
    """For each call that is made in the block, the time that passed, and the call's own."""
    settings = runtime.settings()
    clock = Clock(corrects=settings.ctx == "cpu" and settings.threads == 1)
    plain, readings = call.run, []

    def timed() -> None:
        clock.start()
        start = time.perf_counter()
        plain()
        readings.append((time.perf_counter() - start, clock.stop()))

    call.run = timed
    try:
        yield readings
    finally:
        call.run = plain
