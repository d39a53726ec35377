"""The same search, for a step in the peak memory of one call."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence

from ..engine.generation import Evidence, Generation
from ..engine.sweep import sweep
from ..engine.worker import Worker
from ..stats.verdicts import judge_memory
from ..suite.core.declare.workload import Workload
from ..util.files import digest
from ..util.progress import Progress
from .question_journal import QuestionJournal
from .search import Obstacle, Question, Reading
from .session import Bisection

# A change counts if it shows in this many pairs of processes.
_GENERATIONS = 3


class MemoryBisection(Bisection):
    """Run it with `save=False`: stored findings are of time."""

    def _open_journal(self) -> QuestionJournal:
        series = self._series
        what = (series.machine["machine"], series.name, self._threshold, self._route)
        return QuestionJournal(
            self._workspace.state_dir / "journals" / f"memory-{digest(what)}.jsonl"
        )

    def _measure(self, question: Question, workloads: Sequence[Workload]) -> list[Reading]:
        targets = {str(place): self._targets[place] for place in (question.low, question.high)}
        evidence = {workload: Evidence() for workload in workloads}
        needs = dict.fromkeys(workloads, _GENERATIONS if question.exact else 1)
        readings: dict[Workload, Reading] = {}

        def read(generation: Generation, workload: Workload) -> bool:
            found = evidence[workload]
            read_peaks = functools.partial(_read_peaks, found)
            generation.attempt(dict.fromkeys(targets, workload), found, read_peaks)
            readings[workload] = _reading(found, question, self._threshold)
            needs[workload] = needs[workload] - 1 if readings[workload].verdict == "changed" else 0
            return needs[workload] > 0

        sweep(targets, lambda: needs, read, Progress(quiet=True), lanes=1)
        return [readings[workload] for workload in workloads]


def _read_peaks(evidence: Evidence, loaded: Mapping[str, Worker]) -> None:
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
