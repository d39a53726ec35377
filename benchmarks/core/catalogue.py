"""Finds every task of the suite."""

from __future__ import annotations

import functools
import importlib
import pkgutil

from .category import Category
from .task import Task


@functools.cache
def all_tasks() -> list[Task]:
    suite = importlib.import_module("..", __package__)
    return [
        task
        for module in pkgutil.iter_modules(suite.__path__)
        if not module.ispkg
        for task in tasks_of(module.name)
    ]


@functools.cache
def tasks_of(module_name: str) -> list[Task]:
    module = importlib.import_module(f"..{module_name}", __package__)
    return [
        task
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Category)
        and value.__module__ == module.__name__
        for task in value.tasks
    ]


def find(benchmark: str, label: str) -> Task:
    return _index(benchmark.partition(".")[0])[benchmark, label]


@functools.cache
def _index(module_name: str) -> dict[tuple[str, str], Task]:
    return {(task.benchmark, task.label): task for task in tasks_of(module_name)}
