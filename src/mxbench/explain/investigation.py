"""`mxbench explain`: compares two builds, and finds by experiment why a case changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..builds import differences
from ..builds.labels import labels
from ..defaults import DEFAULT_THRESHOLD
from ..engine.comparison import Comparison, compare
from ..engine.target import Target
from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload
from ..util.progress import Progress
from . import evidence, experiments, fusion, switches, workarounds
from .diagnosis import diagnose
from .explanation import Explanation, operator_parts
from .first_look import inspect
from .leads import leads
from .readings import Pair, Readings
from .workarounds import KnownCosts

__all__ = ["Explanation", "KnownCosts", "explain"]

# perf adds seconds to a case, so only the largest steps get it.
_MOST_PROFILED = 8
_NOT_PROFILED = f"Only the {_MOST_PROFILED} largest steps are profiled. Select this case alone."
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
    lanes: int | None = None,
) -> list[Explanation]:
    """One explanation for each workload, in order. All workloads share their processes.

    `profile` lists the hot functions. Calls with the same settings may share their `known_costs`,
    so that each workaround is timed in a model only once.
    """
    targets, names = Pair(base, new), Pair(*labels([base.build.name, new.build.name]))
    comparisons = compare(base, new, workloads, progress, threshold, lanes=lanes)
    looks = inspect(targets, [one.workload for one in comparisons if one.ratio], progress, lanes)
    cases = {
        one.workload: Readings(
            names,
            Pair(one.base_seconds, one.new_seconds),
            one.verdict in ("slower", "faster"),
            looks[one.workload],
        )
        for one in comparisons
        if one.base_seconds and one.new_seconds and one.workload in looks
    }
    changed = [workload for workload, readings in cases.items() if readings.confirmed]
    changed.sort(key=lambda w: min(cases[w].seconds) / max(cases[w].seconds))
    for place, workload in enumerate(changed):
        readings = cases[workload]
        readings.switches = switches.worth_trying(
            readings, switches.circumstances(targets, workload)
        )
        readings.profile_lacks = [_NOT_PROFILED] * (profile and place >= _MOST_PROFILED)
    experiments.run(targets, cases, changed[:_MOST_PROFILED] if profile else (), progress, lanes)
    slower = {workload: cases[workload] for workload in changed if cases[workload].slow}
    for workload, gain in fusion.gains(targets, slower, progress, threshold, lanes).items():
        cases[workload].fusion = gain
    known = {} if known_costs is None else known_costs
    return [
        _explanation(targets, one, cases[one.workload], progress, known)
        if one.workload in cases
        else Explanation(one)
        for one in comparisons
    ]


def _explanation(
    targets: Pair[Target],
    compared: Comparison,
    readings: Readings,
    progress: Progress,
    known: KnownCosts,
) -> Explanation:
    found, workload, new = diagnose(readings), compared.workload, targets.new
    operators = operator_parts([r.operators for r in readings.generations], readings.seconds)
    between = differences.between(targets.base.build.description, new.build.description)
    # A user's own case has a name of the user's choosing, so its arguments are asked.
    arguments = workload.case.label if isinstance(workload, OperatorWorkload) else workload.label
    float16 = "float16" in f"{new.settings.dtype} {arguments}"
    hints = *evidence.partial_causes(readings, found), *leads(between, readings.kernels, float16)
    explanation = Explanation(
        compared,
        causes=evidence.causes(readings, found),
        experiments=found.experiments,
        fusion=readings.fusion,
        observations=evidence.observations(readings, found),
        leads=hints if readings.confirmed and not found.tells_why else (),
        operators=tuple(operators[:_MOST_OPERATORS]),
        hot_functions=tuple(readings.hot_functions),
        profile_lacks=tuple(readings.profile_lacks),
    )
    if not found.cure:
        return explanation
    switch = found.cure.switch
    cost = f"{switch.drawback} {workarounds.cost(new, switch, workload, progress, known)}"
    if change := readings.output_changes.get(switch):
        cost += f" It changes this case's output: {change}."
    variables = workarounds.variables_for(new.build, switch)
    return replace(explanation, workaround=variables, workaround_cost=cost)
