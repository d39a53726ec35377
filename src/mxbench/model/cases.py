"""`--save-cases`: a model's operators, at their shapes, as a case file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..cases.casefile import by_path, workload_from_entry
from ..cases.selection import all_workloads, operators_among
from ..engine.target import Target
from ..engine.worker import CaseFailed, Unsupported, Worker
from ..errors import UsageError
from ..suite.core.worker import versions
from ..util.console import notice
from ..util.files import replacing_output
from .request import ModelRequest


def save_cases(path: Path, targets: Sequence[Target], request: ModelRequest) -> None:
    """Only cases that ran are written. A graph of 1.x is preferred: its cases run on 2.x too."""
    target = min(targets, key=lambda target: versions.matches(target.build.version, ">=2"))
    known = by_path(operators_among(all_workloads(target.suite_dir)))
    passes = ["forward", "backward"] if "train" in request.passes else ["forward"]
    kept: dict[str, dict[str, Any]] = {}
    with Worker(target) as worker:
        try:
            worker.load(request.workload("hybrid", "forward"))
            calls = worker.request("probe", name="graph_cases.operator_calls")
            worker.unload()
        except (Unsupported, CaseFailed) as cause:
            raise UsageError(f"Can't save the cases of {request.name}: {cause}") from None
        left_out = set(calls["unshaped"])
        for entry in (call | {"pass": pass_} for call in calls["cases"] for pass_ in passes):
            try:
                workload = workload_from_entry(entry, known, request.name)
                if workload.name not in kept:
                    worker.load(workload)
                    worker.unload()
                    kept[workload.name] = entry
            except (UsageError, Unsupported, CaseFailed):
                # Many operators rightly have no backward pass.
                left_out |= {entry["operator"]} if entry["pass"] == "forward" else set()
    if not kept:
        raise UsageError(f"Can't save the cases of {request.name}: none runs by itself")
    lines = ",\n".join(f"  {json.dumps(entry)}" for entry in kept.values())
    with replacing_output(path) as scratch:
        scratch.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    omitted = f" Left out, since they don't run alone: {', '.join(sorted(left_out))}."
    notice(f"Saved {len(kept)} cases in {path}.{omitted * bool(left_out)}")
