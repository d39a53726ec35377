"""`mxbench run`."""

from __future__ import annotations

from typing import Annotated

import typer

from ..errors import BuildError, UsageError
from ..options import Resources, Selection, Setup
from ..util.console import notice
from ..util.formats import Format, render
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    refs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="REF or RANGE",
            help="Refs, A..B, or asv's ALL, NEW, EXISTING, TAGS and HASHFILE:PATH. "
            "By default, each branch's tip.",
        ),
    ] = None,
    *,
    selection: Annotated[Selection, "bench", "tier", "affected", "repo"],
    setup: Setup,
    resources: Annotated[Resources, "lanes", "shard", "scheduler"],
    again: Annotated[
        bool, typer.Option("--again", help="Measure the cases that are stored already, too.")
    ] = False,
    brief: Annotated[
        bool,
        typer.Option(
            "--brief", help="Spend no time on verdicts between branches. Large changes still show."
        ),
    ] = False,
    max_builds: Annotated[
        int | None,
        opt.flag("N", "The most builds in memory at once. By default, what fits.", min=3),
    ] = None,
    machine: opt.MachineOption = None,
    format: opt.FormatOption = Format.table,
) -> None:
    """Measure builds side by side, and store the results for asv."""
    from ..history.machine import current_machine
    from ..run.job import Run
    from ..run.ranges import commits_of, outlived
    from ..run.recorder import COUNTED

    shard, scheduler = resources.shard, resources.scheduler
    if shard and resources.on_cluster:
        raise UsageError("--shard and --scheduler are two ways to spread a run: choose one")
    workspace = opt.here(stores=True)
    factory = setup.factory(workspace, resources.on_cluster)
    workloads = selection.workloads(workspace, setup.ctx)
    # A cluster's name is known only once it answers.
    name = current_machine(machine)["machine"] if scheduler is None else machine
    commits = commits_of(workspace, refs or workspace.source.branches, name)
    # Not each release has a wheel for each CUDA. One that was asked for by itself is an error.
    commits = list(filter(factory.can_build, commits)) or commits
    if not commits:
        notice("There is no such build to measure.")
    if not (workloads and commits):
        print(render([], format, ("build",)))
        return
    excused = outlived(workspace, refs or (), name)
    job = Run(factory, commits, workloads, machine, again, max_builds, brief)
    series, tallies = (
        job.here(resources.lanes, shard) if scheduler is None else job.on_cluster(scheduler)
    )
    rows = [
        {"build": tally.build, **{key: tally.cases[key] for key in COUNTED}, "error": tally.error}
        for tally in tallies
    ]
    print(render(rows, format, ("build", *COUNTED)))
    folder = f"{workspace.results_dir.name}/{series.machine['machine']}"
    notice(f"Results are in {folder}, for {factory.settings.describe()}.")
    if any(tally.cases["stored_before"] for tally in tallies):
        notice("Cases that were stored before were left as they are; --again measures them anew.")
    if lost := [tally.build for tally in tallies if tally.error and tally.build not in excused]:
        raise BuildError(f"These builds could not be had: {', '.join(lost)}")
