"""Splits a selection by benchmark, so that every build of a case is measured on one host."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import UsageError
from ..suite.core.task import Task

MOST_SHARDS = 1000
# What any case costs, in loading and sampling, is about what this many input elements add.
_FIXED_COST = 1 << 20
_LARGE_ELEMENTS = 1 << 31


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

    def of(self, tasks: Sequence[Task]) -> list[Task]:
        return split(tasks, self.count)[self.number - 1]


def split(tasks: Sequence[Task], count: int) -> list[list[Task]]:
    """Parts of about equal cost. They depend on the declarations alone, so all hosts agree."""
    costs = Counter[str]()
    for task in tasks:
        costs[task.benchmark] += cost(task)
    loads = [(0, index) for index in range(count)]
    homes = {}
    for benchmark in sorted(costs, key=lambda name: (-costs[name], name)):
        load, homes[benchmark] = loads[0]
        heapq.heapreplace(loads, (load + costs[benchmark], homes[benchmark]))
    parts: list[list[Task]] = [[] for _ in range(count)]
    for task in tasks:
        parts[homes[task.benchmark]].append(task)
    return parts


def cost(task: Task) -> int:
    elements = sum(tensor.size for tensor in task.case.tensors())
    if task.tier == "large":  # some make their large tensor from nothing
        elements = max(elements, _LARGE_ELEMENTS)
    return _FIXED_COST + elements * (2 if task.pass_ == "backward" else 1)
