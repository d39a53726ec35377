"""Profiles a model on each build, and then holds each build against the first."""

from __future__ import annotations

import functools
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..defaults import DEFAULT_THRESHOLD
from ..engine import cores
from ..engine.comparison import Comparison, compare
from ..engine.generation import Evidence, Generation
from ..engine.sweep import sweep
from ..engine.target import Target
from ..engine.worker import Worker
from ..errors import UsageError
from ..stats.judge import Verdict
from ..suite.core.models.model import ModelWorkload
from ..util.progress import Progress
from .cases import save_cases
from .request import ModelRequest
from .results import ModelResult, OperatorTime, differences

MOST_BUILDS = 32
_GENERATIONS_ALONE = 3
# A model that holds more is measured on one core at a time.
_LARGE_BYTES = 400 << 20


@dataclass
class _Findings:
    """Of one mode and pass, by each build's place in the list."""

    workload: ModelWorkload
    # What `model_profile.operator_times` gave.
    profiles: dict[int, dict[str, Any]] = field(default_factory=dict)
    problems: dict[int, tuple[Verdict, str]] = field(default_factory=dict)
    # Against the first build that runs the model.
    comparisons: dict[int, Comparison] = field(default_factory=dict)
    reference_seconds: list[float] = field(default_factory=list)
    clock: str = "wall"

    @property
    def reference(self) -> int | None:
        return min(self.profiles, default=None)


def measure_model(
    targets: Sequence[Target],
    request: ModelRequest,
    progress: Progress,
    threshold: float = DEFAULT_THRESHOLD,
    lanes: int | None = None,
    cases_file: Path | None = None,
) -> list[ModelResult]:
    """A result for each pass, mode and target, in that order.

    It raises `UsageError` if no target can run the model at all.
    """
    if not 0 < len(targets) <= MOST_BUILDS:
        raise UsageError(f"Name from 1 to {MOST_BUILDS} builds to run the model on")
    found = [_Findings(request.workload(m, p)) for p in request.passes for m in request.modes]
    for place, target in enumerate(targets):
        _profile(target, place, found, progress)
    if not any(findings.profiles for findings in found):
        raise UsageError(f"{request.name} does not run: {_causes(found[0], targets)}")
    if cases_file:
        able = [t for place, t in enumerate(targets) if any(place in f.profiles for f in found)]
        save_cases(cases_file, able, request)
    for findings in found:
        _make_room(findings)
    for place, target in enumerate(targets):
        for reference in range(place):
            if shared := [f for f in found if f.reference == reference and place in f.profiles]:
                base, workloads = targets[reference], [findings.workload for findings in shared]
                judged = compare(base, target, workloads, progress, threshold, lanes=lanes)
                for findings, comparison in zip(shared, judged, strict=True):
                    _enter(comparison, place, findings)
    for place, target in enumerate(targets):
        alone = [f for f in found if f.reference == place and not f.reference_seconds]
        _time_alone(target, place, alone, progress, lanes)
    return [result for findings in found for result in _results(findings, targets, threshold)]


def _profile(target: Target, place: int, found: Sequence[_Findings], progress: Progress) -> None:
    progress.expect(len(found), f"Profiling on {target.label}")
    with Generation({target.label: target}) as generation:
        generation.start(cores.for_lanes(1, target.settings.threads)[0])
        for findings in found:
            evidence = Evidence()
            read = functools.partial(_read_profile, findings, place)
            generation.attempt({target.label: findings.workload}, evidence, read)
            _note_problem(findings, place, evidence)
            progress.advance()


def _read_profile(findings: _Findings, place: int, loaded: Mapping[str, Worker]) -> None:
    (worker,) = loaded.values()
    findings.profiles[place] = worker.request("probe", name="model_profile.operator_times")


def _note_problem(findings: _Findings, place: int, evidence: Evidence) -> None:
    for why in evidence.skipped.values():
        findings.problems[place] = "unsupported", why
    for why in evidence.failed.values():
        # These errors carry a complete message of our own.
        own = re.sub(r"^(BadInput|BadGraph|LookupError|RuntimeError): ", "", why)
        findings.problems[place] = "failed", own


def _causes(findings: _Findings, targets: Sequence[Target]) -> str:
    causes = {targets[place].label: why for place, (_, why) in findings.problems.items()}
    if len(set(causes.values())) == 1:
        return causes.popitem()[1].replace("this build has no", "no build asked for has the")
    return "; ".join(f"on {label}, {why}" for label, why in causes.items())


