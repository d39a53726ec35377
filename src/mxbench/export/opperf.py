"""Stored results in the JSON shape of MXNet's OpPerf, which existing scripts read."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import UsageError
from ..suite.core.declare.case import Case
from ..suite.core.operators.workload import OperatorWorkload
from .rows import Record


def opperf(
    records: Sequence[Record],
    suite: Sequence[OperatorWorkload],
    parameters_of: Callable[[str], list[str]],
) -> dict[str, list[dict[str, Any]]]:
    """Times are in ms and memory in kB. `parameters_of(path)` names an operator's inputs."""
    workloads = {
        (workload.benchmark, workload.label, workload.version): workload for workload in suite
    }
    parameters_of = functools.cache(parameters_of)
    entries: dict[tuple[str, str, str], dict[str, Any]] = {}
    for record in records:
        workload = workloads.get((record.benchmark, record.case, record.version))
        if not workload or record.seconds is None:
            continue
        name = workload.path.removeprefix("nd.")
        entry = entries.setdefault((name, workload.category, workload.label), {})
        entry[f"avg_time_{record.pass_}_{name}"] = round(record.seconds * 1000, 6)
        if record.peak_bytes is not None:
            device = "cpu/0" if record.ctx == "cpu" else f"gpu/{record.ctx[4:-1]}"
            entry[f"max_storage_mem_alloc_{device}"] = record.peak_bytes / 1000
        entry["inputs"] = _inputs(workload.case, parameters_of(workload.path))
    found: dict[str, list[dict[str, Any]]] = {}
    for (name, _, _), entry in entries.items():
        found.setdefault(name, []).append(entry)
    return found


def require_one_series(records: Sequence[Record]) -> None:
    for field, how in (("build", "name one"), ("machine", "use -m"), ("series", "use --series")):
        values = list(dict.fromkeys(getattr(record, field) for record in records))
        if len(values) > 1:
            raise UsageError(f"OpPerf's shape holds one {field}, so {how}: {', '.join(values)}")


def _inputs(case: Case, parameters: Sequence[str]) -> dict[str, Any]:
    named = dict(zip(parameters, case.args, strict=False))
    if rest := case.args[len(parameters) :]:
        named["args"] = rest
    return {name: _plain(value) for name, value in (named | case.kwargs).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, int | float | str):
        return value
    return list(value.shape) if hasattr(value, "shape") else getattr(value, "__name__", str(value))
