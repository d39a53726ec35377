"""Every reading, written as it is taken. A search that is given them again takes the same path."""

from __future__ import annotations

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..suite.core.declare.workload import Workload
from ..util import disk
from ..util.journal_file import JournalFile
from .search import Question, Reading


class QuestionJournal:
    def __init__(self, path: Path) -> None:
        self._file = JournalFile(path)
        self._earlier: dict[str, deque[Reading]] = defaultdict(deque)
        for key, reading in self._file.read(_reading):
            self._earlier[key].append(reading)
        self.resumed = bool(self._earlier)

    def take(self, workload: Workload, question: Question) -> Reading | None:
        """Each reading serves once, so a question that is asked again gets a new answer."""
        readings = self._earlier[_key(workload, question)]
        return readings.popleft() if readings else None

    def write(
        self, workloads: Sequence[Workload], question: Question, readings: Sequence[Reading]
    ) -> None:
        for workload, reading in zip(workloads, readings, strict=True):
            for obstacle, why in reading.obstacles.values():
                if obstacle == "failed":
                    disk.rule_out_as_cause(why)
            self._file.append(_key(workload, question), asdict(reading))

    def discard(self) -> None:
        self._file.discard()


def _reading(fields: dict[str, Any]) -> Reading:
    fields["obstacles"] = {int(place): tuple(why) for place, why in fields["obstacles"].items()}
    return Reading(**fields)


def _key(workload: Workload, question: Question) -> str:
    return json.dumps(
        [workload.name, workload.version, workload.address.get("spec"), asdict(question)]
    )
