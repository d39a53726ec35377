"""Times each case in `nd`, `np`, `npx` and NumPy, taking turns.

The history pairs builds, not APIs: its `nd` and `np` times come from different moments.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..cases.op_requests import in_every_api
from ..engine.evidence import Evidence
from ..engine.generation import Generation
from ..engine.sampler import read_workers
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..stats.judge import LEAST_GENERATIONS
from ..suite.core.operators.workload import OperatorWorkload
from ..util.progress import Progress


def time_apis(
    target: Target, workloads: Sequence[OperatorWorkload], progress: Progress
) -> list[dict[str, Any]]:
    """A row for each forward case that runs in two APIs or more."""
    distinct = {(id(t.operator), t.label): t for t in workloads if t.pass_ == "forward"}
    groups = {
        workload: {t.api: t for t in in_every_api(workload, workloads)}
        for workload in distinct.values()
    }
    groups = {workload: group for workload, group in groups.items() if len(group) > 1}
    if not groups:
        return []
    evidence = {workload: Evidence() for workload in groups}
    apis = sorted({api for group in groups.values() for api in group})

    views: set[tuple[OperatorWorkload, str]] = set()

    def measure(generation: Generation, workload: OperatorWorkload) -> bool:
        def read(loaded: Mapping[str, Worker]) -> None:
            views.update((workload, api) for api in loaded if loaded[api].request("returns_a_view"))
            reading = read_workers(loaded)
            levels.update({api: math.log(reading.seconds(api)) for api in loaded})

        levels: dict[str, float] = {}
        generation.attempt(groups[workload], evidence[workload], read)
        evidence[workload].generations.append(levels)
        return needed(workload) > 0

    def needed(workload: OperatorWorkload) -> int:
        return LEAST_GENERATIONS - len(evidence[workload].generations)

    targets = dict.fromkeys(apis, target)
    sweep(targets, lambda: {workload: needed(workload) for workload in groups}, measure, progress)
    rows = [_row(workload, groups[workload], evidence[workload], views) for workload in groups]
    return [row for row in rows if sum(map(bool, row["seconds"].values())) > 1]


def _row(
    workload: OperatorWorkload,
    group: Mapping[str, OperatorWorkload],
    evidence: Evidence,
    views: set[tuple[OperatorWorkload, str]],
) -> dict[str, Any]:
    """An API that skips or fails the case gets None."""
    seconds = {api: float(f"{own:.4g}") for api, own in evidence.seconds().items()}
    return {
        "category": workload.category,
        "case": workload.label,
        "seconds": {variant.path: seconds.get(api) for api, variant in group.items()},
        "views": [variant.path for api, variant in group.items() if (workload, api) in views],
    }
