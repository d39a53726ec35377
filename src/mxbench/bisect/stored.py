"""Bisects the steps that the stored history shows, each between its own two builds."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import UsageError
from ..history.results import Series
from ..history.steps import find_steps
from ..history.timelines import read_timelines
from ..suite.core.declare.workload import Workload
from .confirmation import with_findings
from .findings import findings_by_series
from .route import Route
from .session import Bisection

# Findings are stored after each batch, so that an interruption loses little. Each batch also
# starts a dozen processes for the sake of its last few cases, so they are large.
_MOST_CASES_AT_ONCE = 1000


def stored_bisections(
    series: Series,
    workloads: Sequence[Workload],
    least: float,
    threshold: float,
    timeout: float,
    repo: Path | None = None,
    guided: bool = True,
) -> Iterator[tuple[Bisection, list[Workload]]]:
    """A bisection, and its cases, for the steps of `least` or more that none has settled yet."""
    source = series.workspace.source
    for ends, cases in _open_steps(series, workloads, least).items():
        route = Route.between(source, *ends)
        for batch in range(count := math.ceil(len(cases) / _MOST_CASES_AT_ONCE)):
            yield (
                Bisection(series, route, threshold, timeout, set(cases), repo, guided),
                cases[batch::count],
            )


def _open_steps(
    series: Series, workloads: Sequence[Workload], least: float
) -> dict[tuple[str, str], list[Workload]]:
    """By the commits before and after, the cases that have a step there.

    The builds with the most and largest regressions come first, in case the run is cut short.
    """
    workspace, owner = series.workspace, (series.machine["machine"], series.name)
    versions = {workload.benchmark: workload.version for workload in workloads}
    own = read_timelines(workspace.results_dir, versions, owner[0])
    stored = {(timelines.machine, timelines.series): timelines for timelines in own}
    if owner not in stored:
        raise UsageError(
            f"Machine {owner[0]} has no results with these settings. "
            "Record some with `mxbench run`, or name another with --machine."
        )
    timelines = stored[owner]
    timelines.keep_only(set(workspace.source.line("--all")))
    parents = workspace.source.parents(*timelines.builds)
    findings = findings_by_series(workspace.results_dir).get(owner, [])
    # A step that a busy machine left in doubt deserves another try.
    rows = [finding for finding in findings if finding.kind != "unclear"]
    chosen = {(workload.benchmark, workload.label): workload for workload in workloads}
    found: dict[tuple[str, str], list[Workload]] = defaultdict(list)
    harm: dict[tuple[str, str], float] = defaultdict(float)
    for step in with_findings(find_steps(timelines.cases, parents, doubtful=True), rows, parents):
        workload = chosen.get((step.benchmark, step.case))
        if not (workload and step.kind == "time" and step.ratio and step.basis != "bisected"):
            continue
        if abs(math.log(step.ratio)) >= math.log1p(least):
            found[step.before, step.after].append(workload)
            harm[step.before, step.after] += max(0, math.log(step.ratio))
    return dict(sorted(found.items(), key=lambda item: -harm[item[0]]))
