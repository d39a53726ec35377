"""Runs each case once on a build, and checks what it computes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..engine.worker import CaseFailed, Failures, Unsupported, Worker
from ..suite.core.declare.workload import Workload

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
        result = _check_one(worker, workload)
        fault = workload.known_fault(worker.target.build.version)
        if fault and result.status in ("failed", "wrong"):
            result = Checked(workload, "known_fault", f"{fault} ({result.detail})")
        yield result


def _check_one(worker: Worker, workload: Workload) -> Checked:
    failures = Failures()
    while True:
        try:
            worker.load(workload)
            problem = worker.request("verify")
            seconds = worker.request("warm_up")
            worker.unload()
            return Checked(workload, "wrong" if problem else "ok", problem, seconds)
        except Unsupported as reason:
            return Checked(workload, "unsupported", str(reason))
        except CaseFailed as failure:
            if failures.confirm(failure):
                return Checked(workload, "failed", str(failure))
