"""`mxbench compare`: here, on one shard of the selection, or on a cluster."""

from __future__ import annotations

from collections.abc import Sequence

from ..measure import comparison
from ..measure.comparison import Comparison
from ..measure.target import Target
from ..store.shards import Shard
from ..suite.core.workload import Workload
from ..util.progress import Progress


def compare(
    base: Target,
    new: Target,
    selection: Sequence[Workload],
    threshold: float,
    progress: Progress,
    lanes: int | None = None,
    shard: Shard | None = None,
    scheduler: str | None = None,
) -> list[Comparison]:
    """A shard gets only its share of the selection's false discoveries."""
    workloads = shard.of(selection) if shard else selection
    share = len(workloads) / len(selection)
    if scheduler is None:
        return comparison.compare(
            base, new, workloads, progress, threshold, memory=True, lanes=lanes, share=share
        )
    from ..cluster.comparing import compare_on_cluster

    return compare_on_cluster(scheduler, base, new, workloads, threshold, share, progress)
