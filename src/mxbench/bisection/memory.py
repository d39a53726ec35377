"""The same search, for a step in the peak memory of one call."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence

from ..files import digest
from ..measure.panel import Evidence, Panel
from ..measure.verdicts import judge_memory
from ..measure.worker import Worker
from ..suite.core.task import Task
from .journal import Journal
from .search import Obstacle, Question, Reading
from .session import Bisection

# A change counts if it shows in this many pairs of processes.
_GENERATIONS = 3


class MemoryBisection(Bisection):
    """Run it with `save=False`: stored findings are of time."""

    def _open_journal(self) -> Journal:
        series = self._series
        what = (series.machine["machine"], series.name, self._threshold, self._route)
        return Journal(self._workspace.state_dir / "journals" / f"memory-{digest(what)}.jsonl")

    def _measure(self, question: Question, tasks: Sequence[Task]) -> list[Reading]:
        workers = {str(place): self._worker(place) for place in (question.low, question.high)}
        evidence = {task: Evidence() for task in tasks}
        readings: dict[Task, Reading] = {}
        pending = list(tasks)
        with Panel(workers) as panel:
            for _ in range(_GENERATIONS if question.exact else 1):
                for task in pending:
                    weigh = functools.partial(_weigh, evidence[task])
                    panel.attempt(dict.fromkeys(workers, task), evidence[task], weigh)
                    readings[task] = _reading(evidence[task], question, self._threshold)
                pending = [task for task in pending if readings[task].verdict == "changed"]
                for worker in workers.values():
                    worker.close()
        return [readings[task] for task in tasks]


def _weigh(evidence: Evidence, loaded: Mapping[str, Worker]) -> None:
    for key, worker in loaded.items():
        worker.request("warm_up")
        evidence.peak_bytes.setdefault(key, []).append(worker.request("peak_bytes"))


def _reading(evidence: Evidence, question: Question, threshold: float) -> Reading:
    obstacles: dict[int, tuple[Obstacle, str]] = {}
    for key, why in evidence.skipped.items():
        obstacles[int(key)] = "unsupported", why
    for key, why in evidence.failed.items():
        obstacles[int(key)] = "failed", why
    if obstacles:
        return Reading(obstacles=obstacles)
    low, high = (evidence.peak_bytes[str(place)] for place in (question.low, question.high))
    if judge_memory(low, high, threshold) == "same":
        return Reading(verdict="same")
    return Reading(math.log(max(min(high), 1) / max(min(low), 1)), verdict="changed")
