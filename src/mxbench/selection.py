"""Loads a workspace's suite, without MXNet, and selects tasks from it."""

from __future__ import annotations

import functools
import hashlib
import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from .errors import UsageError
from .suite.core.task import Task


def suite_module(suite_dir: Path, name: str) -> ModuleType:
    return importlib.import_module(f"{_import_suite(suite_dir)}.{name}")


def all_tasks(suite_dir: Path) -> list[Task]:
    try:
        tasks: list[Task] = suite_module(suite_dir, "core.catalogue").all_tasks()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent == suite_dir]
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
        raise UsageError(
            f"The suite does not load: {place}{type(error).__name__}: {error}"
        ) from None
    return tasks


def select(
    tasks: Sequence[Task], patterns: Sequence[str] = (), tier: str = "default"
) -> list[Task]:
    """The tier's tasks that match any pattern, by name and case as in asv, or by an alias."""
    in_tier = [task for task in tasks if task.in_tier(tier)]
    if not patterns:
        return in_tier
    regexes = [_compile(pattern) for pattern in patterns]
    chosen = [task for task in in_tier if _matches(task, regexes)]
    if not chosen:
        elsewhere = next((task.tier for task in tasks if _matches(task, regexes)), None)
        hint = f"--tier {elsewhere} has some" if elsewhere else "`mxbench list` shows the cases"
        raise UsageError(f"No case of the {tier} tier matches -b {' -b '.join(patterns)}: {hint}")
    return chosen


def alias_names(benchmark: str, label_repr: str, aliases: Sequence[str]) -> list[str]:
    """The names that a case would have under each of its operator's aliases."""
    category = benchmark.rpartition(".")[0]
    suffix = "_backward" if benchmark.endswith("_backward") else ""
    return [f"{category}.time_{alias.replace('.', '_')}{suffix}({label_repr})" for alias in aliases]


def _matches(task: Task, regexes: Sequence[re.Pattern[str]]) -> bool:
    names = [task.name, *alias_names(task.benchmark, repr(task.label), task.aliases)]
    return any(regex.search(name) for regex in regexes for name in names)


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(f"-b {pattern} is not a regular expression: {error}") from None


@functools.cache
def _import_suite(suite_dir: Path) -> str:
    name = f"mxbench_suite_{hashlib.sha256(bytes(suite_dir)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, suite_dir / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return name
