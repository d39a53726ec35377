"""The declaration of work that is more than one call of one operator, such as an import."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .declare import inputs
from .declare.case import Case
from .declare.workload import METHOD_VERSION, Declaration, Limits, TimedCall, Workload
from .operators.call import flatten, to_numpy
from .worker import heartbeat, runtime


@dataclass(frozen=True)
class Scenario(Declaration):
    """`start` takes a case's arguments, and returns the function to time. It names the benchmark.

    Arrays are those that Gluon takes: `mx.nd` on 1.x, and `mx.np` on 2.x.
    """

    start: Callable[..., Callable[[], Any]]
    cases: Sequence[Case]
    # True if the work is done in a process of its own, which needs no first call to prepare it.
    separate_process: bool = False
    # False leaves it out of the quick tier.
    quick: bool = True
    # Raise it when `start` is edited: the history then starts anew.
    version: int = 1

    def workloads(self, category: str, large: bool) -> Iterator[ScenarioWorkload]:
        for index, case in enumerate(self.cases):
            tier = "quick" if self.quick and index == 0 else "default"
            yield ScenarioWorkload(
                benchmark=f"{category}.time_{self.start.__name__}",
                label=case.label,
                version=f"{METHOD_VERSION}.{self.version}",
                category=category,
                title=self.start.__name__,
                tier="large" if large else tier,
                limits=Limits(timeout_factor=4 if self.separate_process else 1),
                scenario=self,
                case=case,
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class ScenarioWorkload(Workload):
    scenario: Scenario
    case: Case

    def prepare(self) -> TimedCall:
        return _ScenarioCall(self.scenario, self.case)

    @property
    def has_memory_series(self) -> bool:
        # What these allocate is mostly beyond the sight of MXNet's profiler.
        return False


def gluon_api() -> str:
    return "nd" if runtime.version().startswith("1.") else "np"


class _ScenarioCall(TimedCall):
    def __init__(self, scenario: Scenario, case: Case) -> None:
        mx, api = runtime.mxnet(), gluon_api()
        runtime.enter_device()
        runtime.use_api(api)
        mx.autograd.set_training(case.train_mode)
        args, kwargs = inputs.build_arguments(case, lambda *made: inputs.to_array(api, *made))
        function, wait = scenario.start(*args, **kwargs), mx.nd.waitall
        heartbeat.beat()

        def run() -> None:
            function()
            wait()

        self.run = run
        self.on_host = scenario.separate_process
        self.outputs = [] if scenario.separate_process else list(flatten(function()))
        wait()

    def problem(self) -> str | None:
        import numpy

        self.run_untimed()
        finite = all(numpy.isfinite(to_numpy(output)).all() for output in self.outputs)
        return None if finite else "the output is not finite"
