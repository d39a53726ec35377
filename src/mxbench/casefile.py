"""Turns users' own cases into tasks: a JSON list, as docs/cases.md describes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .errors import UsageError
from .reading.entries import validated
from .reading.jsonfile import read_json
from .reading.values import MOST_CHARACTERS
from .suite.core.custom import task_from_spec
from .suite.core.task import Task

MOST_FILE_BYTES = 16 << 20
MOST_CASES = 100_000


def by_path(suite: Sequence[Task]) -> dict[str, Task]:
    """The suite's first task for each operator, under its path and its aliases."""
    usual = [task for task in reversed(suite) if task.tier != "large"]
    # An operator may stand in several categories; the fullest declaration is its home.
    usual.sort(key=lambda task: len(task.operator.cases))
    return {path: task for task in usual for path in (task.path, *task.aliases)}


def read_cases(path: Path, suite: Sequence[Task]) -> list[Task]:
    return tasks_from_entries(read_json(path, MOST_FILE_BYTES, item="case"), suite, str(path))


def tasks_from_entries(entries: Sequence[Any], suite: Sequence[Task], origin: str) -> list[Task]:
    if not isinstance(entries, list | tuple) or not entries:
        raise UsageError(f"{origin} must hold a list of one or more cases")
    if len(entries) > MOST_CASES:
        raise UsageError(f"{origin} holds more than the limit of {MOST_CASES:,} cases")
    known = by_path(suite)
    tasks: dict[str, Task] = {}
    for number, entry in enumerate(entries, 1):
        place = f"{origin}, case {number}"
        task = task_from_entry(entry, known, place)
        if tasks.setdefault(task.name, task) is not task:
            raise UsageError(f"{place}: an earlier case of {task.path} is named {task.label!r} too")
    return list(tasks.values())


def task_from_entry(entry: Any, known: Mapping[str, Task], place: str) -> Task:
    """`known` comes from `by_path`. `place` opens the message, if the entry is wrong."""
    spec = validated(entry, place)
    task = task_from_spec(spec, known.get(spec["operator"]))
    if len(task.label) > MOST_CHARACTERS:
        raise UsageError(f'{place}: give it a "name" within the limit of {MOST_CHARACTERS} letters')
    return task
