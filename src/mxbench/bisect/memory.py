"""The same search, for a step in the peak memory of one call."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..engine.comparison import Comparison, compare
from ..suite.core.declare.workload import Workload
from ..util.files import digest
from ..util.progress import Progress
from .question_journal import QuestionJournal
from .search import Question, Reading
from .session import Bisection
from .session import _reading as reading_of


class MemoryBisection(Bisection):
    """Run it with `save=False`: stored findings are of time."""

    def _open_journal(self) -> QuestionJournal:
        series = self._series
        what = (series.machine["machine"], series.name, self._threshold, self._route)
        return QuestionJournal(
            self._workspace.state_dir / "journals" / f"memory-{digest(what)}.jsonl"
        )

    def _measure(self, question: Question, workloads: Sequence[Workload]) -> list[Reading]:
        low, high = self._targets[question.low], self._targets[question.high]
        results = compare(low, high, workloads, Progress(quiet=True), self._threshold, memory=True)
        return [_of_memory(result, question) for result in results]


def _of_memory(result: Comparison, question: Question) -> Reading:
    if result.base_bytes is None or result.new_bytes is None:
        return reading_of(result, question)
    if result.memory_verdict in ("same", None):
        return Reading(verdict=result.memory_verdict or "inconclusive")
    return Reading(
        math.log(max(result.new_bytes, 1) / max(result.base_bytes, 1)), verdict="changed"
    )
