"""Measures two builds side by side, and judges each case."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

from ..defaults import DEFAULT_THRESHOLD
from ..stats.judge import LEAST_GENERATIONS, Doubt, MemoryVerdict, Verdict
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from .evidence import Evidence
from .sweep import Schedule, sweep
from .target import Target
from .trial import Trial

BASE, NEW = "base", "new"
_TOO_NOISY_SHARE = 0.2
# What an unchanged case tends to take. It only tells the time left.
_USUAL_GENERATIONS = 4.5


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    verdict: Verdict
    base_seconds: float | None
    new_seconds: float | None
    # New over base, and its 95% interval.
    ratio: float | None = None
    interval: tuple[float, float] | None = None
    # How the output differs, if it does.
    output_change: str | None = None
    # Why a build skipped or failed the case.
    detail: str | None = None
    # The pairs of processes behind the verdict.
    processes: int = 0
    # The fewest timed calls on either side that the verdict rests on.
    calls: int = 0
    # The peak memory of one forward call.
    base_bytes: int | None = None
    new_bytes: int | None = None
    memory_verdict: MemoryVerdict | None = None
    # What each call leaves allocated.
    base_leaked_bytes: int = 0
    new_leaked_bytes: int = 0
    inconclusive_because: Doubt | None = None
    # "wall", or "cpu" where other work took the core.
    clock: str = "wall"

    @property
    def operator(self) -> str:
        return self.workload.title

    @property
    def case(self) -> str:
        return self.workload.label

    @property
    def pass_(self) -> str:
        return self.workload.pass_

    @property
    def is_lost(self) -> bool:
        """It ran on the base, and the new build fails it or lacks it."""
        return self.base_seconds is not None and self.new_seconds is None

    @property
    def newly_leaks(self) -> bool:
        return self.new_leaked_bytes > 0 == self.base_leaked_bytes and self.base_seconds is not None

    @property
    def is_regression(self) -> bool:
        is_worse = self.verdict == "slower" or self.memory_verdict == "larger"
        return is_worse or self.newly_leaks or self.is_lost


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what was known by then."""

    def __init__(self, results: list[Comparison]) -> None:
        super().__init__()
        self.results = results


def compare(
    base: Target,
    new: Target,
    workloads: Sequence[Workload],
    progress: Progress,
    threshold: float = DEFAULT_THRESHOLD,
    memory: bool = False,
    lanes: int | None = None,
    share: float = 1.0,
    deadline: float = math.inf,
) -> list[Comparison]:
    """If the workloads are a `share` of a selection, they get that share of its false discoveries.

    One that is not decided by the `deadline`, on the monotonic clock, is inconclusive.
    """
    evidence = {workload: Evidence() for workload in workloads}
    trial = Trial(
        dict.fromkeys(workloads, (BASE, NEW)),
        evidence,
        lambda keys: {NEW: BASE} if len(keys) == 2 else {},
        threshold,
        share,
        with_memory=memory,
    )

    def change(workload: Workload) -> float:
        return median_low(evidence[workload].log_ratios(BASE, NEW) or [0.0])

    def likely(workload: Workload) -> float:
        usual = _USUAL_GENERATIONS + LEAST_GENERATIONS * (abs(change(workload)) > threshold / 2)
        return max(1, usual - len(evidence[workload].generations))

    def conclude() -> list[Comparison]:
        trial.needs()
        return [_conclude(w, trial, {BASE: base.label, NEW: new.label}) for w in workloads]

    try:
        schedule = Schedule[Workload](likely, deadline, lambda w: change(w) > threshold)
        sweep({BASE: base, NEW: new}, trial.needs, trial.read, progress, lanes, schedule)
    except KeyboardInterrupt:
        raise Interrupted(conclude()) from None
    return conclude()


def is_too_noisy(results: Sequence[Comparison]) -> bool:
    """A few kernels are noisy anywhere. When many are, it is the machine."""
    finished = [r for r in results if r.ratio and r.inconclusive_because != "stopped"]
    noisy = sum(result.inconclusive_because == "noise" for result in finished)
    return noisy > _TOO_NOISY_SHARE * len(finished)


def _conclude(workload: Workload, trial: Trial, names: Mapping[str, str]) -> Comparison:
    evidence = trial.evidence[workload]
    if not evidence.generations:
        return Comparison(workload, "inconclusive", None, None, inconclusive_because="stopped")
    base, new = (evidence.seconds().get(key) for key in (BASE, NEW))
    if base is None or new is None:
        verdict: Verdict = "failed" if evidence.failed else "unsupported"
        problems = evidence.skipped | evidence.failed
        told = (f"{names[key]}: {problems[key]}" for key in names if key in problems)
        return Comparison(workload, verdict, base, new, detail="; ".join(dict.fromkeys(told)))
    found, memory = trial.time[BASE, NEW][workload], trial.memory[BASE, NEW].get(workload)
    # One process is too little for an interval, or to tell that a call leaks.
    is_repeated = len(evidence.generations) > 1
    return Comparison(
        workload,
        "inconclusive" if found.wanted else found.verdict,
        base_seconds=base,
        new_seconds=base * math.exp(found.log_ratio),
        ratio=math.exp(found.log_ratio),
        interval=(math.exp(found.low), math.exp(found.high)) if is_repeated else None,
        output_change=evidence.output_changes.get(NEW),
        processes=len(evidence.generations),
        calls=min(evidence.calls.values()),
        base_bytes=median_low(evidence.peak_bytes[BASE]) if memory else None,
        new_bytes=median_low(evidence.peak_bytes[NEW]) if memory else None,
        memory_verdict=memory.of_memory if memory and not memory.wanted else None,
        base_leaked_bytes=evidence.leak(BASE) if is_repeated else 0,
        new_leaked_bytes=evidence.leak(NEW) if is_repeated else 0,
        inconclusive_because="stopped" if found.wanted else found.doubt,
        clock=evidence.clock,
    )
