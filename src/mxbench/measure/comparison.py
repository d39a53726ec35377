"""Measures two builds side by side, and judges each case."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..suite.core.workload import Workload
from ..util.progress import Progress
from .generation import Evidence, Generation
from .sweep import sweep
from .target import Target
from .verdicts import (
    DEFAULT_THRESHOLD,
    FALSE_DISCOVERY_RATE,
    LEAST_SCREENINGS,
    Judge,
    MemoryVerdict,
    Trial,
    Verdict,
    judge_memory,
)

BASE, NEW = "base", "new"


@dataclass(frozen=True)
class Comparison:
    # The workload. Programs know it under this name.
    task: Workload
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
    # The peak memory of one forward call.
    base_bytes: int | None = None
    new_bytes: int | None = None
    memory_verdict: MemoryVerdict | None = None

    @property
    def operator(self) -> str:
        return self.task.title

    @property
    def case(self) -> str:
        return self.task.label

    @property
    def pass_(self) -> str:
        return self.task.pass_

    @property
    def is_regression(self) -> bool:
        """Slower, larger, or ran on the base and fails on the new build."""
        newly_fails = self.verdict == "failed" and self.base_seconds is not None
        return self.verdict == "slower" or self.memory_verdict == "larger" or newly_fails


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
) -> list[Comparison]:
    """If the workloads are a `share` of a selection, they get that share of its false discoveries.

    A workload that is `suspected`, by log ratios measured earlier, needs only to be confirmed.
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
        generation.measure(workload, found, (BASE, NEW), {NEW: BASE}, with_memory)
        return not (found.failed or found.skipped)

    sweep({BASE: base, NEW: new}, needs, read, progress, lanes)
    names = {BASE: base.label, NEW: new.label}
    return [
        _conclude(workload, evidence[workload], trials[workload], judge, names)
        for workload in workloads
    ]


def _memory_is_open(workload: Workload, evidence: Evidence, threshold: float) -> bool:
    """Memory is read once, and in two more generations if it seems changed."""
    peaks = evidence.peak_bytes
    if not workload.has_memory_series or len(evidence.generations) >= LEAST_SCREENINGS:
        return False
    return not peaks or judge_memory(peaks[BASE], peaks[NEW], threshold) != "same"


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
    assert trial.verdict
    base, new = (_seconds(evidence, key) for key in (BASE, NEW))
    if base is None or new is None:
        # A spare reading can fail after the verdict was reached.
        verdict: Verdict = "failed" if evidence.failed else "unsupported"
        problems = evidence.skipped | evidence.failed
        detail = "; ".join(f"{names[key]}: {problems[key]}" for key in names if key in problems)
        return Comparison(workload, verdict, base, new, detail=detail)
    found = judge.estimate(trial)
    low, high = found.interval()
    ratio = math.exp(found.mean)
    peaks = evidence.peak_bytes
    return Comparison(
        workload,
        trial.verdict,
        base_seconds=base,
        # Its own median could come from a moment when the whole machine was slower.
        new_seconds=base * ratio,
        ratio=ratio,
        interval=(math.exp(low), math.exp(high)),
        output_change=evidence.output_changes.get(NEW),
        processes=len(trial.log_ratios),
        base_bytes=min(peaks[BASE]) if peaks else None,
        new_bytes=min(peaks[NEW]) if peaks else None,
        memory_verdict=judge_memory(peaks[BASE], peaks[NEW], judge.threshold) if peaks else None,
    )


def _seconds(evidence: Evidence, key: str) -> float | None:
    if not evidence.runs_on(key):
        return None
    return math.exp(statistics.median(levels[key] for levels in evidence.generations))
