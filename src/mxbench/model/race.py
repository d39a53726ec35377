"""Builds take turns on a model, each in its own mode and settings, until the judge has enough."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..engine.evidence import Evidence
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.trial import Trial
from ..stats.judge import judge
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..util.progress import Progress
from .results import ModelResult


@dataclass(eq=False)
class Entry:
    """One target in one mode and pass, and what is known of it so far."""

    # Entries with one key share their processes.
    key: str
    target: Target
    workload: ModelWorkload
    result: ModelResult = field(init=False)
    # Against the first of its heat, one for each generation.
    log_ratios: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        own, target = self.workload, self.target
        names = own.title, target.build.name, own.mode, own.pass_
        self.result = ModelResult(*names, label=target.label, threads=target.settings.threads)

    def note(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def note_problem(self, evidence: Evidence) -> None:
        if why := evidence.skipped.get(self.key):
            self.note(verdict="unsupported", detail=why)
        elif why := evidence.failed.get(self.key):
            # These errors carry a complete message of our own.
            own = re.sub(r"^(BadInput|BadGraph|LookupError|RuntimeError): ", "", why)
            self.note(verdict="failed", detail=own)


def race(
    heats: Sequence[Sequence[Entry]], progress: Progress, threshold: float, lanes: int | None
) -> None:
    """The entries of a heat take turns, and each notes how it did against the first."""
    by_workload: dict[Workload, Sequence[Entry]] = {heat[0].workload: heat for heat in heats}
    trial = Trial(
        {workload: tuple(entry.key for entry in heat) for workload, heat in by_workload.items()},
        {workload: Evidence() for workload in by_workload},
        lambda keys: dict.fromkeys(keys[1:], keys[0]) if keys else {},
        threshold,
        with_memory=False,
        for_history=any(len(heat) == 1 for heat in heats),
        variants={(w, e.key): e.workload for w, heat in by_workload.items() for e in heat},
    )

    targets = {entry.key: entry.target for heat in heats for entry in heat}
    sweep(targets, trial.needs, trial.read, progress, lanes, keys=trial.open_keys)
    for workload, heat in by_workload.items():
        _conclude(heat, trial, workload)


def fastest(entries: Sequence[Entry], threshold: float) -> list[Entry]:
    """Of those that raced the same first: the quickest, and all that are not judged slower."""
    timed = [entry for entry in entries if entry.result.seconds and not entry.result.detail]
    timed.sort(key=lambda entry: entry.result.seconds or 0)
    # What the race itself has told apart stays apart.
    if timed and timed[0].result.verdict == "faster":
        timed = [entry for entry in timed if any(entry.log_ratios)]
    if timed and timed[0].result.verdict != "slower":
        timed = [entry for entry in timed if entry.result.verdict != "slower"]
    behind = {
        entry: [a - b for a, b in zip(entry.log_ratios, timed[0].log_ratios, strict=False)]
        for entry in timed
    }
    return [entry for entry, found in judge(behind, threshold).items() if found.verdict != "slower"]


def _conclude(heat: Sequence[Entry], trial: Trial, workload: Workload) -> None:
    evidence = trial.evidence[workload]
    for entry in heat:
        entry.note_problem(evidence)
        entry.note(clock=evidence.clock)
    if not (running := [entry for entry in heat if evidence.runs_on(entry.key)]):
        return
    first, *others = running
    # A first that has been in an earlier heat keeps its time, so that all are on one scale.
    seconds = first.result.seconds or evidence.seconds()[first.key]
    first.log_ratios += [0.0] * len(evidence.generations)
    first.note(verdict="same", seconds=seconds, ratio=1.0, interval=(1.0, 1.0))
    for entry in others:
        found = trial.time[first.key, entry.key][workload]
        entry.log_ratios = evidence.log_ratios(first.key, entry.key)
        entry.note(
            verdict=found.verdict,
            seconds=seconds * math.exp(found.log_ratio),
            ratio=math.exp(found.log_ratio),
            interval=(math.exp(found.low), math.exp(found.high)),
            output_change=evidence.output_changes.get(entry.key),
            inconclusive_because=found.doubt,
        )
