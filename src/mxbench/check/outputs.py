"""Runs each case once on a build, and checks what it computes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..engine.worker import CaseFailed, Failures, Unsupported, Worker
from ..options import Selection, Setup
from ..suite.core.declare.workload import Workload
from ..util import formats
from ..util.formats import Format
from ..util.progress import Progress
from ..workspace import Workspace

Status = Literal["ok", "unsupported", "wrong", "failed", "known_fault"]


@dataclass(frozen=True)
class Checked:
    workload: Workload
    status: Status
    detail: str | None = None
    # A rough time per call, from the warm-up.
    seconds: float | None = None


def check_build(
    workspace: Workspace, ref: str, selection: Selection, setup: Setup
) -> list[Checked]:
    workloads, results = selection.workloads(workspace), []
    with Worker(setup.factory(workspace).for_ref(ref)) as worker, Progress() as progress:
        for workload in progress.track(workloads, f"Checking {ref}"):
            result = _check_one(worker, workload)
            fault = workload.known_fault(worker.target.build.version)
            if fault and result.status in ("failed", "wrong"):
                result = Checked(workload, "known_fault", f"{fault} ({result.detail})")
            results.append(result)
    return results


def render(results: Sequence[Checked], format: Format, show_all: bool) -> str:
    """A table shows only what is amiss, which may be nothing."""
    brief = format is Format.table and not show_all
    rows = [
        {
            "benchmark": result.workload.benchmark,
            "case": result.workload.label,
            "status": result.status,
            "seconds": result.seconds,
            "time": formats.duration(result.seconds),
            "detail": result.detail,
        }
        for result in results
        if not brief or result.status not in ("ok", "unsupported")
    ]
    columns = ("status", "time", "benchmark", "case", "detail")
    return formats.render(rows, format, columns) if rows else ""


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
