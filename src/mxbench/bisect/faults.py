"""Finds the builds at which cases began or ceased to fail, to leak or to give another output."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from ..engine.comparison import Comparison
from ..history.side_files import Key, SideFile, StepRow, now
from ..suite.core.declare.workload import Workload
from .search import Question, Reading
from .session import Bisection

Fault = Literal["failure", "leak", "output"]


class StoredFault(StepRow):
    fault: Fault
    # Whether it begins (1) or ends (-1) there, or did not show again (0).
    change: int
    # The build that did it, unless some that can't be had hide it. It may lie in a merged branch.
    culprit: str | None

    @property
    def key(self) -> Key:
        return *super().key, self.fault


FAULTS = SideFile(".faults", StoredFault)


class FaultBisection(Bisection):
    """To the search, a fault is a step of one size, up where it begins and down where it ends."""

    def locate(self, fault: Fault, workloads: Sequence[Workload]) -> list[StoredFault]:
        self._sought = fault
        return [
            StoredFault(
                benchmark=found.benchmark,
                case=found.case,
                commits=tuple(found.commits or (self._route.commits[0], self._route.commits[-1])),
                date=now(),
                fault=fault,
                change=round(math.log(found.ratio or 1)),
                culprit=found.first_changed,
            )
            for found in self.run(workloads, save=False)
        ]

    def _read(self, result: Comparison, question: Question) -> Reading:
        if self._sought == "failure":
            change = (result.new_seconds is None) - (result.base_seconds is None)
        elif result.ratio is None:
            return super()._read(result, question)
        elif self._sought == "leak":
            change = bool(result.new_leaked_bytes) - bool(result.base_leaked_bytes)
        else:
            change = bool(result.output_change)
        return Reading(change, verdict="changed" if change else "same")
