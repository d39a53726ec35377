"""`mxbench compare`: here, on one shard of the selection, or on a cluster."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..engine import comparison
from ..engine.comparison import Comparison
from ..engine.setting_checks import Variables, make_settings, named_variables
from ..engine.target import Target, TargetFactory
from ..errors import UsageError
from ..history.shards import Shard
from ..suite.core.declare.workload import Workload
from ..util.progress import Progress
from ..workspace import Workspace

_MOST_NAMED_CASES = 10


@dataclass(frozen=True)
class Side:
    """A ref, and the settings in which it departs from those of both sides."""

    ref: str
    threads: int | None = None
    env: Variables = None


def make_targets(
    workspace: Workspace,
    sides: tuple[Side, Side],
    timeout: float,
    *,
    threads: int,
    dtype: str,
    ctx: str,
    cuda: str,
    env: Variables,
    on_cluster: bool,
) -> tuple[Target, Target]:
    settings = [
        make_settings(
            threads if side.threads is None else side.threads,
            dtype,
            ctx,
            cuda,
            named_variables(env) | named_variables(side.env),
            on_cluster=on_cluster,
        )
        for side in sides
    ]
    base, new = (
        TargetFactory(workspace, own, timeout).for_ref(side.ref)
        for side, own in zip(sides, settings, strict=True)
    )
    if base.label == new.label and base.settings != new.settings:
        base, new = (replace(t, label=f"{t.label} ({t.settings.describe()})") for t in (base, new))
    return base, new


def compare(
    base: Target,
    new: Target,
    selection: Sequence[Workload],
    threshold: float,
    progress: Progress,
    lanes: int | None = None,
    shard: Shard | None = None,
    scheduler: str | None = None,
    deadline: float = math.inf,
) -> list[Comparison]:
    """A shard gets only its share of the selection's false discoveries."""
    if scheduler is not None and deadline < math.inf:
        raise UsageError("--budget does not go with --scheduler; give each --shard a budget")
    if not selection:
        return []
    workloads = shard.of(selection) if shard else selection
    share = len(workloads) / len(selection)
    if scheduler is None:
        return comparison.compare(
            base,
            new,
            workloads,
            progress,
            threshold,
            memory=True,
            lanes=lanes,
            share=share,
            deadline=deadline,
        )
    from ..cluster.comparing import compare_on_cluster

    return compare_on_cluster(scheduler, base, new, workloads, threshold, share, progress)


def why_a_gate_is_blind(results: Sequence[Comparison]) -> str | None:
    """What makes a comparison unfit to pass a gate, whatever its verdicts."""
    finished = [result for result in results if result.inconclusive_because != "stopped"]
    on_neither = [r for r in finished if r.base_seconds is None and r.new_seconds is None]
    if own := [result for result in on_neither if not result.workload.in_suite]:
        lines = [f"  {r.operator} {r.case}: {r.detail}" for r in own[:_MOST_NAMED_CASES]]
        return "\n".join(["These cases run on neither build:", *lines])
    if results and not finished:
        return "No case got a verdict in time."
    if results and len(on_neither) == len(finished):
        return "Nothing was measured: none of the chosen cases runs on either build."
    return None
