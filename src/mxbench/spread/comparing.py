"""`mxbench compare` here, on one shard of the selection, or on a cluster."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..bench import Bench
from ..builds.build import Build
from ..measure import compare as engine
from ..measure.compare import BASE, NEW, Comparison
from ..progress import Progress
from ..suite.core.task import Task
from . import remote
from .crew import Share, hire
from .luggage import TaskName, make_kit
from .shards import Shard

Compared = tuple[list[Comparison], Build, Build]


def compare(
    place: Bench,
    base: str,
    new: str,
    selection: Sequence[Task],
    threshold: float,
    progress: Progress,
    lanes: int | None = None,
    shard: Shard | None = None,
    scheduler: str | None = None,
) -> Compared:
    """The results and both builds. Each part gets only its share of the false discoveries."""
    tasks = shard.of(selection) if shard else selection
    if scheduler is None:
        before, after = place.worker(base), place.worker(new)
        part = len(tasks) / len(selection)
        found = engine.compare(
            before, after, tasks, progress, threshold, memory=True, lanes=lanes, share=part
        )
        return found, before.build, after.build

    results: dict[Task, Comparison] = {}

    def job(share: Share) -> Callable[[], list[dict[str, Any]]]:
        names, part = [TaskName.of(task) for task in share], len(share) / len(selection)
        return functools.partial(remote.compare_share, kit, names, threshold, part)

    def finish(share: Share, found: list[dict[str, Any]]) -> None:
        for task, fields in zip(share, found, strict=True):
            results[task] = Comparison(task, **fields)

    with hire(scheduler, place.settings.threads) as crew:
        builds = {BASE: place.build(base), NEW: place.build(new)}
        kit = make_kit(place.workspace.suite_dir, builds, place.settings, place.timeout)
        crew.carry_out(kit, builds, tasks, job, finish, progress)
    return [results[task] for task in tasks], builds[BASE], builds[NEW]
