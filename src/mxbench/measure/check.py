"""Runs each case once on a build, and checks what it computes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from ..suite.core.task import Task
from .worker import CaseFailed, Unsupported, Worker

Status = Literal["ok", "unsupported", "wrong", "failed", "known_fault"]


@dataclass(frozen=True)
class Checked:
    task: Task
    status: Status
    detail: str | None = None
    # A rough time per call, from the warm-up.
    seconds: float | None = None


def check(worker: Worker, tasks: Iterable[Task]) -> Iterator[Checked]:
    for task in tasks:
        used = worker.tasks_loaded > 0
        result = _check_one(worker, task)
        if result.status == "failed" and used:
            # An earlier case may have damaged the process.
            result = _check_one(worker, task)
        fault = task.known_fault(worker.build.version)
        if fault and result.status in ("failed", "wrong"):
            result = Checked(task, "known_fault", f"{fault} ({result.detail})")
        yield result


def _check_one(worker: Worker, task: Task) -> Checked:
    try:
        worker.load(task)
        problem = worker.request("verify")
        seconds = worker.request("warm_up")
        worker.unload()
    except Unsupported as reason:
        return Checked(task, "unsupported", str(reason))
    except CaseFailed as failure:
        return Checked(task, "failed", str(failure))
    return Checked(task, "wrong" if problem else "ok", problem, seconds)
