"""What the site says of a case, and the options that select it again."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from ..store.timelines import CaseKey
from ..suite.core.settings import Settings
from ..suite.core.task import Task

_TITLES = {"join_split": "Join and split", "sorting_searching": "Sorting and searching"}


class CaseInfo(NamedTuple):
    benchmark: str
    label: str
    operator: str
    category: str
    backward: bool
    # For the shell. None for a case that the suite does not have.
    selector: str | None


class Catalogue:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.versions = {task.benchmark: task.version for task in tasks}
        self._tasks = {(task.benchmark, task.label): task for task in tasks}
        self._places = {key: place for place, key in enumerate(self._tasks)}
        self._paths = {task.benchmark: task.path for task in tasks}
        self.aliases: dict[str, set[str]] = defaultdict(set)
        # The same operator in the other APIs.
        self.siblings: dict[str, set[str]] = defaultdict(set)
        for task in tasks:
            self.aliases[task.path].update(task.aliases)
            paths = {f"{api}.{via.path}" for api, via in task.operator.bindings.items()}
            self.siblings[task.path].update(paths - {task.path})

    def place(self, key: CaseKey) -> int:
        """Cases show in the order of their declaration, the main one first."""
        return self._places.get(key, len(self._places))

    def describe(self, key: CaseKey, operator: str | None = None) -> CaseInfo:
        """`operator` names it if the suite does not."""
        benchmark, label = key
        module, method = benchmark.partition(".")[0], benchmark.rpartition(".")[2]
        guess = method.removeprefix("time_").removesuffix("_backward").replace("_", ".", 1)
        task = self._tasks.get(key)
        return CaseInfo(
            benchmark,
            label,
            self._paths.get(benchmark) or operator or guess,
            _TITLES.get(module) or module.replace("_", " ").capitalize(),
            method.endswith("_backward"),
            shlex.join(selector(task)) if task else None,
        )


def selector(task: Task) -> list[str]:
    """The options that select this task and no other."""
    # Dots stand for the quotes around the case, which would read badly in a shell.
    case = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", repr(task.label)[1:-1])
    tier = ["--tier", "large"] if task.tier == "large" else []
    return ["-b", rf"^{task.benchmark}\(.{case}.\)$", *tier]


def settings_options(settings: Settings) -> str:
    """For the shell: the options that ask for these settings."""
    usual = asdict(Settings())
    unusual = {name: value for name, value in asdict(settings).items() if value != usual[name]}
    return shlex.join(word for name in unusual for word in (f"--{name}", str(unusual[name])))
