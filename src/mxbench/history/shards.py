"""Splits a selection by benchmark, so that every build of a case is measured on one host."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import UsageError
from ..suite.core.declare.workload import Workload

MOST_SHARDS = 1000
# What any case costs, in loading and sampling, is about what this many input elements add.
_FIXED_COST = 1 << 20


@dataclass(frozen=True)
class Shard:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> Shard:
        found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]) <= MOST_SHARDS:
            raise UsageError(
                f"The shard {text!r} is not I/N, such as 2/3: I counts from 1 to N, "
                f"and N is at most {MOST_SHARDS}"
            )
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def of(self, workloads: Sequence[Workload]) -> list[Workload]:
        return split(workloads, self.count)[self.number - 1]


def split(workloads: Sequence[Workload], count: int) -> list[list[Workload]]:
    """Parts of about equal cost. They depend on the declarations alone, so all hosts agree."""
    costs = Counter[str]()
    for workload in workloads:
        costs[workload.benchmark] += cost(workload)
    loads = [(0, index) for index in range(count)]
    homes = {}
    for benchmark in sorted(costs, key=lambda name: (-costs[name], name)):
        load, homes[benchmark] = loads[0]
        heapq.heapreplace(loads, (load + costs[benchmark], homes[benchmark]))
    parts: list[list[Workload]] = [[] for _ in range(count)]
    for workload in workloads:
        parts[homes[workload.benchmark]].append(workload)
    return parts


def cost(workload: Workload) -> int:
    return _FIXED_COST + workload.elements
