"""Profiles a model on each side, lets the sides take turns on it, and finds the fastest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..defaults import DEFAULT_THRESHOLD
from ..engine import cores
from ..engine.evidence import Evidence
from ..engine.generation import Generation
from ..engine.worker import Worker, workers_that_fit
from ..errors import UsageError
from ..suite.core.models.model import runs
from ..util.progress import Progress
from .cases import save_cases
from .race import Entry, fastest, race
from .results import ModelResult, OperatorTime, led_by_changes
from .sides import Side

# A model that holds more is measured on one core at a time, and on two sides at a time.
_LARGE_BYTES = 400 << 20
# Modes are timed one after the other, and the machine's drift does not reach this factor.
_MOST_DRIFT = 1.5

# What the probes of `model_profile` gave, for each entry that runs.
Profiles = dict[Entry, dict[str, Any]]


def measure_model(
    sides: Sequence[Side],
    progress: Progress,
    threshold: float = DEFAULT_THRESHOLD,
    lanes: int | None = None,
    cases_file: Path | None = None,
) -> list[ModelResult]:
    """A result for each pass, mode and side. Raises `UsageError` if a model runs nowhere."""
    request = sides[0].request
    groups = [
        [Entry(str(place), s.target, s.request.workload(*run)) for place, s in enumerate(sides)]
        for run in runs(request.modes, request.passes)
    ]
    profiles: Profiles = {}
    for of_one_side in zip(*groups, strict=True):
        profiles |= _profile(of_one_side, progress)
    for name in dict.fromkeys(side.request.name for side in sides):
        if not any(entry.result.model == name for entry in profiles):
            own = [entry.result for entry in groups[0] if entry.result.model == name]
            raise UsageError(f"{name} does not run: {_causes(own)}")
    if cases_file:
        able = [entry.target for entry in profiles if entry.result.model == request.name]
        save_cases(cases_file, able, request)
    is_large = max(profile["peak_bytes"] for profile in profiles.values()) > _LARGE_BYTES
    at_once, lanes = (1, 1) if is_large else (max(1, workers_that_fit() - 1), lanes)
    lineups = [line for group in groups if (line := [e for e in group if e in profiles])]
    for start in range(1, max(2, len(sides)), at_once):
        heats = [[line[0], *line[start : start + at_once]] for line in lineups]
        race([heat for heat in heats if len(heat) > 1 or start == 1], progress, threshold, lanes)
    for pass_ in request.passes:
        leaders = [fastest(group, threshold) for group in groups if group[0].result.pass_ == pass_]
        _crown([own for own in leaders if own], progress, threshold, lanes)
    for group in groups:
        for entry in group:
            _complete(entry, group[0].result, profiles)
    return [led_by_changes(entry.result, group[0].result) for group in groups for entry in group]


def _profile(entries: Sequence[Entry], progress: Progress) -> Profiles:
    """Each gets a new process, since an earlier model leaves its memory and its kernels."""
    key, target = entries[0].key, entries[0].target
    profiles: Profiles = {}

    def read(loaded: Mapping[str, Worker]) -> None:
        in_service = loaded[key].request("probe", name="model_profile.in_service")
        profiles[entry] = in_service | loaded[key].request(
            "probe", name="model_profile.operator_times"
        )

    with Generation({key: target}) as generation:
        generation.start(cores.for_lanes(1, target.settings.threads)[0])
        for entry in progress.track(entries, f"Profiling on {target.label}"):
            evidence = Evidence()
            if generation.attempt({key: entry.workload}, evidence, read):
                generation.workers[key].close()
            entry.note_problem(evidence)
    return profiles


def _causes(results: Sequence[ModelResult]) -> str:
    causes = {result.label: result.detail or "" for result in results}
    if len(set(causes.values())) == 1:
        return causes.popitem()[1].replace("this build has no", "no build asked for has the")
    return "; ".join(f"on {label}, {why}" for label, why in causes.items())


def _crown(
    leaders: Sequence[Sequence[Entry]], progress: Progress, threshold: float, lanes: int | None
) -> None:
    """`leaders` are the fastest in each mode. Those that come close take turns with each other."""
    least = min((own[0].result.seconds or 0 for own in leaders), default=0)
    close = [own for own in leaders if (own[0].result.seconds or 0) <= _MOST_DRIFT * least]
    final = {Entry(own[0].result.mode, own[0].target, own[0].workload): own for own in close}
    winners = list(final)
    if len(final) > 1:
        race([winners], progress, threshold, lanes)
        winners = fastest(winners, threshold)
    for own in leaders:
        for entry in own:
            entry.note(fastest=True, fastest_overall=any(final[one] is own for one in winners))


def _complete(entry: Entry, first: ModelResult, profiles: Profiles) -> None:
    if entry.result.detail or not (seconds := entry.result.seconds):
        entry.note(seconds=None, ratio=None, interval=None, is_regression=not first.detail)
        return
    if first.detail:
        entry.note(verdict=None, ratio=None, interval=None, output_change=None)
    # The profile gives shares, since the machine's speed has drifted by now.
    profile = profiles[entry]
    scale = seconds / profile["seconds"]
    entry.note(
        operators=tuple(
            OperatorTime(op["operator"], op["calls"], op["seconds"] * scale, tuple(op["kernels"]))
            for op in profile["operators"]
        ),
        operators_disturbed=profile["disturbed"],
        p99_seconds=seconds * profile["p99_over_mean"],
        is_regression=entry.result.verdict == "slower",
        **{name: profile[name] for name in ("peak_bytes", "resident_bytes", "inputs")},
        **{name: profile[name] for name in ("first_call_seconds", "p99_calls")},
    )
