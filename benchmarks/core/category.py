"""The base class that turns declarations into asv benchmarks."""

from __future__ import annotations

from typing import ClassVar

from .asv.methods import memory_method, timing_method
from .declare.workload import Declaration, Workload, memory_name


class Category:
    """Subclass it and assign an `Operator` to an attribute for each operator.

    `class Huge(Category, large=True)` puts the whole category in the opt-in large tier.
    """

    workloads: ClassVar[list[Workload]]

    def __init_subclass__(cls, large: bool = False) -> None:
        category = f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"
        benchmarks: dict[str, dict[str, Workload]] = {}
        owners: dict[str, Declaration] = {}
        for attribute, declaration in list(vars(cls).items()):
            if not isinstance(declaration, Declaration):
                continue
            # asv would read an operator called `repeat` or `unit` as a setting of its own.
            delattr(cls, attribute)
            for workload in declaration.workloads(category, large):
                if owners.setdefault(workload.benchmark, declaration) is not declaration:
                    raise ValueError(f"{category} declares {workload.title} twice")
                _add(benchmarks.setdefault(workload.benchmark, {}), workload)
        cls.workloads = [
            workload for workloads in benchmarks.values() for workload in workloads.values()
        ]
        for name, workloads in benchmarks.items():
            method = name.rpartition(".")[2]
            setattr(cls, method, timing_method(workloads))
            if next(iter(workloads.values())).has_memory_series:
                setattr(cls, memory_name(method), memory_method(workloads))


def _add(workloads: dict[str, Workload], workload: Workload) -> None:
    if workload.label in workloads:
        raise ValueError(f"{workload.benchmark} has the case {workload.label!r} twice")
    workloads[workload.label] = workload
