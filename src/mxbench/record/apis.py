"""Times each case in `nd`, `np`, `npx` and NumPy, taking turns.

The history pairs builds, not APIs: its `nd` and `np` times come from different moments.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..measure import turns
from ..measure.lanes import Lanes
from ..measure.panel import Evidence, Panel
from ..measure.statistics import without_drift
from ..measure.worker import Worker
from ..progress import Progress
from ..suite.core.task import Task
from ..workbench.jobs import in_every_api

_GENERATIONS = 3


def time_apis(
    make_worker: Callable[[], Worker], tasks: Sequence[Task], progress: Progress
) -> list[dict[str, Any]]:
    """A row for each forward case that runs in two APIs or more."""
    distinct = {(id(t.operator), t.label): t for t in tasks if t.pass_ == "forward"}
    groups = {task: {t.api: t for t in in_every_api(task, tasks)} for task in distinct.values()}
    groups = {task: group for task, group in groups.items() if len(group) > 1}
    if not groups:
        return []
    evidence = {task: Evidence() for task in groups}
    apis = sorted({api for group in groups.values() for api in group})
    progress.expect(_GENERATIONS * len(groups), f"{len(groups)} cases in each API")

    views: set[tuple[Task, str]] = set()

    def measure(panel: Panel, task: Task) -> None:
        def read(loaded: Mapping[str, Worker]) -> None:
            views.update((task, api) for api in loaded if loaded[api].request("returns_a_view"))
            pace = turns.paces({api: worker.request("warm_up") for api, worker in loaded.items()})
            levels.update(turns.take_turns(loaded, pace, 1))

        levels: dict[str, float] = {}
        panel.attempt(groups[task], evidence[task], read)
        evidence[task].generations.append(levels)

    def needed(task: Task) -> int:
        return _GENERATIONS - len(evidence[task].generations)

    def finish(task: Task) -> bool:
        progress.advance()
        return needed(task) > 0

    lanes = Lanes({api: make_worker() for api in apis})
    while needs := {task: needed(task) for task in groups if needed(task) > 0}:
        lanes.sweep(needs, measure, finish)
    rows = [_row(task, groups[task], evidence[task], views) for task in groups]
    return [row for row in rows if sum(map(bool, row["seconds"].values())) > 1]


def _row(
    task: Task, group: Mapping[str, Task], evidence: Evidence, views: set[tuple[Task, str]]
) -> dict[str, Any]:
    """An API that skips or fails the case gets None."""
    running = [api for api in group if evidence.runs_on(api)]
    logs = without_drift([[levels[api] for api in running] for levels in evidence.generations])
    seconds = {
        api: float(f"{math.exp(statistics.median(own)):.4g}")
        for api, own in zip(running, logs, strict=True)
    }
    return {
        "category": task.category,
        "case": task.label,
        "seconds": {variant.path: seconds.get(api) for api, variant in group.items()},
        "views": [variant.path for api, variant in group.items() if (task, api) in views],
    }
