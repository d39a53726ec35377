"""`mxbench export`: stored results as tidy records, or in the shape of MXNet's OpPerf."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..cases.selection import all_workloads, operators_among
from ..engine.target import TargetFactory
from ..engine.worker import Worker
from ..errors import UsageError
from ..workspace import Workspace
from .opperf import opperf, require_one_series
from .rows import Record, read_history


def export(
    workspace: Workspace,
    refs: Sequence[str],
    patterns: Sequence[str],
    machine: str | None,
    series: str | None,
) -> list[Record]:
    records = read_history(workspace, refs, patterns, machine)
    records = [record for record in records if series in (None, record.series)]
    if not records:
        raise UsageError("No stored result matches. `mxbench run` measures and stores them.")
    return records


def as_opperf(workspace: Workspace, records: Sequence[Record]) -> dict[str, Any]:
    require_one_series(records)
    # Only the build knows what its operators call their inputs.
    with Worker(TargetFactory(workspace).for_ref(records[0].build)) as worker:
        suite = operators_among(all_workloads(workspace.suite_dir))
        return opperf(records, suite, lambda path: worker.request("parameters", path=path))
