"""`mxbench op`: times operators on a user's inputs, or on chosen cases."""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..cases import op_requests
from ..cases.selection import all_workloads, operators_among
from ..cases.words import Request, swept
from ..engine.setting_checks import make_settings
from ..engine.target import Target, TargetFactory
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..suite.core.operators.workload import OperatorWorkload
from ..util.progress import Progress
from .timing import Method, Timing, time_groups
from .trials import OpTrial

# A process holds the inputs of all points that take turns. A larger sweep goes in several groups.
_MOST_POINTS, _MOST_ELEMENTS = 64, 1 << 26


def time_operators(
    factory: TargetFactory,
    refs: Sequence[str],
    names: Sequence[str],
    request: Request,
    method: Method,
    progress: Progress,
    *,
    passes: Sequence[str] | None = None,
    apis: bool = False,
    dtype: str = "float32",
    sweeps: Sequence[str] = (),
    among: Sequence[Workload] | None = None,
) -> list[Timing]:
    """`among` takes the place of the request."""
    if not refs:
        raise UsageError("Name a build to time on")
    suite = operators_among(all_workloads(factory.workspace.suite_dir))
    points = swept(request, sweeps)
    if among is not None and points[0][0].keys() - {"threads"}:
        raise UsageError("With -b or --cases, only threads can be swept")
    factories = {p.get("threads"): _with_threads(factory, p.get("threads")) for p, _ in points}
    chosen = [
        op_requests.workloads_for(names, op_requests.with_dtype(variant, dtype), passes, suite)
        if among is None
        else op_requests.narrowed(among, names, passes, suite)
        for _, variant in points
    ]
    target_of = functools.cache(lambda threads, ref: factories[threads].for_ref(ref))
    # Each operator, pass and case, with its trials at every point.
    curves = defaultdict[tuple[str, str, int], list[list[OpTrial]]](list)
    trials: list[OpTrial] = []
    for (point, _), workloads in zip(points, chosen, strict=True):
        seen = Counter[tuple[str, str]]()
        for workload in workloads:
            variants: Sequence[Workload] = [workload]
            if apis and isinstance(workload, OperatorWorkload):
                variants = op_requests.in_every_api(workload, suite)
            found = _trials(variants, list(dict.fromkeys(refs)), point, target_of)
            kind = workload.title, workload.pass_
            curves[*kind, seen[kind]].append(found)
            seen[kind] += 1
            trials += found
    groups = [group for curve in curves.values() for group in _groups(curve)]
    timings = time_groups(groups, method, progress)
    return [timings[trial] for trial in trials]


def _with_threads(factory: TargetFactory, text: str | None) -> TargetFactory:
    if text is None:
        return factory
    if not (text.isascii() and text.isdigit()):
        raise UsageError(f"Can't sweep threads={text}: give whole numbers, such as threads=1,2")
    usual = factory.settings
    settings = make_settings(int(text), usual.dtype, usual.ctx, usual.cuda, dict(usual.variables))
    return replace(factory, settings=settings)


def _trials(
    variants: Sequence[Workload],
    refs: Sequence[str],
    point: Mapping[str, str],
    target_of: Callable[[str | None, str], Target],
) -> list[OpTrial]:
    """One call in each API and on each build, all held against NumPy's or else the first."""
    threads, trials = point.get("threads"), []
    for workload in variants:
        # NumPy mode is set for a whole process, so APIs that take turns need one each.
        api = getattr(workload, "api", "") if len(variants) > 1 else ""
        for ref in refs[:1] if api == "numpy" else refs:
            trials.append(
                OpTrial(workload, target_of(threads, ref), f"{ref} {api} {threads}", point)
            )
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
