"""Finds the workloads of a suite. `suite` names its package: by default, the one around this."""

from __future__ import annotations

import functools
import importlib
import pkgutil

from .asv.workload import AsvWorkload
from .category import Category
from .declare.workload import Address, Workload

_OWN_SUITE = __name__.removesuffix(".core.catalogue")


@functools.cache
def all_workloads(suite: str = _OWN_SUITE) -> list[Workload]:
    modules = pkgutil.iter_modules(importlib.import_module(suite).__path__)
    names = [f"{suite}.{module.name}" for module in modules if not module.ispkg]
    return [workload for name in names for workload in declared_in(name).values()]


def find(benchmark: str, label: str, suite: str = _OWN_SUITE) -> Workload:
    return declared_in(f"{suite}.{benchmark.partition('.')[0]}")[benchmark, label]


def from_address(address: Address, suite: str = _OWN_SUITE) -> Workload:
    """The suite's are found by name. Any other names its `loader`, a module beside this one."""
    if "asv" in address:
        return AsvWorkload.of(address["asv"], address["combination"], suite)
    if "loader" not in address:
        return find(address["benchmark"], address["label"], suite)
    loader = importlib.import_module(f".{address['loader']}", __package__)
    workload: Workload = loader.from_address(address, suite)
    return workload


@functools.cache
def declared_in(module_name: str) -> dict[tuple[str, str], Workload]:
    return {
        (workload.benchmark, workload.label): workload
        for value in vars(importlib.import_module(module_name)).values()
        if isinstance(value, type)
        and issubclass(value, Category)
        and value.__module__ == module_name
        for workload in value.workloads
    }
