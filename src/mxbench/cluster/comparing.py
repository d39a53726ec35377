"""A comparison whose shares are measured and judged on a cluster's workers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..engine.comparison import BASE, NEW, Comparison
from ..engine.target import Target
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from . import remote
from .payload import Payload
from .pool import Share, open_pool


def compare_on_cluster(
    scheduler: str,
    base: Target,
    new: Target,
    workloads: Sequence[Workload],
    threshold: float,
    part: float,
    progress: Progress,
) -> list[Comparison]:
    """`part` is the workloads' share of the whole selection's false discoveries."""
    targets = {BASE: base, NEW: new}
    payload = Payload.of(targets)
    results: dict[Workload, Comparison] = {}

    def job(share: Share) -> Callable[[], list[dict[str, Any]]]:
        addresses, own_part = [w.address for w in share], part * len(share) / len(workloads)
        return functools.partial(remote.compare_share, payload, addresses, threshold, own_part)

    def finish(share: Share, found: list[dict[str, Any]]) -> None:
        results.update({w: Comparison(w, **fields) for w, fields in zip(share, found, strict=True)})

    with open_pool(scheduler, max(base.settings.threads, new.settings.threads)) as pool:
        pool.carry_out(payload, targets, workloads, job, finish, progress)
    return [results[workload] for workload in workloads]
