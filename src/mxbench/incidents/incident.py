"""An incident, as the API gives it. docs/scripts.md describes the fields."""

from __future__ import annotations

import math
import statistics
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ..bisect.faults import Fault
from ..history.rule import Basis
from .tips import TipState

Direction = Literal["slower", "faster"]
State = Literal["open", "accepted", "fixed"]
IncidentKind = Literal["step", "creep"]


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
    # On each branch that lacks the step's build: its latest time over the one before the step.
    other_branches: dict[str, float]
    # On each branch whose real tip is stored: its time over that of the last wheel's commit.
    at_tips: dict[str, float] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str]:
        return self.benchmark, self.case

    def left_on(self, branch: str | None) -> float | None:
        """With no branch, on the one that keeps most."""
        return self.left.get(branch) if branch else max(self.left.values(), key=size, default=None)


@dataclass(frozen=True)
class OnBranch:
    branch: str
    # Its newest measured build.
    build: str | None
    # How many cases still have some of the step, and the largest ratio among them.
    present: int
    ratio: float | None


@dataclass(frozen=True)
class AtTip:
    """How a change that a branch's last wheel has stands on its real tip."""

    commit: str
    # Of the lead case, if the last wheel has its change and the tip was measured on it.
    state: TipState | None
    # Of the cases that were measured there, how many have not lost the change.
    cases: int
    of: int


@dataclass(frozen=True)
class Today:
    """How the lead case stands on a branch, such as "still" or "also" before its ratio."""

    branch: str
    words: str
    ratio: float | None
    # How many of the incident's cases have the change there.
    cases: int
    tip: AtTip | None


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
    kind: IncidentKind
    # Set if its cases began to fail, leak or give another output. It is then "slower", by 1.
    fault: Fault | None
    # A gain stays open. `reason` tells why it was accepted, and `fixed_by` which build undid it.
    # While a branch's last wheel has it, it stays open even if a later commit is known to fix it.
    state: State
    reason: str | None
    fixed_by: str | None
    last_unchanged: str
    first_changed: str
    machine: str
    series: str
    # Largest first.
    cases: list[IncidentCase]
    # How many more it has, below the size that was asked for.
    smaller_cases: int
    # The case of its title, figure and commands. It keeps some of the step, if any case does.
    lead: IncidentCase
    models: list[IncidentCase]
    # The branches that hold its build, and then all.
    branches: list[OnBranch]
    today: list[Today]
    harm: float
    # Upstream's commit, if it was measured against its parent. It may lie in a merged branch.
    commit: str | None
    # What compiled commits have shown of its start, and of its end. The lead case's come first.
    proofs: list[dict[str, Any]]
    fixes: list[dict[str, Any]]
    # The case that the experiments ran on, and whether its step showed again. None if none ran.
    explained: IncidentCase | None
    reproduced: bool | None
    causes: list[dict[str, str]]
    leads: list[str]
    # For a model: how to fuse it, and what that gains.
    fusion: str | None
    workaround: dict[str, str] | None
    workaround_cost: str | None
    # The case for which the commits were ranked, if they were.
    ranked_for: IncidentCase | None
    suspects: list[dict[str, Any]]
    differences: list[str]
    commands: dict[str, str]
    elsewhere: list[Elsewhere]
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
    def is_open_regression(self) -> bool:
        return (self.direction, self.state) == ("slower", "open")

    @property
    def is_one_commit(self) -> bool:
        """Whether its two builds differ by `commit` alone, so that all its cases share that."""
        return bool(self.commit and not self.proofs)

    @property
    def ranked(self) -> bool:
        return self.ranked_for is not None

    @property
    def basis(self) -> Basis:
        return self.lead.basis

    @property
    def operators(self) -> list[str]:
        return list(dict.fromkeys(case.operator for case in self.cases))

    def as_row(self) -> dict[str, Any]:
        row = asdict(self, dict_factory=lambda items: {k.removesuffix("_"): v for k, v in items})
        derived = ("ratio", "typical", "left", "present", "ranked", "basis", "operators")
        return row | {name: getattr(self, name) for name in derived}


def size(ratio: float) -> float:
    """The slower time over the faster."""
    return max(ratio, 1 / ratio)
