"""The methods that asv discovers and runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..declare.workload import TimedCall, Workload
from ..probes import profiling
from ..probes.timer import Timer, calls_per_sample
from ..worker import allocator, runtime

# The least and the most samples of a case, and the seconds after which the least will do.
_REPEAT = (5, 10, 0.03)
# For a workload that needs longer than asv's default, this is multiplied by its factor.
_TIMEOUT_SECONDS = 30
# asv takes one number from a benchmark, so the plugin reads a leak from the printed output.
LEAK_REPORT = "Bytes that each call leaks: "


class _Session:
    """Lends asv our timer.

    asv times a call by reading `clock` before and after it. This clock only advances by the time
    per call of each sample that we take, so asv stores our samples and none of its own overhead.
    """

    def __init__(self, workloads: dict[str, Workload]) -> None:
        self._workloads = workloads
        self._samplers: dict[str, _Sampler] = {}
        self._elapsed = 0.0

    def clock(self) -> float:
        return self._elapsed

    def setup(self, case: str) -> None:
        # asv calls this again before every sample.
        if case not in self._samplers:
            runtime.pin()
            self._samplers[case] = _Sampler(self._workloads[case].prepare())

    def sample(self, case: str) -> None:
        self._elapsed += self._samplers[case].sample()


class _Sampler:
    def __init__(self, call: TimedCall) -> None:
        self._call, self._timer = call, Timer(call)
        self._calls = calls_per_sample(self._timer.warm_up())
        self._once_warm = self._timer.calls_made, allocator.bytes_in_use()
        self._taken = 0

    def sample(self) -> float:
        seconds = self._timer.sample(self._calls)
        self._taken += 1
        # asv does not say which sample is its last.
        if self._taken == _REPEAT[0] and self._heap_grew():
            in_arrays = profiling.memory(self._call, self._timer.calls_made).leaked_bytes
            _report_leak(in_arrays or profiling.leaked_outside_arrays(self._call))
        return seconds

    def _heap_grew(self) -> bool:
        calls, in_use = self._once_warm
        least = (self._timer.calls_made - calls) * profiling.LEAST_HEAP_LEAK_BYTES
        return allocator.growth(in_use) >= least


def _report_leak(count: int) -> None:
    if count:
        print(f"\n{LEAK_REPORT}{count}", flush=True)


def timing_method(workloads: dict[str, Workload]) -> Callable[[Any, str], None]:
    """An asv `time_` method over one benchmark's workloads, keyed by case name."""
    session = _Session(workloads)
    first = next(iter(workloads.values()))

    def method(self: Any, case: str) -> None:
        session.sample(case)

    vars(method).update(
        _attributes(workloads, session.setup, first.pass_),
        timer=session.clock,
        number=1,
        rounds=1,
        repeat=_REPEAT,
        warmup_time=0,
    )
    return method


def memory_method(workloads: dict[str, Workload]) -> Callable[[Any, str], int]:
    """An asv `track_` method for the peak bytes of one call; `peakmem_` sees the whole process."""
    calls: dict[str, TimedCall] = {}

    def setup(case: str) -> None:
        runtime.pin()
        calls[case] = workloads[case].prepare()

    def method(self: Any, case: str) -> int:
        memory = profiling.memory(calls[case])
        _report_leak(memory.leaked_bytes)
        return memory.peak_bytes

    vars(method).update(_attributes(workloads, setup, "peak memory"), type="memory", unit="bytes")
    return method


def _attributes(
    workloads: dict[str, Workload], prepare: Callable[[str], None], what: str
) -> dict[str, Any]:
    first = next(iter(workloads.values()))

    def setup(case: str) -> None:
        prepare(case)

    factor = max(workload.limits.timeout_factor for workload in workloads.values())
    vars(setup).update(pretty_source="")
    return {
        "setup": setup,
        "params": [list(workloads)],
        "param_names": ["case"],
        "tiers": [workload.tier for workload in workloads.values()],
        "aliases": first.aliases,
        "version": first.version,
        "pretty_name": f"{first.title} {what}",
        "pretty_source": f"mxnet.{first.title}(case)  # {what}, waiting for the engine",
        "timeout": round(_TIMEOUT_SECONDS * factor) if factor > 2 else None,
    }
