"""An incident, as the API gives it. docs/incidents.md describes the fields."""

from __future__ import annotations

import math
import statistics
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from ..history.steps import Basis

Direction = Literal["slower", "faster"]


@dataclass(frozen=True)
class IncidentCase:
    benchmark: str
    case: str
    operator: str
    pass_: str
    # With its interval and its two times, from one measurement.
    ratio: float
    interval: tuple[float, float] | None
    seconds: tuple[float, float] | None
    basis: Basis
    conflict: str | None
    # The ratio that is left, on each branch that still has some of it.
    left: dict[str, float]

    @property
    def key(self) -> tuple[str, str]:
        return self.benchmark, self.case


@dataclass(frozen=True)
class OnBranch:
    branch: str
    # Its newest measured build.
    build: str | None
    # How many cases still have some of the step, and the largest ratio among them.
    present: int
    ratio: float | None


@dataclass(frozen=True)
class Elsewhere:
    """What another machine's results say of the same cases, between the same builds."""

    series: str
    machine: str
    incident: str | None
    # Of the cases that it measured, how many changed the same way.
    same: int
    of: int
    # The lead case's.
    ratio: float | None


@dataclass(frozen=True, kw_only=True)
class Incident:
    id: str
    aliases: list[str]
    title: str
    direction: Direction
    last_unchanged: str
    first_changed: str
    machine: str
    series: str
    # Largest first.
    cases: list[IncidentCase]
    # How many more it has, below the size that was asked for.
    smaller_cases: int = 0
    # The case that its commands run.
    lead: IncidentCase
    models: list[IncidentCase]
    branches: list[OnBranch]
    harm: float
    # Upstream's commit, if the step lies between it and its parent.
    commit: str | None
    # The case that the experiments ran on, and whether its step showed again. None if none ran.
    explained: IncidentCase | None
    reproduced: bool | None
    causes: list[dict[str, str]]
    leads: list[str]
    workaround: dict[str, str] | None
    workaround_cost: str | None
    ranked: bool
    suspects: list[dict[str, Any]]
    differences: list[str]
    commands: dict[str, str]
    elsewhere: list[Elsewhere] = field(default_factory=list)
    # The two builds, as the hashes that key their results.
    commits: tuple[str, str]

    @property
    def ratio(self) -> float:
        return self.cases[0].ratio

    @property
    def typical(self) -> float:
        return math.exp(statistics.median(math.log(case.ratio) for case in self.cases))

    @property
    def left(self) -> float | None:
        """The largest ratio that any branch still has."""
        return max((on.ratio for on in self.branches if on.ratio), key=size, default=None)

    @property
    def present(self) -> bool:
        return self.left is not None

    @property
    def basis(self) -> Basis:
        return self.lead.basis

    @property
    def operators(self) -> list[str]:
        return list(dict.fromkeys(case.operator for case in self.cases))

    def from_size(self, least: float) -> Incident:
        """With only the cases whose step is at least this factor."""
        cases = [case for case in self.cases if size(case.ratio) >= least]
        return replace(
            self,
            cases=cases,
            smaller_cases=len(self.cases) - len(cases),
            branches=[on_branch(on.branch, on.build, cases) for on in self.branches],
        )

    def as_row(self) -> dict[str, Any]:
        row = asdict(self, dict_factory=lambda items: {k.removesuffix("_"): v for k, v in items})
        derived = ("ratio", "typical", "left", "present", "basis", "operators")
        return row | {name: getattr(self, name) for name in derived}


def on_branch(branch: str, build: str | None, cases: list[IncidentCase]) -> OnBranch:
    left = [case.left[branch] for case in cases if branch in case.left]
    return OnBranch(branch, build, len(left), max(left, key=size, default=None))


def size(ratio: float) -> float:
    """The slower time over the faster."""
    return max(ratio, 1 / ratio)
