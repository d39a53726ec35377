"""Runs each case once on a build, and checks what it computes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..measure.worker import CaseFailed, Unsupported, Worker
from ..suite.core.workload import Workload

Status = Literal["ok", "unsupported", "wrong", "failed", "known_fault"]


@dataclass(frozen=True)
class Checked:
    workload: Workload
    status: Status
    detail: str | None = None
    # A rough time per call, from the warm-up.
    seconds: float | None = None


def check(worker: Worker, workloads: Iterable[Workload]) -> Iterator[Checked]:
    for workload in workloads:
        used = worker.workloads_loaded > 0
        result = _check_one(worker, workload)
        if result.status == "failed" and used:
            # An earlier case may have damaged the process.
            result = _check_one(worker, workload)
        fault = workload.known_fault(worker.target.build.version)
        if fault and result.status in ("failed", "wrong"):
            result = Checked(workload, "known_fault", f"{fault} ({result.detail})")
        yield result


def _check_one(worker: Worker, workload: Workload) -> Checked:
    try:
        worker.load(workload)
        problem = worker.request("verify")
        seconds = worker.request("warm_up")
        worker.unload()
    except Unsupported as reason:
        return Checked(workload, "unsupported", str(reason))
    except CaseFailed as failure:
        return Checked(workload, "failed", str(failure))
    return Checked(workload, "wrong" if problem else "ok", problem, seconds)
