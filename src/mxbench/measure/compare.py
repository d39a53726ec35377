"""Measures two builds side by side, and judges each case."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ..progress import Progress
from ..suite.core.task import Task
from .panel import Evidence, Panel
from .verdicts import DEFAULT_THRESHOLD, Judge, Trial, Verdict
from .worker import Worker

BASE, NEW = "base", "new"


@dataclass(frozen=True)
class Comparison:
    task: Task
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

    @property
    def is_regression(self) -> bool:
        """Slower, or ran on the base and fails on the new build."""
        newly_fails = self.verdict == "failed" and self.base_seconds is not None
        return self.verdict == "slower" or newly_fails


def compare(
    base: Worker,
    new: Worker,
    tasks: Sequence[Task],
    progress: Progress,
    threshold: float = DEFAULT_THRESHOLD,
) -> list[Comparison]:
    evidence = {task: Evidence() for task in tasks}
    trials = {task: Trial() for task in tasks}
    judge = Judge(list(trials.values()), threshold)
    with Panel({BASE: base, NEW: new}) as panel:
        while pending := [task for task in tasks if not trials[task].verdict]:
            to_come = sum(trials[task].generations_to_come for task in pending)
            progress.expect(to_come, f"{len(pending)} of {len(tasks)} cases undecided")
            for task in panel.generation(pending):
                panel.measure(task, evidence[task], predecessors={NEW: BASE})
                _enter(evidence[task], trials[task])
                progress.advance()
            judge.review()
    names = {BASE: base.build.name, NEW: new.build.name}
    return [_conclude(task, evidence[task], trials[task], judge, names) for task in tasks]


def _enter(evidence: Evidence, trial: Trial) -> None:
    if evidence.failed:
        trial.verdict = "failed"
    elif evidence.skipped:
        trial.verdict = "unsupported"
    else:
        trial.log_ratios.append(evidence.generations[-1][NEW] - evidence.generations[-1][BASE])


def _conclude(
    task: Task, evidence: Evidence, trial: Trial, judge: Judge, names: dict[str, str]
) -> Comparison:
    assert trial.verdict
    base, new = (_seconds(evidence, key) for key in (BASE, NEW))
    if base is None or new is None:
        problems = evidence.skipped | evidence.failed
        detail = "; ".join(f"{names[key]}: {problems[key]}" for key in names if key in problems)
        return Comparison(task, trial.verdict, base, new, detail=detail)
    found = judge.estimate(trial)
    low, high = found.interval()
    ratio = math.exp(found.mean)
    return Comparison(
        task,
        trial.verdict,
        base_seconds=base,
        # Its own median could come from a moment when the whole machine was slower.
        new_seconds=base * ratio,
        ratio=ratio,
        interval=(math.exp(low), math.exp(high)),
        output_change=evidence.output_changes.get(NEW),
        processes=len(trial.log_ratios),
    )


def _seconds(evidence: Evidence, key: str) -> float | None:
    if not evidence.runs_on(key):
        return None
    return math.exp(statistics.median(levels[key] for levels in evidence.generations))
