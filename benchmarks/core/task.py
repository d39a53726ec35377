"""Benchmarks and tasks: what the declarations expand to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import versions
from .case import Case
from .operator import Operator, Via

# Raise it when a change to the timer or the inputs moves the numbers: every history starts anew.
METHOD_VERSION = 1
TIERS = ("quick", "default", "large")


@dataclass(frozen=True, eq=False)
class Task:
    """One case of one operator, in one API and pass: the unit that is measured and stored."""

    benchmark: str
    label: str
    category: str
    path: str
    pass_: str
    tier: str
    # The arguments as declared, and as this API takes them.
    declared: Case
    case: Case
    operator: Operator
    # The JSON that a user's own case came from; the suite's cases are found by name.
    spec: dict[str, Any] | None = field(default=None, repr=False)

    @property
    def api(self) -> str:
        return self.path.partition(".")[0]

    @property
    def aliases(self) -> list[str]:
        return [name for name in self.operator.aliases if name.startswith(f"{self.api}.")]

    @property
    def version(self) -> str:
        return f"{METHOD_VERSION}.{self.operator.version}"

    @property
    def name(self) -> str:
        """The text that `-b` is matched against, here and in asv."""
        return f"{self.benchmark}({self.label!r})"

    def known_fault(self, version: str) -> str | None:
        faults = (f for f in self.case.faults if versions.matches(version, f.specifier))
        return next((f.reason for f in faults if _cpu_has(f.cpu)), None)


def _cpu_has(words: str) -> bool:
    return set(words.split()) <= set(Path("/proc/cpuinfo").read_text().split())


def in_tier(own_tier: str, tier: str) -> bool:
    return own_tier == tier or (own_tier, tier) == ("quick", "default")


def method_name(path: str, pass_: str) -> str:
    suffix = "_backward" if pass_ == "backward" else ""
    return f"time_{path.replace('.', '_')}{suffix}"


def memory_name(timing_name: str) -> str:
    """The name of the memory series that goes with a forward benchmark or method."""
    return re.sub(r"\btime_", "track_bytes_", timing_name)


def expand(operator: Operator, category: str, large: bool) -> Iterator[Task]:
    """Every task of an operator. The first of them is the operator's share of the quick tier."""
    tier = "large" if large else "quick"
    for api, via in operator.bindings.items():
        path = f"{api}.{via.path}"
        for pass_, declared, case in _calls(operator, api, via):
            benchmark = f"{category}.{method_name(path, pass_)}"
            yield Task(
                benchmark, declared.label, category, path, pass_, tier, declared, case, operator
            )
            tier = "large" if large else "default"


def _calls(operator: Operator, api: str, via: Via) -> Iterator[tuple[str, Case, Case]]:
    cases = [(c, via.rephrase(c)) for c in operator.cases if not c.apis or api in c.apis]
    for declared, case in cases:
        yield "forward", declared, case
    backward = operator.backward if via.backward is None else via.backward
    if not backward:
        return
    for declared, case in cases:
        if "backward" in case.passes and any(t.takes_gradient for t in case.tensors()):
            if isinstance(backward, str):
                case = case.backward_only_on(backward, "the gradient")
            yield "backward", declared, case
