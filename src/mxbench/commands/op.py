"""`mxbench op`: times operators on a user's inputs, or on chosen cases."""

from __future__ import annotations

from collections.abc import Sequence

from ..cases import op_requests
from ..cases.selection import all_workloads, operators_among
from ..cases.words import Request, swept
from ..measure.target import TargetFactory
from ..measure.timing import Method, Timing, time_groups
from ..suite.core.operator_workload import OperatorWorkload
from ..util.progress import Progress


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
    among: Sequence[OperatorWorkload] | None = None,
) -> tuple[list[Timing], dict[str, dict[str, str]]]:
    """The timings, and the swept values of each case. `among` takes the place of the request."""
    suite = operators_among(all_workloads(factory.workspace.suite_dir))
    workloads = op_requests.narrowed(among, names, passes, suite) if among is not None else []
    points: dict[str, dict[str, str]] = {}
    for point, variant in swept(request, sweeps) if among is None else ():
        typed = op_requests.with_dtype(variant, dtype)
        found = op_requests.workloads_for(names, typed, passes, suite)
        points |= {workload.label: point for workload in found if point}
        workloads += found
    groups = [op_requests.in_every_api(w, suite) if apis else [w] for w in workloads]
    return time_groups(factory, refs, groups, method, progress), points
