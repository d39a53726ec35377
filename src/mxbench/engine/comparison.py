"""Measures two builds side by side, and judges each case."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..stats.verdicts import (
    DEFAULT_THRESHOLD,
    FALSE_DISCOVERY_RATE,
    LEAST_SCREENINGS,
    Doubt,
    Judge,
    MemoryVerdict,
    Trial,
    Verdict,
    judge_memory,
)
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from .generation import Evidence, Generation
from .sweep import Schedule, sweep
from .target import Target

BASE, NEW = "base", "new"
_TOO_NOISY_SHARE = 0.2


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
    suspected: Mapping[Workload, Sequence[float]] | None = None,
    deadline: float = math.inf,
) -> list[Comparison]:
    """If the workloads are a `share` of a selection, they get that share of its false discoveries.

    A workload that is `suspected`, by log ratios measured earlier, needs only to be confirmed.
    One that is not decided by the `deadline`, on the monotonic clock, is inconclusive.
    """
    evidence = {workload: Evidence() for workload in workloads}
    trials = {
        workload: Trial.suspected((suspected or {}).get(workload, ())) for workload in workloads
    }
    judge = Judge(list(trials.values()), threshold, FALSE_DISCOVERY_RATE * share)

    def needs() -> dict[Workload, int]:
        # One generation at a time, so that the number of lanes has no say in a verdict.
        while sum(_enter_next(evidence[workload], trial) for workload, trial in trials.items()):
            judge.review()
        return {w: judge.generations_to_come(t) for w, t in trials.items() if not t.verdict}

    def read(generation: Generation, workload: Workload) -> bool:
        found = evidence[workload]
        with_memory = memory and _memory_is_open(workload, found, threshold)
        generation.measure(
            workload, found, (BASE, NEW), {NEW: BASE}, with_memory, threshold=threshold
        )
        return not (found.failed or found.skipped)

    def likely(workload: Workload) -> float:
        log_ratios = _log_ratios(evidence[workload])
        return judge.generations_likely(log_ratios) - len(log_ratios)

    def seems_slower(workload: Workload) -> bool:
        return statistics.median(_log_ratios(evidence[workload]) or [0]) > threshold

    def conclude() -> list[Comparison]:
        needs()
        names = {BASE: base.label, NEW: new.label}
        return [_conclude(w, evidence[w], trials[w], judge, names) for w in workloads]

    try:
        schedule = Schedule(likely, deadline, seems_slower)
        sweep({BASE: base, NEW: new}, needs, read, progress, lanes, schedule)
    except KeyboardInterrupt:
        raise Interrupted(conclude()) from None
    return conclude()


def is_too_noisy(results: Sequence[Comparison]) -> bool:
    """A few kernels are noisy anywhere. When many are, it is the machine."""
    finished = [r for r in results if r.ratio and r.inconclusive_because != "stopped"]
    noisy = sum(result.inconclusive_because == "noise" for result in finished)
    return noisy > _TOO_NOISY_SHARE * len(finished)


def _log_ratios(evidence: Evidence) -> list[float]:
    both = (levels for levels in evidence.generations if BASE in levels and NEW in levels)
    return [levels[NEW] - levels[BASE] for levels in both]


def _memory_is_open(workload: Workload, evidence: Evidence, threshold: float) -> bool:
    """Memory is read once, and in two more generations if it seems changed."""
    if not workload.has_memory_series or len(evidence.generations) >= LEAST_SCREENINGS:
        return False
    return _memory_verdict(evidence, threshold) != "same"


def _memory_verdict(evidence: Evidence, threshold: float) -> MemoryVerdict | None:
    if not evidence.peak_bytes:
        return None
    base, new = (
        evidence.peak_bytes[key] + evidence.peak_extremes.get(key, []) for key in (BASE, NEW)
    )
    return judge_memory(base, new, threshold)


def _enter_next(evidence: Evidence, trial: Trial) -> bool:
    """Give the trial its next reading, if it has a use for one and there is one."""
    if trial.verdict or len(trial.log_ratios) == len(evidence.generations):
        return False
    if evidence.failed:
        trial.verdict = "failed"
    elif evidence.skipped:
        trial.verdict = "unsupported"
    else:
        levels = evidence.generations[len(trial.log_ratios)]
        trial.log_ratios.append(levels[NEW] - levels[BASE])
    return True


def _conclude(
    workload: Workload, evidence: Evidence, trial: Trial, judge: Judge, names: dict[str, str]
) -> Comparison:
    if not evidence.generations:
        return Comparison(workload, "inconclusive", None, None, inconclusive_because="stopped")
    base, new = (_seconds(evidence, key) for key in (BASE, NEW))
    if base is None or new is None:
        # A spare reading can fail after the verdict was reached.
        verdict: Verdict = "failed" if evidence.failed else "unsupported"
        problems = evidence.skipped | evidence.failed
        told = (f"{names[key]}: {problems[key]}" for key in names if key in problems)
        detail = "; ".join(dict.fromkeys(told))
        return Comparison(workload, verdict, base, new, detail=detail)
    found = judge.estimate(trial)
    low, high = found.interval()
    ratio = math.exp(found.mean)
    verdict = trial.verdict or "inconclusive"
    # One process is too little to tell that memory changed.
    is_repeated = len(evidence.generations) > 1
    peaks = evidence.peak_bytes
    return Comparison(
        workload,
        verdict,
        base_seconds=base,
        # Its own median could come from a moment when the whole machine was slower.
        new_seconds=base * ratio,
        ratio=ratio,
        interval=(math.exp(low), math.exp(high)) if is_repeated else None,
        output_change=evidence.output_changes.get(NEW),
        processes=len(trial.log_ratios),
        base_bytes=min(peaks[BASE]) if peaks else None,
        new_bytes=min(peaks[NEW]) if peaks else None,
        memory_verdict=_memory_verdict(evidence, judge.threshold) if is_repeated else None,
        base_leaked_bytes=evidence.leak(BASE) if is_repeated else 0,
        new_leaked_bytes=evidence.leak(NEW) if is_repeated else 0,
        inconclusive_because=judge.doubt(trial) if verdict == "inconclusive" else None,
        clock=evidence.clock,
    )


def _seconds(evidence: Evidence, key: str) -> float | None:
    if not evidence.runs_on(key) or key not in evidence.generations[-1]:
        return None
    return math.exp(statistics.median(levels[key] for levels in evidence.generations))
