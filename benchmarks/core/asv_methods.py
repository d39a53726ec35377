"""The methods that asv discovers and runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import runtime
from .call import Call
from .profiling import peak_bytes
from .task import Task
from .timer import Timer, calls_per_sample

# The least and the most samples of a case, and the seconds after which the least will do.
_REPEAT = (5, 10, 0.03)
_LARGE_TIMEOUT_SECONDS = 1800


class _Session:
    """Lends asv our timer.

    asv times a call by reading `clock` before and after it. This clock only advances by the time
    per call of each sample that we take, so asv stores our samples and none of its own overhead.
    """

    def __init__(self, tasks: dict[str, Task]) -> None:
        self._tasks = tasks
        self._timers: dict[str, tuple[Timer, int]] = {}
        self._elapsed = 0.0

    def clock(self) -> float:
        return self._elapsed

    def setup(self, case: str) -> None:
        # asv calls this again before every sample.
        if case not in self._timers:
            runtime.pin()
            timer = Timer(Call(self._tasks[case]))
            self._timers[case] = timer, calls_per_sample(timer.warm_up())

    def sample(self, case: str) -> None:
        timer, calls = self._timers[case]
        self._elapsed += timer.sample(calls)


def timing_method(tasks: dict[str, Task]) -> Callable[[Any, str], None]:
    """An asv `time_` method over one benchmark's tasks, keyed by case name."""
    session = _Session(tasks)
    first = next(iter(tasks.values()))

    def method(self: Any, case: str) -> None:
        session.sample(case)

    vars(method).update(
        _attributes(tasks, session.setup, first.pass_),
        timer=session.clock,
        number=1,
        rounds=1,
        repeat=_REPEAT,
        warmup_time=0,
    )
    return method


def memory_method(tasks: dict[str, Task]) -> Callable[[Any, str], int]:
    """An asv `track_` method for the peak bytes of one call; `peakmem_` sees the whole process."""
    calls: dict[str, Call] = {}

    def setup(case: str) -> None:
        runtime.pin()
        calls[case] = Call(tasks[case])

    def method(self: Any, case: str) -> int:
        return peak_bytes(calls[case])

    vars(method).update(_attributes(tasks, setup, "peak memory"), type="memory", unit="bytes")
    return method


def _attributes(
    tasks: dict[str, Task], prepare: Callable[[str], None], what: str
) -> dict[str, Any]:
    first = next(iter(tasks.values()))

    def setup(case: str) -> None:
        prepare(case)

    vars(setup).update(pretty_source="")
    return {
        "setup": setup,
        "params": [list(tasks)],
        "param_names": ["case"],
        "tiers": [task.tier for task in tasks.values()],
        "aliases": first.aliases,
        "version": first.version,
        "pretty_name": f"{first.path} {what}",
        "pretty_source": f"mxnet.{first.path}(case)  # {what}, waiting for the engine",
        "timeout": _LARGE_TIMEOUT_SECONDS if first.tier == "large" else None,
    }
