"""Looks at what each build does in a call, in processes whose libraries are made verbose."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..engine.generation import Evidence, Generation
from ..engine.sampler import read_workers
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..util.progress import Progress
from . import library_log
from .diagnosis import LEAST_PAGE_FAULTS
from .readings import Inspection, Pair

SIDES = Pair("base", "new")
_VERBOSE_SECONDS, _KERNEL_SECONDS = 0.02, 0.03
# The operating system's time is sampled a few hundred times a second.
_SYSTEM_TIME_SECONDS = 0.3
_MOST_LEAKED_BYTES = 512 << 20
# Ratios that one pair of processes seldom shows by luck. oneDNN's printing takes time of its own.
_CLEAR, _CLEAR_WHILE_PRINTING = 1.3, 2.0


def with_variables(target: Target, variables: Mapping[str, str]) -> Target:
    merged = tuple(sorted((dict(target.settings.variables) | dict(variables)).items()))
    settings = dataclasses.replace(target.settings, variables=merged)
    return dataclasses.replace(target, settings=settings)


@dataclasses.dataclass(frozen=True)
class FirstLook:
    inspections: Pair[Inspection]
    # New over base, if it is so far from 1 that it only needs to be confirmed.
    clear_ratio: float | None


def inspect(
    targets: Pair[Target], workloads: Sequence[Workload], progress: Progress, lanes: int | None
) -> dict[Workload, FirstLook]:
    """A workload that does not run on both builds is left out."""
    pending = dict.fromkeys(workloads, 1)
    looks: dict[Workload, FirstLook] = {}

    def read(generation: Generation, workload: Workload) -> bool:
        warned: set[Worker] = set()

        def look(loaded: Mapping[str, Worker]) -> None:
            if len(loaded) < len(SIDES):
                return
            reading = read_workers(loaded)
            found = []
            for key in SIDES:
                log = _probe(loaded[key], "printed", calls=0)["text"]
                fallbacks = library_log.dense_fallbacks(log)
                warned.update([loaded[key]] if fallbacks else [])
                found.append(_inspection(loaded[key], workload, reading.seconds(key), fallbacks))
            distance = math.log(reading.seconds(SIDES.new) / reading.seconds(SIDES.base))
            prints = any(inspection.primitives for inspection in found)
            is_clear = abs(distance) > math.log(_CLEAR_WHILE_PRINTING if prints else _CLEAR)
            looks[workload] = FirstLook(Pair(*found), math.exp(distance) if is_clear else None)

        if pending.pop(workload, 0):
            generation.attempt(dict.fromkeys(SIDES, workload), Evidence(), look)
        # MXNet gives each warning only once in a process, so the next case needs a new one.
        for worker in warned:
            worker.close()
        return False

    verbose = [with_variables(target, library_log.VERBOSE) for target in targets]
    sweep(dict(zip(SIDES, verbose, strict=True)), lambda: dict(pending), read, progress, lanes)
    return looks


def calls_within(budget: float, seconds: float, leaked_bytes: int = 0) -> int:
    """How many calls take about `budget` seconds, without leaking the machine's memory away."""
    return max(1, min(round(budget / seconds), _MOST_LEAKED_BYTES // max(1, leaked_bytes)))


def kernel_split(worker: Worker, workload: Workload, seconds: float) -> dict[str, Any]:
    """The names of a call's `kernels`, and its seconds `inside` and `outside` them, or None.

    A model also gives its `operators`, each with its share of the call. Ask last, because
    a model is rebuilt for this.
    """
    if not isinstance(workload, ModelWorkload):
        calls = min(25, max(5, calls_within(_KERNEL_SECONDS, seconds)))
        return dict(_probe(worker, "kernel_split", calls=calls))
    profile = worker.request("probe", name="model_profile.operator_times")
    operators, whole = profile["operators"], profile["seconds"]
    inside = sum(entry["seconds"] for entry in operators)
    return {
        "kernels": sorted(kernel for entry in operators for kernel in entry["kernels"]),
        "inside": inside,
        "outside": whole - inside,
        "operators": {entry["operator"]: entry["seconds"] / whole for entry in operators},
    }


def _inspection(
    worker: Worker, workload: Workload, seconds: float, fallbacks: set[str]
) -> Inspection:
    log = _probe(worker, "printed", calls=min(5, calls_within(_VERBOSE_SECONDS, seconds)))
    leaked = worker.request("memory")[1]
    if leaked:
        worker.request("warm_up", leaks=True)
    usage = _probe(worker, "page_faults", calls=min(9, 2 + calls_within(_KERNEL_SECONDS, seconds)))
    if usage["faults"] >= LEAST_PAGE_FAULTS:
        calls = calls_within(_SYSTEM_TIME_SECONDS, seconds, leaked)
        usage = _probe(worker, "page_faults", calls=calls)
    host_bytes = _probe(worker, "host_bytes")
    kernels = kernel_split(worker, workload, seconds)["kernels"]
    return Inspection(
        kernels=tuple(kernels),
        primitives=library_log.primitives(log["text"], log["seconds"]),
        # The forward call that prepares a backward one may have fallen back too.
        dense_fallbacks=tuple(sorted(fallbacks.intersection(kernels))),
        host_bytes=host_bytes,
        leaked_bytes=leaked,
        page_faults=usage["faults"],
        system_share=usage["system_share"],
    )


def _probe(worker: Worker, function: str, **arguments: Any) -> Any:
    return worker.request("probe", name=f"diagnostics.{function}", **arguments)
