"""What the experiments on one case have read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")


class Pair(NamedTuple, Generic[Value]):
    base: Value
    new: Value


@dataclass(frozen=True, eq=False)
class Switch:
    """Environment variables that take one mechanism out of play."""

    # The key of the cause that it proves.
    cause: str
    # It completes "With ...", as "oneDNN off" does.
    title: str
    # Where the name changed between versions, all of its names.
    variables: Mapping[str, str]
    # What a user gives up by setting it.
    drawback: str


@dataclass(frozen=True)
class Primitive:
    """Something that oneDNN ran, such as "binary" with the implementation "ref:any"."""

    kind: str
    implementation: str
    share_of_call: float


@dataclass(frozen=True)
class Inspection:
    """What one build does in a call, apart from how long it takes."""

    kernels: tuple[str, ...] = ()
    # The longest first.
    primitives: tuple[Primitive, ...] = ()
    # The kernels that were given dense copies of sparse arrays.
    dense_fallbacks: tuple[str, ...] = ()
    # The bytes copied into NumPy arrays.
    host_bytes: int = 0
    leaked_bytes: int = 0
    page_faults: float = 0
    # The operating system's share of the CPU time.
    system_share: float = 0


@dataclass(frozen=True)
class Part:
    """The seconds that one call spends in a function or an operator, on each build."""

    name: str
    base_seconds: float | None
    new_seconds: float | None

    @property
    def change(self) -> float:
        return (self.new_seconds or 0) - (self.base_seconds or 0)


@dataclass(frozen=True)
class SwitchTimes:
    """Seconds per call, from one generation of processes that took turns."""

    plain: Pair[float]
    switched: Mapping[Switch, Pair[float]]
    # The part of `plain` that is spent in kernels.
    in_kernels: Pair[float] | None
    # Each operator's share of a model's call.
    operators: Pair[Mapping[str, float]]


@dataclass
class Readings:
    labels: Pair[str]
    # From the comparison, and whether that confirmed a change of speed.
    seconds: Pair[float]
    confirmed: bool
    inspections: Pair[Inspection]
    # Each switch to try, and the builds that it acts on.
    switches: dict[Switch, Pair[bool]] = field(default_factory=dict)
    generations: list[SwitchTimes] = field(default_factory=list)
    # Why the case does not run under a switch.
    failures: dict[Switch, str] = field(default_factory=dict)
    # How the new build's output differs under a switch.
    output_changes: dict[Switch, str] = field(default_factory=dict)
    fusion: str | None = None
    hot_functions: list[Part] = field(default_factory=list)
    # What keeps the hot functions from being listed, in whole or in part.
    profile_lacks: list[str] = field(default_factory=list)

    @property
    def kernels(self) -> str:
        return " ".join(name for side in self.inspections for name in side.kernels)

    @property
    def slow(self) -> int:
        """The index, in any `Pair`, of the slower build."""
        return int(self.seconds.new > self.seconds.base)

    @property
    def fast(self) -> int:
        return 1 - self.slow

    def step_of(self, pair: Pair[float]) -> float:
        """By how much the slower build's value exceeds the faster build's."""
        return pair[self.slow] - pair[self.fast]
