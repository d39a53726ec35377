"""What the site says of a case, and the options that select it again."""

from __future__ import annotations

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from ..cases.selection import operators_among
from ..store.timelines import CaseKey
from ..suite.core.settings import Settings
from ..suite.core.workload import Workload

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
    def __init__(self, workloads: Sequence[Workload]) -> None:
        self.versions = {workload.benchmark: workload.version for workload in workloads}
        self._workloads = {(workload.benchmark, workload.label): workload for workload in workloads}
        self._places = {key: place for place, key in enumerate(self._workloads)}
        self._paths = {workload.benchmark: workload.title for workload in workloads}
        self.aliases: dict[str, set[str]] = defaultdict(set)
        # The same operator in the other APIs.
        self.siblings: dict[str, set[str]] = defaultdict(set)
        for workload in workloads:
            self.aliases[workload.title].update(workload.aliases)
        for workload in operators_among(workloads):
            paths = {f"{api}.{via.path}" for api, via in workload.operator.bindings.items()}
            self.siblings[workload.title].update(paths - {workload.title})

    def place(self, key: CaseKey) -> int:
        """Cases show in the order of their declaration, the main one first."""
        return self._places.get(key, len(self._places))

    def describe(self, key: CaseKey, operator: str | None = None) -> CaseInfo:
        """`operator` names it if the suite does not."""
        benchmark, label = key
        module, method = benchmark.partition(".")[0], benchmark.rpartition(".")[2]
        guess = method.removeprefix("time_").removesuffix("_backward").replace("_", ".", 1)
        workload = self._workloads.get(key)
        return CaseInfo(
            benchmark,
            label,
            self._paths.get(benchmark) or operator or guess,
            _TITLES.get(module) or module.replace("_", " ").capitalize(),
            method.endswith("_backward"),
            shlex.join(selector(workload)) if workload else None,
        )


def selector(workload: Workload) -> list[str]:
    """The options that select this workload and no other."""
    # Dots stand for the quotes around the case, which would read badly in a shell.
    case = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", repr(workload.label)[1:-1])
    tier = ["--tier", "large"] if workload.tier == "large" else []
    return ["-b", rf"^{workload.benchmark}\(.{case}.\)$", *tier]


def settings_options(settings: Settings) -> str:
    """For the shell: the options that ask for these settings."""
    usual = asdict(Settings())
    unusual = {name: value for name, value in asdict(settings).items() if value != usual[name]}
    return shlex.join(word for name in unusual for word in (f"--{name}", str(unusual[name])))
