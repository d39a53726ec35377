"""`mxbench op`: times operators on a user's inputs, or on chosen cases."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..cases import op_requests
from ..cases.notation import Request
from ..cases.selection import all_workloads, operators_among
from ..cases.words import swept
from ..engine.target import Target
from ..errors import UsageError
from ..history.machine import current_machine
from ..history.results import Series
from ..options import Selection, Setup
from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload
from ..util.progress import Progress
from ..workspace import Workspace
from .apis import time_apis
from .stored import save_apis
from .timing import Method, Misspelt, Timing, time_groups
from .trials import OpTrial

# A process holds the inputs of all points that take turns. A larger sweep goes in several groups.
_MOST_POINTS, _MOST_ELEMENTS = 64, 1 << 26


@dataclass(frozen=True)
class Asked:
    """Operators and their arguments, or else chosen cases, which the names may narrow."""

    names: Sequence[str]
    request: Request
    passes: Sequence[str] | None = None
    apis: bool = False
    sweeps: Sequence[str] = ()
    selection: Selection = field(default_factory=Selection)


def time_operators(
    workspace: Workspace,
    refs: Sequence[str],
    asked: Asked,
    setup: Setup,
    method: Method,
    progress: Progress,
) -> list[Timing]:
    names, passes, selection = asked.names, asked.passes, asked.selection
    selects = selection.bench or selection.cases
    if asked.request.has_arguments if selects else not names:
        raise UsageError("Name an operator and its inputs, or choose cases with -b or --cases")
    if not refs:
        raise UsageError("Name a build to time on")
    suite = operators_among(all_workloads(workspace.suite_dir))
    points = swept(asked.request, asked.sweeps)
    if not selects:
        requests = [op_requests.with_dtype(request, setup.dtype) for _, request in points]
        chosen: Sequence[Sequence[Workload]] = [
            op_requests.workloads_for(names, request, passes, suite) for request in requests
        ]
        setup = replace(setup, dtype=op_requests.float_type(setup.dtype))
    elif points[0][0].keys() - {"threads"}:
        raise UsageError("With -b or --cases, only threads can be swept")
    else:
        among = selection.workloads(workspace)
        chosen = [op_requests.narrowed(among, names, passes, suite)] * len(points)
    counts = {point.get("threads") for point, _ in points}
    factories = {count: _with_threads(setup, count).factory(workspace) for count in counts}
    targets = {n: dict(zip(refs, factories[n].for_refs(refs), strict=True)) for n in counts}
    # Each operator, pass and case, with its trials at every point.
    curves = defaultdict[tuple[str, str, int], list[list[OpTrial]]](list)
    trials: list[OpTrial] = []
    for (point, _), workloads in zip(points, chosen, strict=True):
        seen = Counter[tuple[str, str]]()
        for workload in workloads:
            variants: Sequence[Workload] = [workload]
            if asked.apis and isinstance(workload, OperatorWorkload):
                variants = op_requests.in_every_api(workload, suite)
            found = _trials(variants, targets[point.get("threads")], point)
            kind = workload.title, workload.pass_
            curves[*kind, seen[kind]].append(found)
            seen[kind] += 1
            trials += found
    groups = [group for curve in curves.values() for group in _groups(curve)]
    try:
        timings = time_groups(groups, method, progress)
    except Misspelt as error:
        entry = f"{selection.cases}, case {error.workload.label!r}: " if selection.cases else ""
        raise UsageError(f"{entry}{error}") from None
    return [timings[trial] for trial in trials]


def record_apis(
    workspace: Workspace, ref: str, selection: Selection, setup: Setup, machine: str | None
) -> tuple[Series, list[dict[str, Any]]]:
    """`mxbench apis`: where the times were stored, and a row of them for each case."""
    series = Series(workspace, current_machine(machine), setup.settings())
    series.check_hardware()
    workloads = operators_among(selection.workloads(workspace))
    target = setup.factory(workspace).for_ref(ref)
    with Progress() as progress:
        found = time_apis(target, workloads, progress)
    if not found:
        raise UsageError(f"None of the chosen cases runs forward in two APIs on {ref}")
    save_apis(series, target.build.name, found)
    return series, found


def _with_threads(setup: Setup, text: str | None) -> Setup:
    if text is not None and not (text.isascii() and text.isdigit()):
        raise UsageError(f"Can't sweep threads={text}: give whole numbers, such as threads=1,2")
    return setup if text is None else replace(setup, threads=int(text))


def _trials(
    variants: Sequence[Workload], targets: Mapping[str, Target], point: Mapping[str, str]
) -> list[OpTrial]:
    """One call in each API and on each build, all held against NumPy's or else the first."""
    refs, threads, trials = list(targets), point.get("threads"), []
    for workload in variants:
        # NumPy mode is set for a whole process, so APIs that take turns need one each.
        api = getattr(workload, "api", "") if len(variants) > 1 else ""
        for ref in refs[:1] if api == "numpy" else refs:
            trials.append(OpTrial(workload, targets[ref], f"{ref} {api} {threads}", point))
    baseline = next((trial for trial in trials if trial.is_numpy), trials[0])
    for trial in trials:
        trial.baseline = baseline
    return trials


def _groups(curve: Sequence[list[OpTrial]]) -> Iterator[list[OpTrial]]:
    group: list[OpTrial] = []
    held = defaultdict[str, list[int]](list)
    for trials in curve:
        elements, sizes = trials[0].workload.elements, held[trials[0].process]
        if sizes and (len(sizes) == _MOST_POINTS or sum(sizes) + elements > _MOST_ELEMENTS):
            yield group
            group, held = [], defaultdict(list)
        group += trials
        held[trials[0].process].append(elements)
    yield group
