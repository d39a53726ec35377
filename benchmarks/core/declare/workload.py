"""A workload: whatever prepares inputs and gives a call to time. It is measured and stored."""

from __future__ import annotations

import abc
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..worker import heartbeat

# Raise it when a change to the timer or the inputs moves the numbers: every history starts anew.
METHOD_VERSION = 1
TIERS = ("quick", "default", "large")

# "random" and "undefined" (memory left as found) are compared by shape and type alone.
OutputKind = Literal["exact", "random", "undefined"]
# JSON by which another process finds a workload again. See `catalogue.from_address`.
Address = dict[str, Any]


@dataclass(frozen=True)
class Limits:
    """What a workload needs beyond an ordinary operator's call."""

    # One call may take this many times the user's timeout.
    timeout_factor: float = 1.0
    # The memory that one process needs for it, if that is over a few hundred megabytes.
    memory_bytes: int = 0
    # Whether its arrays are small enough to be copied, to check and compare their values.
    copyable: bool = True
    # Whether it gets a new process with an untuned allocator, as it would in a user's program.
    own_process: bool = False


class TimedCall:
    """A workload made ready in a worker. Its first call has been made, and has not failed."""

    # Makes one call, and returns when the work is done.
    run: Callable[[], None]
    # What the first call gave. The timer drops them, or the heap would never settle.
    outputs: list[Any]
    # True if the call runs without MXNet, whose profiler then sees nothing of it.
    on_host = False
    # True if each timed call needs `before_timing` and `after_timing` for itself.
    single_calls = False

    def run_untimed(self, calls: int = 1) -> None:
        for _ in range(calls):
            self.run()
            heartbeat.beat()

    def before_timing(self) -> None:
        """Runs before the clock starts."""

    def after_timing(self) -> None:
        """Runs after the clock has stopped."""

    def reseed(self) -> None:
        """Make the next call draw the same random numbers as the first."""

    def returns_a_view(self) -> bool:
        """Whether the call answered with its inputs' own memory. Ask before the warm-up."""
        return False

    def problem(self) -> str | None:
        """What is wrong with the first call's result, if anything. Ask before any other call."""
        return None

    def close(self) -> None:
        """Undo whatever the preparation did to the process."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Workload(abc.ABC):
    # Its history is stored under these three.
    benchmark: str
    label: str
    version: str
    # The module and class that declare it, such as "dense.Dense".
    category: str
    # What reports call it, and the JSON's `operator`: "nd.take", or a model's name.
    title: str
    pass_: str = "forward"
    tier: str = "default"
    # Other titles of the same thing, which `-b` finds too.
    aliases: Sequence[str] = ()
    limits: Limits = Limits()
    output: OutputKind = "exact"
    # The relative error allowed between two builds' outputs. None goes by their type.
    tolerance: float | None = None

    @abc.abstractmethod
    def prepare(self) -> TimedCall:
        """Make the inputs and the first call. Raises `Unsupported` if the build lacks something."""

    @property
    def name(self) -> str:
        """The text that `-b` is matched against, here and in asv."""
        return f"{self.benchmark}({', '.join(self.params)})" if self.params else self.benchmark

    @property
    def params(self) -> tuple[str, ...]:
        """The case on each of its benchmark's axes, as asv spells it."""
        return (repr(self.label),)

    @property
    def axes(self) -> Sequence[Sequence[str]] | None:
        """All values of the benchmark's axes, if it is an ordinary asv benchmark."""
        return None

    @property
    def address(self) -> Address:
        return {"benchmark": self.benchmark, "label": self.label}

    @property
    def in_suite(self) -> bool:
        """False for what a user gave on the command line or in a file."""
        return "loader" not in self.address

    @property
    def has_memory_series(self) -> bool:
        return self.pass_ != "backward"

    @property
    def has_operator_profile(self) -> bool:
        """Whether one call runs many operators, whose shares of its time a history stores."""
        return False

    @property
    def elements(self) -> int:
        """Roughly how many array elements one call reads. It balances shards."""
        return 0

    def known_fault(self, version: str) -> str | None:
        """A bug of that version of MXNet which makes the workload fail on this CPU."""
        return None


class Declaration(abc.ABC):
    """An attribute of a `Category` that stands for workloads, as an `Operator` does."""

    @abc.abstractmethod
    def workloads(self, category: str, large: bool) -> Iterator[Workload]:
        """Those of one benchmark must agree in all but their label, tier and limits."""


def in_tier(own_tier: str, tier: str) -> bool:
    return own_tier == tier or (own_tier, tier) == ("quick", "default")


def method_name(path: str, pass_: str) -> str:
    suffix = "_backward" if pass_ == "backward" else ""
    return f"time_{path.replace('.', '_')}{suffix}"


def memory_name(timing_name: str) -> str:
    """The name of the memory series that goes with a forward benchmark or method."""
    return re.sub(r"\btime_", "track_bytes_", timing_name)
