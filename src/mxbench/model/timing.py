"""Profiles a model on each build, and then lets the builds take turns on it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..defaults import DEFAULT_THRESHOLD
from ..engine import cores
from ..engine.evidence import Evidence
from ..engine.generation import Generation
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.trial import Trial
from ..engine.worker import Worker, workers_that_fit
from ..errors import UsageError
from ..stats.judge import judge
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload, runs
from ..util.progress import Progress
from .cases import save_cases
from .request import ModelRequest
from .results import ModelResult, OperatorTime, led_by_changes

MOST_BUILDS = 32
# A model that holds more is measured on one core at a time, and on two builds at a time.
_LARGE_BYTES = 400 << 20


@dataclass(eq=False)
class _Entry:
    """One build in one mode and pass, and what is known of it so far."""

    key: str
    target: Target
    workload: ModelWorkload
    result: ModelResult
    # What `model_profile.operator_times` gave. Empty if the build does not run the model.
    profile: dict[str, Any] = field(default_factory=dict)
    # Against the first build that runs it, one for each generation.
    log_ratios: list[float] = field(default_factory=list)

    def note(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def read_profile(self, loaded: Mapping[str, Worker]) -> None:
        self.profile = loaded[self.key].request("probe", name="model_profile.operator_times")

    def note_problem(self, evidence: Evidence) -> None:
        if why := evidence.skipped.get(self.key):
            self.note(verdict="unsupported", detail=why)
        elif why := evidence.failed.get(self.key):
            # These errors carry a complete message of our own.
            own = re.sub(r"^(BadInput|BadGraph|LookupError|RuntimeError): ", "", why)
            self.note(verdict="failed", detail=own)


def measure_model(
    targets: Sequence[Target],
    request: ModelRequest,
    progress: Progress,
    threshold: float = DEFAULT_THRESHOLD,
    lanes: int | None = None,
    cases_file: Path | None = None,
) -> list[ModelResult]:
    """A result for each pass, mode and target. Raises `UsageError` if the model runs nowhere."""
    if not 0 < len(targets) <= MOST_BUILDS:
        raise UsageError(f"Name from 1 to {MOST_BUILDS} builds to run the model on")
    groups = [
        [
            _Entry(str(i), t, request.workload(*run), ModelResult(request.name, t.label, *run))
            for i, t in enumerate(targets)
        ]
        for run in runs(request.modes, request.passes)
    ]
    entries = [entry for group in groups for entry in group]
    for of_one_build in zip(*groups, strict=True):
        _profile(of_one_build, progress)
    if not (running := [entry for entry in entries if entry.profile]):
        raise UsageError(f"{request.name} does not run: {_causes(groups[0])}")
    if cases_file:
        save_cases(cases_file, [entry.target for entry in running], request)
    lineups = [own for group in groups if (own := [entry for entry in group if entry.profile])]
    is_large = max(entry.profile["peak_bytes"] for entry in running) > _LARGE_BYTES
    at_once = 1 if is_large else max(1, workers_that_fit() - 1)
    for start in range(1, max(2, len(targets)), at_once):
        heats = [[own[0], *own[start : start + at_once]] for own in lineups]
        heats = [heat for heat in heats if len(heat) > 1 or start == 1]
        _race(heats, progress, threshold, 1 if is_large else lanes)
    return [result for group in groups for result in _results(group, threshold)]


def _profile(entries: Sequence[_Entry], progress: Progress) -> None:
    """Each of one build's entries gets a new process, in which no other has left its memory."""
    key, target = entries[0].key, entries[0].target
    with Generation({key: target}) as generation:
        generation.start(cores.for_lanes(1, target.settings.threads)[0])
        for entry in progress.track(entries, f"Profiling on {target.label}"):
            evidence = Evidence()
            if generation.attempt({key: entry.workload}, evidence, entry.read_profile):
                generation.workers[key].close()
            entry.note_problem(evidence)


def _causes(group: Sequence[_Entry]) -> str:
    causes = {entry.result.build: entry.result.detail or "" for entry in group}
    if len(set(causes.values())) == 1:
        return causes.popitem()[1].replace("this build has no", "no build asked for has the")
    return "; ".join(f"on {label}, {why}" for label, why in causes.items())


def _race(
    heats: Sequence[Sequence[_Entry]], progress: Progress, threshold: float, lanes: int | None
) -> None:
    """The entries of a heat take turns, and each is judged against the first."""
    by_workload: dict[Workload, Sequence[_Entry]] = {heat[0].workload: heat for heat in heats}
    trial = Trial(
        {workload: tuple(entry.key for entry in heat) for workload, heat in by_workload.items()},
        {workload: Evidence() for workload in by_workload},
        lambda keys: dict.fromkeys(keys[1:], keys[0]) if keys else {},
        threshold,
        with_memory=False,
        for_history=any(len(heat) == 1 for heat in heats),
    )
    targets = {entry.key: entry.target for heat in heats for entry in heat}
    sweep(targets, trial.needs, trial.read, progress, lanes, keys=trial.open_keys)
    for workload, heat in by_workload.items():
        evidence = trial.evidence[workload]
        for entry in heat:
            entry.note_problem(evidence)
        first, *others = [entry for entry in heat if not entry.result.detail] or heat[:1]
        seconds = first.result.seconds or evidence.seconds().get(first.key)
        first.log_ratios = [0.0] * max(len(first.log_ratios), len(evidence.generations))
        if not seconds or first.result.detail:
            continue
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
        for entry in heat:
            entry.note(clock=evidence.clock)


def _fastest(entries: Sequence[_Entry], threshold: float) -> list[_Entry]:
    """The quickest, and those that the judge does not call slower than it."""
    timed = sorted((e for e in entries if e.result.seconds), key=lambda e: e.result.seconds or 0)
    behind = {
        entry: [
            own - best for own, best in zip(entry.log_ratios, timed[0].log_ratios, strict=False)
        ]
        for entry in timed
    }
    judged = judge(behind, threshold)
    return [entry for entry in timed if judged[entry].verdict != "slower"]


def _results(group: Sequence[_Entry], threshold: float) -> list[ModelResult]:
    first, fastest = group[0], _fastest(group, threshold)
    for entry in group:
        if entry.result.detail or not (seconds := entry.result.seconds):
            entry.note(seconds=None, ratio=None, interval=None)
            entry.note(is_regression=not first.result.detail)
            continue
        if first.result.detail:
            entry.note(verdict=None, ratio=None, interval=None, output_change=None)
        # The profile gives shares, since the machine's speed has drifted by now.
        scale = seconds / entry.profile["seconds"]
        entry.note(
            operators=tuple(
                OperatorTime(op["operator"], op["calls"], op["seconds"] * scale, (*op["kernels"],))
                for op in entry.profile["operators"]
            ),
            operators_disturbed=entry.profile["disturbed"],
            peak_bytes=entry.profile["peak_bytes"],
            fastest=entry in fastest,
            is_regression=entry.result.verdict == "slower",
        )
    return [led_by_changes(entry.result, first.result) for entry in group]
