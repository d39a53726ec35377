"""The methods that asv discovers. Its own runner calls them only for `--profile`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..declare.workload import TimedCall, Workload
from ..probes import profiling
from ..probes.timer import Timer
from ..worker import allocator

# For a workload that needs longer than asv's default, this is multiplied by its factor.
_TIMEOUT_SECONDS = 30


def timing_method(workloads: dict[str, Workload]) -> Callable[[Any, str], None]:
    """An asv `time_` method over one benchmark's workloads, keyed by case name."""
    prepared = _preparer(workloads)

    def method(self: Any, case: str) -> None:
        prepared(case).run()

    vars(method).update(_attributes(workloads, prepared, next(iter(workloads.values())).pass_))
    return method


def memory_method(workloads: dict[str, Workload]) -> Callable[[Any, str], int]:
    """An asv `track_` method for the peak bytes of one call; `peakmem_` sees the whole process."""
    prepared = _preparer(workloads)

    def method(self: Any, case: str) -> int:
        return profiling.memory(prepared(case)).peak_bytes

    vars(method).update(
        _attributes(workloads, prepared, "peak memory"), type="memory", unit="bytes"
    )
    return method


def _preparer(workloads: dict[str, Workload]) -> Callable[[str], TimedCall]:
    # asv runs `setup` again before every call.
    @functools.cache
    def prepared(case: str) -> TimedCall:
        allocator.tune()
        call = workloads[case].prepare()
        Timer(call).warm_up()
        return call

    return prepared


def _attributes(
    workloads: dict[str, Workload], prepare: Callable[[str], object], what: str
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
