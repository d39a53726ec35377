"""`mxbench list`."""

from ..cases.selection import names_of
from ..options import Selection
from ..util.formats import render
from . import options as opt

GROUP = opt.Group.SUITE


def command(*, selection: Selection, shard: opt.ShardOption = None, output: opt.Output) -> None:
    """List the suite's cases. Needs no MXNet."""
    workloads = selection.workloads(opt.here())
    rows = [
        names_of(workload) | {"aliases": workload.aliases, "tier": workload.tier}
        for workload in (shard.of(workloads) if shard else workloads)
    ]
    output.emit(render(rows, output.format, ("benchmark", "case")))
