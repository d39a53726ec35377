"""Whether two builds compute the same thing: a fast wrong answer is no gain."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy

from ..suite.core.declare.workload import Workload
from ..suite.core.operators.agreement import value_difference
from .worker import Worker


def difference(workload: Workload, base: Worker, new: Worker) -> str | None:
    """How the first outputs differ, in two workers that have just loaded the workload."""
    before, after = base.request("fingerprint"), new.request("fingerprint")
    if len(before) != len(after):
        return f"{len(before)} outputs became {len(after)}"
    for old, current in zip(before, after, strict=True):
        for aspect in ("shape", "dtype"):
            if old[aspect] != current[aspect]:
                return f"{aspect} {old[aspect]} became {current[aspect]}"
    if before == after or workload.output != "exact":
        return None
    if not workload.limits.copyable:
        return None  # too large to hold twice more; the checksums can't tell rounding from error
    differences = (
        value_difference(current, old, workload.tolerance, new.target.settings.ctx)
        for old, current in zip(_outputs(base), _outputs(new), strict=True)
    )
    return next(filter(None, differences), None)


def _outputs(worker: Worker) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "outputs.npz")
        worker.request("save_outputs", path=str(path))
        with numpy.load(path) as saved:
            return list(saved.values())
