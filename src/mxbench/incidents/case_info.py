"""What reports and pages say of a stored case."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..cases.selection import operators_among
from ..history.timelines import CaseKey
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..suite.core.models.operator_names import common_name
from ..suite.core.operators.workload import OperatorWorkload
from .command_lines import selector

_TITLES = {"join_split": "Join and split", "sorting_searching": "Sorting and searching"}
_CHAINS_MODULE = "layouts"

CaseKind = Literal["operator", "model", "chain", "other"]


class CaseInfo(NamedTuple):
    benchmark: str
    label: str
    # Or the name of a model.
    operator: str
    category: str
    backward: bool
    # For the shell. None for a case that the suite does not have.
    selector: str | None
    pass_: str
    # Only models and chains of operators have one.
    mode: str | None
    kind: CaseKind


class Catalogue:
    def __init__(self, workloads: Sequence[Workload]) -> None:
        self.workloads = {(workload.benchmark, workload.label): workload for workload in workloads}
        self._places = {key: place for place, key in enumerate(self.workloads)}
        self._by_benchmark = {workload.benchmark: workload for workload in workloads}
        self.aliases: dict[str, set[str]] = defaultdict(set)
        # The same operator in the other APIs.
        self.siblings: dict[str, set[str]] = defaultdict(set)
        # By the name that a model's profile gives an operator, its paths in the suite.
        self._profiled: dict[str, dict[str, None]] = defaultdict(dict)
        for workload in workloads:
            self.aliases[workload.title].update(workload.aliases)
        for workload in operators_among(workloads):
            paths = [f"{api}.{via.path}" for api, via in workload.operator.bindings.items()]
            self.siblings[workload.title].update(set(paths) - {workload.title})
            name = common_name(workload.function.removeprefix("contrib."))
            self._profiled[name] |= dict.fromkeys(paths)

    def place(self, key: CaseKey) -> int:
        """Cases show in the order of their declaration, the main one first."""
        return self._places.get(key, len(self._places))

    def describe(self, key: CaseKey, operator: str | None = None) -> CaseInfo:
        """`operator` names it if the suite does not."""
        benchmark, label = key
        module, method = benchmark.partition(".")[0], benchmark.rpartition(".")[2]
        guess = method.removeprefix("time_").removesuffix("_backward").replace("_", ".", 1)
        own, alike = self.workloads.get(key), self._by_benchmark.get(benchmark)
        backward = method.endswith("_backward")
        kind: CaseKind = "operator" if not alike or isinstance(alike, OperatorWorkload) else "other"
        if is_model := isinstance(alike, ModelWorkload):
            kind = "chain" if module == _CHAINS_MODULE else "model"
        return CaseInfo(
            benchmark,
            label,
            alike.title if alike else operator or guess,
            _TITLES.get(module) or module.replace("_", " ").capitalize(),
            backward,
            shlex.join(selector(own)) if own else None,
            alike.pass_ if alike else "backward" if backward else "forward",
            label.rpartition(" ")[2] if is_model else None,
            kind,
        )

    def main_path(self, case: CaseInfo) -> str:
        """One name for an operator in all its APIs."""
        alike = self._by_benchmark.get(case.benchmark)
        if not isinstance(alike, OperatorWorkload):
            return case.operator
        return next(f"{api}.{via.path}" for api, via in alike.operator.bindings.items())

    def profiled_paths(self, name: str) -> list[str]:
        """The suite's operators behind a line of a model's profile, such as "add backward"."""
        return list(self._profiled.get(name.removesuffix(" backward"), ()))
