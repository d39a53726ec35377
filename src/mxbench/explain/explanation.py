"""All that `mxbench explain` has to say about one case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from ..engine.comparison import Comparison
from ..suite.core.declare.workload import Workload
from .diagnosis import Experiment
from .readings import Pair, Part

_FIGURES = "verdict", "ratio", "base_seconds", "new_seconds", "clock"


@dataclass(frozen=True)
class Cause:
    cause: str
    evidence: str


def operator_parts(shares: Sequence[Pair[Mapping[str, float]]], seconds: Pair[float]) -> list[Part]:
    """A model's operators, from each generation's shares of the call, the most changed first."""

    def spent(name: str, side: int) -> float | None:
        seen = [pair[side][name] for pair in shares if name in pair[side]]
        return median(seen) * seconds[side] if seen else None

    names = sorted({name for pair in shares for side in pair for name in side})
    parts = [Part(name, spent(name, 0), spent(name, 1)) for name in names]
    return sorted(parts, key=lambda part: -abs(part.change))


@dataclass(frozen=True)
class Explanation:
    comparison: Comparison
    # Only what the experiments support, the most telling first.
    causes: tuple[Cause, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    # How to fuse a model that got slower, and what that gains, if it is a cure.
    fusion: str | None = None
    # The environment variables that cure a slowdown, and what they cost.
    workaround: dict[str, str] | None = None
    workaround_cost: str | None = None
    # What else was measured.
    observations: tuple[str, ...] = ()
    # Differences between the builds, which no experiment proves.
    leads: tuple[str, ...] = ()
    # A model's operators, those that hold most of the step first.
    operators: tuple[Part, ...] = ()
    hot_functions: tuple[Part, ...] = ()
    profile_lacks: tuple[str, ...] = ()
    # Rows as `mxbench suspects` gives them, or None if there was no history to search.
    suspects: tuple[dict[str, Any], ...] | None = None

    @property
    def workload(self) -> Workload:
        return self.comparison.workload

    @property
    def benchmark(self) -> str:
        return self.workload.benchmark

    @property
    def case(self) -> str:
        return self.workload.label

    @property
    def operator(self) -> str:
        return self.workload.title

    @property
    def pass_(self) -> str:
        return self.workload.pass_

    @property
    def ratio(self) -> float | None:
        return self.comparison.ratio

    @property
    def has_changed(self) -> bool:
        """In speed, or in what it leaks."""
        return self.comparison.verdict in ("slower", "faster") or bool(self.causes)

    def as_row(self) -> dict[str, Any]:
        compared = self.comparison
        return {
            "benchmark": self.benchmark,
            "case": self.case,
            "operator": self.operator,
            "pass": self.pass_,
            **{name: getattr(compared, name) for name in _FIGURES},
            "interval": compared.interval and list(compared.interval),
            "detail": compared.detail or compared.output_change,
            "causes": [asdict(cause) for cause in self.causes],
            "fusion": self.fusion,
            "workaround": self.workaround,
            "workaround_cost": self.workaround_cost,
            "experiments": [self._experiment_row(experiment) for experiment in self.experiments],
            "observations": list(self.observations),
            "leads": list(self.leads),
            "operators": [asdict(part) for part in self.operators],
            "hot_functions": [asdict(part) for part in self.hot_functions],
            "profile_lacks": list(self.profile_lacks),
            "suspects": list(self.suspects or ()),
        }

    @staticmethod
    def _experiment_row(experiment: Experiment) -> dict[str, Any]:
        base, new = experiment.seconds or (None, None)
        return {
            "switch": experiment.switch.cause,
            "variables": dict(experiment.switch.variables),
            "base_seconds": base,
            "new_seconds": new,
            "ratio": new / base if base and new else None,
            "removed": experiment.removed.value if base else None,
            "removes_most": experiment.removed.is_most,
            "detail": experiment.failure,
        }