def _make_room(findings: _Findings) -> None:
    peak = max((profile["peak_bytes"] for profile in findings.profiles.values()), default=0)
    if peak > _LARGE_BYTES:
        limits = replace(findings.workload.limits, memory_bytes=peak)
        findings.workload = replace(findings.workload, limits=limits)


def _enter(comparison: Comparison, place: int, findings: _Findings) -> None:
    if comparison.ratio and comparison.base_seconds:
        findings.comparisons[place] = comparison
        findings.reference_seconds.append(comparison.base_seconds)
        findings.clock = "cpu" if comparison.clock == "cpu" else findings.clock
    else:
        findings.problems[place] = comparison.verdict, comparison.detail or ""


def _time_alone(
    target: Target, place: int, found: Sequence[_Findings], progress: Progress, lanes: int | None
) -> None:
    """For what no other build runs."""
    key = target.label
    evidence = {findings.workload: Evidence() for findings in found}

    def needs() -> Mapping[ModelWorkload, int]:
        running = {workload: own for workload, own in evidence.items() if own.runs_on(key)}
        return {w: _GENERATIONS_ALONE - len(own.generations) for w, own in running.items()}

    def read(generation: Generation, workload: ModelWorkload) -> bool:
        generation.measure(workload, evidence[workload], [key], {}, False)
        return needs().get(workload, 0) > 0

    sweep({key: target}, needs, read, progress, lanes)
    for findings in found:
        own = evidence[findings.workload]
        if own.runs_on(key):
            findings.reference_seconds += [own.seconds()[key]]
            findings.clock = own.clock
        _note_problem(findings, place, own)


def _results(findings: _Findings, targets: Sequence[Target], threshold: float) -> list[ModelResult]:
    results = [_result(findings, place, target.label) for place, target in enumerate(targets)]
    intervals = {place: c.interval for place, c in findings.comparisons.items() if c.interval}
    if findings.reference is not None and findings.reference not in findings.problems:
        intervals[findings.reference] = 1.0, 1.0
    best = min((high for _, high in intervals.values()), default=0)
    least = min((result.seconds for result in results if result.seconds), default=0)
    for place, (low, _) in intervals.items():
        # As in a verdict, a difference within the threshold sets no build apart.
        near = (results[place].seconds or 0) <= least * (1 + threshold)
        results[place] = replace(results[place], fastest=near or low <= best)
    return [_led_by_changes(result, results[0]) for result in results]


def _result(findings: _Findings, place: int, build: str) -> ModelResult:
    workload = findings.workload
    names = workload.title, build, workload.mode, workload.pass_
    if place in findings.problems:
        verdict, why = findings.problems[place]
        return ModelResult(*names, verdict, detail=why, is_regression=0 not in findings.problems)
    comparison, profile = findings.comparisons.get(place), findings.profiles[place]
    ratio = comparison.ratio if comparison and comparison.ratio else 1.0
    seconds = statistics.median(findings.reference_seconds) * ratio
    # The profile gives shares, since the machine's speed has drifted by now.
    scale = seconds / profile["seconds"]
    operators = tuple(
        OperatorTime(op["operator"], op["calls"], op["seconds"] * scale, tuple(op["kernels"]))
        for op in profile["operators"]
    )
    result = ModelResult(*names, None, seconds, profile["peak_bytes"], operators=operators)
    result = replace(result, clock=findings.clock, operators_disturbed=profile["disturbed"])
    if 0 in findings.problems:
        return result
    if not comparison:
        return replace(result, verdict="same", ratio=1.0, interval=(1.0, 1.0))
    return replace(
        result,
        verdict=comparison.verdict,
        ratio=ratio,
        interval=comparison.interval,
        output_change=comparison.output_change,
        inconclusive_because=comparison.inconclusive_because,
        is_regression=comparison.verdict == "slower",
    )


def _led_by_changes(result: ModelResult, first: ModelResult) -> ModelResult:
    if result.verdict not in ("slower", "faster"):
        return result
    gained = differences(first.operators, result.operators)
    sign = -1 if result.verdict == "slower" else 1
    operators = sorted(result.operators, key=lambda entry: sign * gained[entry.operator])
    return replace(result, operators=tuple(operators))
