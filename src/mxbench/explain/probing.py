"""What every experiment asks of workers: a reading in turns, and the kernels' part in a call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..engine.evidence import Evidence
from ..engine.generation import Generation
from ..engine.sampler import read_workers
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..util.progress import Progress
from .readings import Pair

SIDES = Pair("base", "new")
KERNEL_SECONDS = 0.03
_MOST_LEAKED_BYTES = 512 << 20

# It is given a workload, the warm workers that have it, and their seconds per call.
Visit = Callable[[Workload, Pair[Worker], Pair[float]], Iterable[Worker] | None]


def with_variables(target: Target, variables: Mapping[str, str]) -> Target:
    merged = tuple(sorted((dict(target.settings.variables) | dict(variables)).items()))
    return replace(target, settings=replace(target.settings, variables=merged))


def visit_once(
    targets: Pair[Target],
    workloads: Iterable[Workload],
    visit: Visit,
    progress: Progress,
    lanes: int | None,
) -> None:
    """Visit each workload that runs on both. The workers that `visit` returns are replaced."""
    pending = dict.fromkeys(workloads, 1)

    def read(generation: Generation, workload: Workload) -> bool:
        spent: list[Worker] = []

        def measure(loaded: Mapping[str, Worker]) -> None:
            if len(loaded) == len(SIDES):
                seconds = Pair(*map(read_workers(loaded).seconds, SIDES))
                spent.extend(visit(workload, Pair(*(loaded[key] for key in SIDES)), seconds) or ())

        if pending.pop(workload, 0):
            generation.attempt(dict.fromkeys(SIDES, workload), Evidence(), measure)
        for worker in spent:
            worker.close()
        return False

    sweep(dict(zip(SIDES, targets, strict=True)), lambda: dict(pending), read, progress, lanes)


def calls_within(budget: float, seconds: float, leaked_bytes: int = 0) -> int:
    """How many calls take about `budget` seconds, without leaking the machine's memory away."""
    return max(1, min(round(budget / seconds), _MOST_LEAKED_BYTES // max(1, leaked_bytes)))


def kernel_split(worker: Worker, workload: Workload, seconds: float) -> dict[str, Any]:
    """The names of a call's `kernels`, and its seconds `inside` and `outside` them, or None.

    A model also gives its `operators`, each with its share of the call. Ask last, because
    a model is rebuilt for this.
    """
    if not isinstance(workload, ModelWorkload):
        calls = min(25, max(5, calls_within(KERNEL_SECONDS, seconds)))
        return {"operators": {}, **probe(worker, "kernel_split", calls=calls)}
    profile = worker.request("probe", name="model_profile.operator_times")
    operators, whole = profile["operators"], profile["seconds"]
    inside = sum(entry["seconds"] for entry in operators)
    return {
        "kernels": sorted(kernel for entry in operators for kernel in entry["kernels"]),
        "inside": inside,
        "outside": whole - inside,
        "operators": {entry["operator"]: entry["seconds"] / whole for entry in operators},
    }


def probe(worker: Worker, function: str, **arguments: Any) -> Any:
    return worker.request("probe", name=f"diagnostics.{function}", **arguments)
