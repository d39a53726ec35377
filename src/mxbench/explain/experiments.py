"""Repeats a comparison under switches. All targets of a case take turns in one generation."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ..engine import outputs
from ..engine.evidence import Evidence
from ..engine.generation import Generation
from ..engine.sampler import Sampling, read_workers
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from . import hot_functions, shares
from .probing import SIDES, kernel_split, with_variables
from .readings import Pair, Readings, Switch, SwitchTimes

# Kernels that seem to outlast their call by more were counted twice, or ran side by side.
_MOST_KERNEL_SHARE = 1.1
# A share of a step needs more precision than a verdict does.
_PRECISE = Sampling(threshold=0.025)


def run(
    targets: Pair[Target],
    cases: Mapping[Workload, Readings],
    profiled: Collection[Workload],
    progress: Progress,
    lanes: int | None,
) -> None:
    """Add generations to each case's readings until they settle it, or can't."""
    everyone = dict(zip(SIDES, targets, strict=True))
    for readings in cases.values():
        for switch in readings.switches:
            for key, target in zip(_keys(readings, switch), targets, strict=True):
                everyone.setdefault(key, with_variables(target, switch.variables))
    broken: set[Workload] = set()

    def needs() -> dict[Workload, int]:
        return {
            w: 1 for w in cases if w not in broken and shares.needs_another_generation(cases[w])
        }

    def keys() -> set[str]:
        return {key for workload in needs() for key in _open_keys(cases[workload])}

    def read(generation: Generation, workload: Workload) -> bool:
        # An earlier lane may have opened switches for which this one has no processes.
        if workload not in needs() or not _open_keys(cases[workload]) <= generation.workers.keys():
            return False
        if not _read(generation, workload, cases[workload], workload in profiled):
            broken.add(workload)
        return workload in needs()

    sweep(everyone, needs, read, progress, lanes, keys=keys)


def _keys(readings: Readings, switch: Switch) -> Pair[str]:
    """A build that the switch does not act on stands for itself."""
    sides = zip(SIDES, readings.switches[switch], strict=True)
    return Pair(*(f"{side} {switch.cause}" if acts else side for side, acts in sides))


def _open_keys(readings: Readings) -> set[str]:
    return {*SIDES}.union(*(_keys(readings, switch) for switch in shares.open_switches(readings)))


def _read(generation: Generation, workload: Workload, readings: Readings, profile: bool) -> bool:
    keys = {switch: _keys(readings, switch) for switch in shares.open_switches(readings)}
    tried = {switch for reading in readings.generations for switch in reading.switched}
    leaks = any(inspection.leaked_bytes for inspection in readings.inspections)
    evidence = Evidence()
    taken: list[SwitchTimes] = []

    def measure(loaded: Mapping[str, Worker]) -> None:
        if not loaded.keys() >= set(SIDES):
            return
        running = [switch for switch in keys if loaded.keys() >= set(keys[switch])]
        workers = Pair(loaded[SIDES.base], loaded[SIDES.new])
        for switch in set(running) - tried:
            if change := outputs.difference(workload, workers.new, loaded[keys[switch].new]):
                readings.output_changes[switch] = change
        seconds = read_workers(loaded, _PRECISE, loaded if leaks else ()).seconds
        plain = Pair(*map(seconds, SIDES))
        switched = {switch: Pair(*map(seconds, keys[switch])) for switch in running}
        if profile and not readings.generations:
            hot = hot_functions.side_by_side(workers, readings)
            readings.hot_functions, readings.profile_lacks = hot
        base, new = (kernel_split(w, workload, s) for w, s in zip(workers, plain, strict=True))
        operators = Pair(base["operators"], new["operators"])
        taken[:] = [SwitchTimes(plain, switched, _in_kernels(Pair(base, new), plain), operators)]

    generation.attempt(dict.fromkeys(_open_keys(readings), workload), evidence, measure)
    problems = evidence.skipped | evidence.failed
    for switch, own in keys.items():
        for label, key in zip(readings.labels, own, strict=True):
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
