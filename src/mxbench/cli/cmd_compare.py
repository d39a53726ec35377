"""`mxbench compare`."""

from __future__ import annotations

import math
import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..util.console import notice
from ..util.formats import Format, printable
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.MEASURE
_TOO_NOISY_STATUS, _INTERRUPTED_STATUS = 4, 130

SideEnv = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="An environment variable for this side alone."),
]
SideThreads = Annotated[int | None, typer.Option(help="Threads for this side alone.")]
Budget = Annotated[
    float | None,
    typer.Option(min=1, metavar="SECONDS", help="Stop by then, and report what is known."),
]
FailOnNoise = Annotated[
    bool, typer.Option("--fail-on-noise", help="Exit with 4 if the machine is too noisy to judge.")
]


def command(
    base: opt.Ref,
    new: opt.Ref,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    cases: opt.CasesFile = None,
    affected: opt.Affected = None,
    repo: opt.Repo = None,
    budget: Budget = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: opt.Threads = 1,
    base_threads: SideThreads = None,
    new_threads: SideThreads = None,
    dtype: opt.Dtype = "float32",
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    env: opt.Env = None,
    base_env: SideEnv = None,
    new_env: SideEnv = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    lanes: opt.LanesOption = None,
    shard: opt.ShardOption = None,
    scheduler: opt.Scheduler = None,
    fail_on_regression: opt.FailOnRegression = False,
    fail_on_noise: FailOnNoise = False,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Measure two builds side by side, and say what changed. Stores nothing."""
    deadline = math.inf if budget is None else time.monotonic() + opt.a_number(budget)
    from ..compare import report as comparisons
    from ..compare import summary as comparison_summary
    from ..compare.job import Side, compare, make_targets, why_a_gate_is_blind
    from ..engine.comparison import Interrupted, is_too_noisy
    from ..history.hardware import cpu_name
    from ..util.progress import Progress

    workspace = Workspace.open_or_default(Path.cwd())
    workloads = opt.chosen_workloads(workspace, bench, tier, cases)
    workloads = opt.only_affected(workspace, workloads, affected, repo, ctx)
    sides = Side(base, base_threads, base_env), Side(new, new_threads, new_env)
    on_cluster = scheduler is not None
    targets = make_targets(
        workspace,
        sides,
        timeout,
        threads=threads,
        dtype=dtype,
        ctx=ctx,
        cuda=cuda,
        env=env,
        on_cluster=on_cluster,
    )
    fraction, interrupted = threshold / 100, False
    try:
        with Progress() as progress:
            results = compare(
                *targets, workloads, fraction, progress, lanes, shard, scheduler, deadline
            )
    except Interrupted as interruption:
        results, interrupted = interruption.results, True
    typed = shlex.join(["mxbench", *sys.argv[1:]])
    cpu = None if on_cluster else cpu_name()
    conditions = comparison_summary.Conditions(*targets, fraction, cpu, typed)
    if output_file or format in (Format.json, Format.csv):
        for warning in comparison_summary.warnings(results):
            notice(warning)
    opt.emit(comparisons.render(results, conditions, format), output_file)
    if interrupted:
        raise typer.Exit(_INTERRUPTED_STATUS)
    if blind := why_a_gate_is_blind(results):
        blind = "\n".join(map(printable, blind.split("\n")))
        if fail_on_regression:
            raise UsageError(blind)
        notice(blind)
    if fail_on_regression and any(result.is_regression for result in results):
        raise typer.Exit(1)
    if fail_on_noise and is_too_noisy(results):
        raise typer.Exit(_TOO_NOISY_STATUS)
