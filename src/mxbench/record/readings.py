"""Measures cases on their builds, in as many generations of processes as each needs."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping

from ..measure.lanes import Lanes
from ..measure.panel import Evidence, Panel
from ..measure.worker import Worker
from ..progress import Progress
from ..suite.core.task import Task
from . import plan, values


def take_readings(
    workers: Mapping[str, Worker],
    lineups: Mapping[Task, tuple[str, ...]],
    parents: plan.Parents,
    evidence: Mapping[Task, Evidence],
    after_each: Callable[[Task], None],
    progress: Progress,
    lanes: int | None,
) -> None:
    """Complete the evidence. `lineups` gives the commits that take turns on each task."""
    predecessors = functools.cache(lambda commits: plan.predecessors(commits, parents))

    def measure(panel: Panel, task: Task) -> None:
        weigh = task.pass_ == "forward" and not evidence[task].generations
        panel.measure(task, evidence[task], lineups[task], predecessors(lineups[task]), weigh)

    def finish(task: Task) -> bool:
        after_each(task)
        progress.advance()
        return values.needs_more(evidence[task])

    builds = Lanes(workers, lanes)
    while pending := [task for task in lineups if values.needs_more(evidence[task])]:
        least = values.LEAST_GENERATIONS
        needs = {task: max(1, least - len(evidence[task].generations)) for task in pending}
        progress.expect(sum(needs.values()), f"{len(pending)} cases on {len(workers)} builds")
        builds.sweep(needs, measure, finish)
