"""The methods that asv discovers and runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import runtime
from .call import Call
from .task import Task
from .timer import Timer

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
        self._timers: dict[str, Timer] = {}
        self._elapsed = 0.0

    def clock(self) -> float:
        return self._elapsed

    def setup(self, case: str) -> None:
        # asv calls this again before every sample.
        if case not in self._timers:
            runtime.pin()
            timer = Timer(Call(self._tasks[case]))
            timer.warm_up()
            self._timers[case] = timer

    def sample(self, case: str) -> None:
        self._elapsed += self._timers[case].sample()


def timing_method(tasks: dict[str, Task]) -> Callable[[Any, str], None]:
    """An asv `time_` method over one benchmark's tasks, keyed by case name."""
    session = _Session(tasks)
    first = next(iter(tasks.values()))

    def method(self: Any, case: str) -> None:
        session.sample(case)

    def setup(case: str) -> None:
        session.setup(case)

    vars(setup).update(pretty_source="")
    vars(method).update(
        setup=setup,
        timer=session.clock,
        params=[list(tasks)],
        param_names=["case"],
        tiers=[task.tier for task in tasks.values()],
        aliases=first.aliases,
        version=first.version,
        pretty_name=f"{first.path} {first.pass_}",
        pretty_source=f"mxnet.{first.path}(case)  # {first.pass_} pass, waiting for the engine",
        number=1,
        rounds=1,
        repeat=_REPEAT,
        warmup_time=0,
    )
    if first.tier == "large":
        vars(method).update(timeout=_LARGE_TIMEOUT_SECONDS)
    return method
