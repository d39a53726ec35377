"""What is known of a model on one build, in one mode and pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..stats.judge import Doubt, Verdict


@dataclass(frozen=True)
class OperatorTime:
    """An operator's part in one call of the model."""

    # The same on every build, such as "add" or "Convolution backward".
    operator: str
    calls: int
    seconds: float
    # The names under which this build registers it, such as "_npi_add".
    kernels: tuple[str, ...] = ()


@dataclass(frozen=True)
class ModelResult:
    model: str
    build: str
    mode: str
    pass_: str
    # Against the first build. None if this build runs the model, and the first does not.
    verdict: Verdict | None = None
    seconds: float | None = None
    # Inputs, weights and gradients, and the most that one call holds beside them.
    peak_bytes: int | None = None
    # This build's time over the first's, and its 95% interval.
    ratio: float | None = None
    interval: tuple[float, float] | None = None
    # If the time changed, those that changed most come first. Otherwise the longest do.
    operators: tuple[OperatorTime, ...] = ()
    # How the output differs from the first build's, if it does.
    output_change: str | None = None
    # Why the build skipped or failed the model.
    detail: str | None = None
    # Whether no other build is clearly faster.
    fastest: bool = False
    # Slower than the first build, or unable to run what that runs.
    is_regression: bool = False
    inconclusive_because: Doubt | None = None
    # "wall", or "cpu" where other work took the core.
    clock: str = "wall"
    # Whether other work ran during the profile, which makes long operators seem longer.
    operators_disturbed: bool = False
    # The build, and whatever else sets this side apart.
    label: str = ""
    threads: int = 1
    # Whether no other side is clearly faster in any mode of this pass.
    fastest_overall: bool = False
    # In a new process, with the making of the graph and its buffers.
    first_call_seconds: float | None = None
    # The 99th percentile of so many calls.
    p99_seconds: float | None = None
    p99_calls: int = 0
    # The whole process, once it is warm.
    resident_bytes: int | None = None
    # Each input as it was made, with its range if it holds indices.
    inputs: Mapping[str, str] = field(default_factory=dict)

    @property
    def outside_seconds(self) -> float | None:
        """The time in no operator: Python, the engine, and whatever the profiler does not see."""
        if self.seconds is None:
            return None
        return max(0.0, round(self.seconds - sum(entry.seconds for entry in self.operators), 15))


def differences(base: Sequence[OperatorTime], new: Sequence[OperatorTime]) -> dict[str, float]:
    """The seconds that each operator of either build gained."""
    found = {entry.operator: -entry.seconds for entry in base}
    for entry in new:
        found[entry.operator] = found.get(entry.operator, 0) + entry.seconds
    return found


def led_by_changes(result: ModelResult, first: ModelResult) -> ModelResult:
    if result.verdict not in ("slower", "faster"):
        return result
    gained = differences(first.operators, result.operators)
    sign = -1 if result.verdict == "slower" else 1
    operators = sorted(result.operators, key=lambda entry: sign * gained[entry.operator])
    return replace(result, operators=tuple(operators))
