"""`mxbench compare`."""

from __future__ import annotations

from pathlib import Path

import typer

from ..reports.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.MEASURE


def command(
    base: opt.Ref,
    new: opt.Ref,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    cases: opt.CasesFile = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: opt.Threads = 1,
    dtype: opt.Dtype = "float32",
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    env: opt.Env = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    lanes: opt.LanesOption = None,
    shard: opt.ShardOption = None,
    scheduler: opt.Scheduler = None,
    fail_on_regression: opt.FailOnRegression = False,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Measure two builds side by side, and say what changed. Stores nothing."""
    from ..commands.compare import compare
    from ..measure.setting_checks import make_settings
    from ..measure.target import TargetFactory
    from ..reports import comparisons
    from ..util.progress import Progress

    workspace = Workspace.open_or_default(Path.cwd())
    factory = TargetFactory(
        workspace,
        make_settings(threads, dtype, ctx, cuda, env, on_cluster=scheduler is not None),
        timeout,
    )
    workloads = opt.chosen_workloads(workspace, bench, tier, cases)
    before, after = factory.for_ref(base), factory.for_ref(new)
    with Progress() as progress:
        results = compare(
            before, after, workloads, threshold / 100, progress, lanes, shard, scheduler
        )
    opt.emit(comparisons.render(results, before.build, after.build, format), output_file)
    if fail_on_regression and any(result.is_regression for result in results):
        raise typer.Exit(1)
