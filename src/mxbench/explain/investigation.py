"""`mxbench explain`: compares two builds, and finds by experiment why a case changed."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from packaging.version import Version

from ..builds import differences
from ..builds.labels import labels
from ..defaults import DEFAULT_THRESHOLD
from ..engine.comparison import Comparison, compare
from ..engine.target import Target
from ..engine.worker import Worker
from ..suite.core.declare.workload import Workload
from ..suite.core.models.model import ModelWorkload
from ..suite.core.operators.workload import OperatorWorkload
from ..util.progress import Progress
from . import evidence, experiments, hot_functions, switches, workarounds
from .diagnosis import Diagnosis, diagnose
from .explanation import Explanation, Part, operator_parts
from .first_look import inspect
from .leads import leads
from .readings import Pair, Readings, Switch
from .workarounds import KnownCosts

__all__ = ["Explanation", "KnownCosts", "explain"]

# perf adds seconds to a case, so only the largest steps get it.
_MOST_PROFILED = 8
_MOST_OPERATORS = 6


def explain(
    base: Target,
    new: Target,
    workloads: Sequence[Workload],
    progress: Progress,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    profile: bool = True,
    known_costs: KnownCosts | None = None,
    expected: Mapping[Workload, float] | None = None,
    lanes: int | None = None,
) -> list[Explanation]:
    """One explanation for each workload, in order. All workloads share their processes.

    `profile` lists the hot functions. Calls with the same settings may share their `known_costs`,
    so that each workaround is timed in a model only once. A ratio that is `expected` from earlier
    measurements needs only to be confirmed.
    """
    targets = Pair(base, new)
    looks = inspect(targets, workloads, progress, lanes)
    ratios = {workload: look.clear_ratio for workload, look in looks.items() if look.clear_ratio}
    grounds = {w: [math.log(ratio)] for w, ratio in (dict(expected or {}) | ratios).items()}
    comparisons = compare(base, new, workloads, progress, threshold, lanes=lanes, suspected=grounds)
    names = Pair(*labels([base.build.name, new.build.name]))
    cases = {
        compared.workload: Readings(
            names,
            Pair(compared.base_seconds, compared.new_seconds),
            compared.verdict in ("slower", "faster"),
            looks[compared.workload].inspections,
        )
        for compared in comparisons
        if compared.base_seconds and compared.new_seconds and compared.workload in looks
    }
    profiles = _experiment(targets, cases, progress, profile, lanes)
    diagnoses = {workload: diagnose(readings) for workload, readings in cases.items()}
    cures = _workarounds(
        new, cases, diagnoses, progress, {} if known_costs is None else known_costs
    )
    explanations = []
    for compared in comparisons:
        workload = compared.workload
        found = Explanation(compared)
        if workload in cases:
            functions, lacks = profiles.get(workload, ([], []))
            variables, cost = cures.get(workload, (None, None))
            found = dataclasses.replace(
                _explanation(targets, compared, cases[workload], diagnoses[workload]),
                workaround=variables,
                workaround_cost=cost,
                hot_functions=tuple(functions),
                profile_lacks=tuple(lacks),
            )
        explanations.append(found)
    return explanations


def _experiment(
    targets: Pair[Target],
    cases: Mapping[Workload, Readings],
    progress: Progress,
    profile: bool,
    lanes: int | None,
) -> dict[Workload, tuple[list[Part], list[str]]]:
    """Try the switches on each case that changed. Gives the hot functions, and what they lack."""
    changed = [workload for workload, readings in cases.items() if readings.confirmed]
    changed.sort(key=lambda w: min(cases[w].seconds) / max(cases[w].seconds))
    left_out = f"Only the {_MOST_PROFILED} largest steps are profiled. Select this case alone."
    profiles: dict[Workload, tuple[list[Part], list[str]]] = {
        workload: ([], [left_out]) for workload in changed[_MOST_PROFILED:] if profile
    }

    def plan(workload: Workload) -> experiments.Plan:
        def visit(workers: Pair[Worker]) -> None:
            profiles[workload] = hot_functions.side_by_side(workers, cases[workload])

        chosen = switches.worth_trying(cases[workload], _circumstances(targets, workload))
        is_profiled = profile and workload not in profiles
        return experiments.Plan(cases[workload], chosen, visit if is_profiled else None)

    experiments.run(targets, {workload: plan(workload) for workload in changed}, progress, lanes)
    return profiles


def _circumstances(targets: Pair[Target], workload: Workload) -> switches.Circumstances:
    builds = [target.build for target in targets]
    return switches.Circumstances(
        has_onednn=Pair(*(differences.has_onednn(b.description) is not False for b in builds)),
        has_memory_pool=Pair(*(Version(build.version).major >= 2 for build in builds)),
        is_model=isinstance(workload, ModelWorkload),
        has_avx2="avx2" in Path("/proc/cpuinfo").read_text().split(),
        variables=dict(targets.new.settings.variables),
    )


def _workarounds(
    new: Target,
    cases: Mapping[Workload, Readings],
    diagnoses: Mapping[Workload, Diagnosis],
    progress: Progress,
    known: KnownCosts,
) -> dict[Workload, tuple[dict[str, str], str]]:
    """Each cured case's variables, and their cost."""
    cured: dict[Switch, list[Workload]] = {}
    for workload, found in diagnoses.items():
        if found.cure:
            cured.setdefault(found.cure.switch, []).append(workload)
    cures = {}
    for switch, members in cured.items():
        variables = workarounds.variables_for(new.build, switch)
        costs = workarounds.costs(new, switch, members, progress, known)
        for workload in members:
            cost = costs.get(workload, "Its cost in a model was not measured.")
            change = cases[workload].output_changes.get(switch)
            warning = f" It changes this case's output: {change}." if change else ""
            cures[workload] = dict(variables), f"{switch.drawback} {cost}{warning}"
    return cures


def _explanation(
    targets: Pair[Target], compared: Comparison, readings: Readings, found: Diagnosis
) -> Explanation:
    operators = operator_parts([r.operators for r in readings.generations], readings.seconds)
    between = differences.between(targets.base.build.description, targets.new.build.description)
    kernels = [name for inspection in readings.inspections for name in inspection.kernels]
    float16 = targets.new.settings.dtype == "float16" or _uses_float16(compared.workload)
    is_open = readings.confirmed and not found.tells_why
    return Explanation(
        compared,
        causes=evidence.causes(readings, found),
        experiments=found.experiments,
        observations=evidence.observations(readings, found),
        leads=tuple(leads(between, kernels, float16)) if is_open else (),
        operators=tuple(operators[:_MOST_OPERATORS]),
    )


def _uses_float16(workload: Workload) -> bool:
    """A user's own case has a name of the user's choosing, so its arguments are asked."""
    arguments = workload.case.label if isinstance(workload, OperatorWorkload) else workload.label
    return "float16" in arguments
