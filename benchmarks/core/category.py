"""The base class that turns operator declarations into asv benchmarks."""

from __future__ import annotations

from typing import ClassVar

from .asv_methods import memory_method, timing_method
from .operator import Operator
from .task import Task, expand, memory_name


class Category:
    """Subclass it and assign an `Operator` to an attribute for each operator.

    `class Huge(Category, large=True)` puts the whole category in the opt-in large tier.
    """

    tasks: ClassVar[list[Task]]

    def __init_subclass__(cls, large: bool = False) -> None:
        category = f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"
        benchmarks: dict[str, dict[str, Task]] = {}
        for attribute, operator in list(vars(cls).items()):
            if not isinstance(operator, Operator):
                continue
            # asv would read an operator called `repeat` or `unit` as a setting of its own.
            delattr(cls, attribute)
            for task in expand(operator, category, large):
                _add(benchmarks.setdefault(task.benchmark, {}), task)
        cls.tasks = [task for tasks in benchmarks.values() for task in tasks.values()]
        for name, tasks in benchmarks.items():
            method = name.rpartition(".")[2]
            setattr(cls, method, timing_method(tasks))
            if next(iter(tasks.values())).pass_ == "forward":
                setattr(cls, memory_name(method), memory_method(tasks))


def _add(tasks: dict[str, Task], task: Task) -> None:
    if task.label in tasks:
        raise ValueError(f"{task.benchmark} has the case {task.label!r} twice")
    if tasks and next(iter(tasks.values())).operator is not task.operator:
        raise ValueError(f"{task.category} declares {task.path} twice")
    tasks[task.label] = task
