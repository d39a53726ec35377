"""`mxbench run`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..errors import BuildError, UsageError
from ..util.console import notice
from ..util.formats import Format, render
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    refs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REF or RANGE]...",
            help="Refs, A..B, or asv's ALL, NEW, EXISTING, TAGS and HASHFILE:PATH. "
            "By default, each branch's tip.",
        ),
    ] = None,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    affected: opt.Affected = None,
    repo: opt.Repo = None,
    threads: opt.Threads = 1,
    dtype: opt.Dtype = "float32",
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    env: opt.Env = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    lanes: opt.LanesOption = None,
    again: Annotated[
        bool, typer.Option("--again", help="Measure the cases that are stored already, too.")
    ] = False,
    max_builds: Annotated[
        int | None,
        typer.Option(min=3, help="The most builds in memory at once. By default, what fits."),
    ] = None,
    shard: opt.ShardOption = None,
    scheduler: opt.Scheduler = None,
    machine: opt.MachineOption = None,
    format: opt.FormatOption = Format.table,
) -> None:
    """Measure builds side by side, and store the results for asv."""
    from ..engine.setting_checks import make_settings
    from ..engine.target import TargetFactory
    from ..history.machine import current_machine
    from ..run.job import Run
    from ..run.ranges import commits_of
    from ..run.recorder import COUNTED

    if shard and scheduler is not None:
        raise UsageError("--shard and --scheduler are two ways to spread a run: choose one")
    workspace = Workspace.open(Path.cwd())
    factory = TargetFactory(
        workspace,
        make_settings(threads, dtype, ctx, cuda, env, on_cluster=scheduler is not None),
        timeout,
    )
    workloads = opt.chosen_workloads(workspace, bench, tier, None)
    workloads = opt.only_affected(workspace, workloads, affected, repo, ctx)
    # A cluster's name is known only once it answers.
    name = current_machine(machine)["machine"] if scheduler is None else machine
    commits = commits_of(workspace, refs or workspace.source.branches, name)
    if not commits:
        notice("There is no such build to measure.")
    if not (workloads and commits):
        print(render([], format, ("build",)))
        return
    job = Run(factory, commits, workloads, machine, again, max_builds)
    series, tallies = job.here(lanes, shard) if scheduler is None else job.on_cluster(scheduler)
    rows = [
        {"build": tally.build, **{key: tally.cases[key] for key in COUNTED}, "error": tally.error}
        for tally in tallies
    ]
    print(render(rows, format, ("build", *COUNTED)))
    folder = f"{workspace.results_dir.name}/{series.machine['machine']}"
    notice(f"Results are in {folder}, for {factory.settings.describe()}.")
    if any(tally.cases["stored_before"] for tally in tallies):
        notice("Cases that were stored before were left as they are; --again measures them anew.")
    if lost := [tally.build for tally in tallies if tally.error]:
        raise BuildError(f"These builds could not be had: {', '.join(lost)}")
