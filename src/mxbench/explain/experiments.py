"""Repeats a comparison under switches. All targets of a case take turns in one generation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..engine import outputs
from ..engine.generation import Evidence, Generation
from ..engine.sampler import Sampling, read_workers
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from . import shares
from .first_look import SIDES, kernel_split, with_variables
from .readings import Pair, Readings, Switch, SwitchTimes

# Kernels that seem to outlast their call by more were counted twice, or ran side by side.
_MOST_KERNEL_SHARE = 1.1
# A share of a step needs more precision than a verdict does.
_PRECISE = Sampling(threshold=0.025)


@dataclass(frozen=True)
class Plan:
    readings: Readings
    # Each switch to try, and the builds that it acts on.
    switches: Mapping[Switch, Pair[bool]]
    # It is given the unswitched workers, warm, in the first generation.
    visit: Callable[[Pair[Worker]], None] | None = None

    def keys(self, switch: Switch) -> Pair[str]:
        """A build that the switch does not act on stands for itself."""
        sides = zip(SIDES, self.switches[switch], strict=True)
        return Pair(*(f"{side} {switch.cause}" if acts else side for side, acts in sides))


def run(
    targets: Pair[Target], plans: Mapping[Workload, Plan], progress: Progress, lanes: int | None
) -> None:
    """Add generations to each case's readings until they settle it, or can't."""
    for plan in plans.values():
        plan.readings.switches = list(plan.switches)
    broken: set[Workload] = set()
    while pending := {
        workload: plan
        for workload, plan in plans.items()
        if workload not in broken and shares.needs_another_generation(plan.readings)
    }:
        broken |= _one_round(targets, pending, progress, lanes)


def _one_round(
    targets: Pair[Target], plans: Mapping[Workload, Plan], progress: Progress, lanes: int | None
) -> set[Workload]:
    """Only the switches that are still open get processes. Gives the cases that no longer run."""
    switches = {workload: shares.open_switches(plan.readings) for workload, plan in plans.items()}
    needed = dict(zip(SIDES, targets, strict=True))
    for workload, plan in plans.items():
        for switch in switches[workload]:
            for key, target in zip(plan.keys(switch), targets, strict=True):
                needed.setdefault(key, with_variables(target, switch.variables))
    left, broken = dict.fromkeys(plans, 1), set()

    def read(generation: Generation, workload: Workload) -> bool:
        left.pop(workload, None)
        if not _read(generation, workload, plans[workload], switches[workload]):
            broken.add(workload)
            return False
        # Another lane has the same processes, so it is of use only for the same switches.
        readings = plans[workload].readings
        is_same = shares.open_switches(readings) == switches[workload]
        return is_same and shares.needs_another_generation(readings)

    sweep(needed, lambda: dict(left), read, progress, lanes)
    return broken


def _read(generation: Generation, workload: Workload, plan: Plan, switches: list[Switch]) -> bool:
    readings, evidence = plan.readings, Evidence()
    is_first = not readings.generations
    tried = {switch for reading in readings.generations for switch in reading.switched}
    taken: list[SwitchTimes] = []

    def measure(loaded: Mapping[str, Worker]) -> None:
        if not loaded.keys() >= set(SIDES):
            return
        running = [switch for switch in switches if loaded.keys() >= set(plan.keys(switch))]
        for switch in set(running) - tried:
            key = plan.keys(switch).new
            if change := outputs.difference(workload, loaded[SIDES.new], loaded[key]):
                readings.output_changes[switch] = change
        leaks = any(inspection.leaked_bytes for inspection in readings.inspections)
        reading = read_workers(loaded, _PRECISE, loaded if leaks else ())

        def seconds(keys: Pair[str]) -> Pair[float]:
            return Pair(*map(reading.seconds, keys))

        workers = Pair(loaded[SIDES.base], loaded[SIDES.new])
        if is_first and plan.visit:
            plan.visit(workers)
        switched = {switch: seconds(plan.keys(switch)) for switch in running}
        plain = seconds(SIDES)
        base, new = (kernel_split(w, workload, s) for w, s in zip(workers, plain, strict=True))
        operators = Pair(base.get("operators", {}), new.get("operators", {}))
        taken[:] = [SwitchTimes(plain, switched, _in_kernels(Pair(base, new), plain), operators)]

    keys = [*SIDES, *(key for switch in switches for key in plan.keys(switch))]
    generation.attempt(dict.fromkeys(keys, workload), evidence, measure)
    problems = evidence.skipped | evidence.failed
    for switch in switches:
        for label, key in zip(readings.labels, plan.keys(switch), strict=True):
            if key in problems:
                readings.failures[switch] = f"{label}: {problems[key]}"
    readings.generations += taken
    return bool(taken)


def _in_kernels(splits: Pair[dict[str, Any]], plain: Pair[float]) -> Pair[float] | None:
    found = []
    for split, seconds in zip(splits, plain, strict=True):
        if split["inside"] is None:
            return None
        inside, whole = split["inside"], split["inside"] + split["outside"]
        if inside > _MOST_KERNEL_SHARE * whole:
            return None
        # These calls did not take turns, so the machine's drift is in them. It does least harm to
        # the smaller part, from which the larger then follows.
        part = inside if inside < whole / 2 else seconds - (whole - inside)
        found.append(min(seconds, max(0.0, part)))
    return Pair(*found)
