"""`mxbench list`."""

from __future__ import annotations

from pathlib import Path

from ..cases.selection import all_workloads, select
from ..util.formats import Format, render
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.SUITE


def command(
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    shard: opt.ShardOption = None,
    affected: opt.Affected = None,
    repo: opt.Repo = None,
    format: opt.FormatOption = Format.table,
) -> None:
    """List the suite's cases. Needs no MXNet."""
    workspace = Workspace.open_or_default(Path.cwd())
    workloads = select(all_workloads(workspace.suite_dir), bench or (), tier)
    workloads = opt.only_affected(workspace, workloads, affected, repo)
    rows = [
        {
            "benchmark": workload.benchmark,
            "case": workload.label,
            "category": workload.category.rpartition(".")[2],
            "operator": workload.title,
            "aliases": workload.aliases,
            "pass": workload.pass_,
            "tier": workload.tier,
        }
        for workload in (shard.of(workloads) if shard else workloads)
    ]
    print(render(rows, format, ("benchmark", "case")))
