"""The commands that measure with the paired engine."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..console import notice
from ..errors import BuildError, UsageError
from ..reports.formats import Format, render
from ..settings import make_settings
from ..workspace import Workspace
from .options import (
    DEFAULT_THRESHOLD_PERCENT,
    DEFAULT_TIMEOUT,
    CasesFile,
    Ctx,
    Cuda,
    Dtype,
    FailOnRegression,
    FormatOption,
    LanesOption,
    MachineOption,
    OutputFile,
    Patterns,
    Ref,
    Scheduler,
    ShardOption,
    Threads,
    Threshold,
    Tier,
    TierOption,
    Timeout,
    a_number,
    chosen_tasks,
    emit,
)


def compare(
    base: Ref,
    new: Ref,
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    cases: CasesFile = None,
    threshold: Threshold = DEFAULT_THRESHOLD_PERCENT,
    threads: Threads = 1,
    dtype: Dtype = "float32",
    ctx: Ctx = "cpu",
    cuda: Cuda = "",
    timeout: Timeout = DEFAULT_TIMEOUT,
    lanes: LanesOption = None,
    shard: ShardOption = None,
    scheduler: Scheduler = None,
    fail_on_regression: FailOnRegression = False,
    format: FormatOption = Format.table,
    output_file: OutputFile = None,
) -> None:
    """Measure two builds side by side, and say what changed. Stores nothing."""
    from ..bench import Bench, settings_on
    from ..progress import Progress
    from ..reports import comparison
    from ..spread import comparing

    workspace = Workspace.open_or_default(Path.cwd())
    place = Bench(workspace, settings_on(scheduler, threads, dtype, ctx, cuda), timeout)
    tasks = chosen_tasks(workspace, bench, tier, cases)
    with Progress() as progress:
        results, before, after = comparing.compare(
            place, base, new, tasks, threshold / 100, progress, lanes, shard, scheduler
        )
    emit(comparison.render(results, before, after, format), output_file)
    if fail_on_regression and any(result.is_regression for result in results):
        raise typer.Exit(1)


def run(
    refs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REF or RANGE]...", help="Refs, A..B or ALL. By default, each branch's tip."
        ),
    ] = None,
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    threads: Threads = 1,
    dtype: Dtype = "float32",
    ctx: Ctx = "cpu",
    cuda: Cuda = "",
    timeout: Timeout = DEFAULT_TIMEOUT,
    lanes: LanesOption = None,
    again: Annotated[
        bool, typer.Option("--again", help="Measure the cases that are stored already, too.")
    ] = False,
    max_builds: Annotated[
        int | None,
        typer.Option(min=3, help="The most builds in memory at once. By default, what fits."),
    ] = None,
    shard: ShardOption = None,
    scheduler: Scheduler = None,
    machine: MachineOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Measure builds side by side, and store the results for asv."""
    from ..bench import Bench, settings_on
    from ..spread.running import Run

    if shard and scheduler is not None:
        raise UsageError("--shard and --scheduler are two ways to spread a run: choose one")
    workspace = Workspace.open(Path.cwd())
    place = Bench(workspace, settings_on(scheduler, threads, dtype, ctx, cuda), timeout)
    tasks = chosen_tasks(workspace, bench, tier, None)
    commits = workspace.commits(refs or workspace.source.branches)
    job = Run(place, commits, tasks, machine, again, max_builds)
    series, tallies = job.here(lanes, shard) if scheduler is None else job.on_cluster(scheduler)
    counted = ("measured", "skipped", "failed", "stored_before")
    rows = [
        {"build": tally.build, **{key: tally.cases[key] for key in counted}, "error": tally.error}
        for tally in tallies
    ]
    print(render(rows, format, ("build", *counted)))
    notice(f"Results are in {workspace.results_dir.name}/{series.machine['machine']}.")
    if any(tally.cases["stored_before"] for tally in tallies):
        notice("Cases that were stored before were left as they are; --again measures them anew.")
    if lost := [tally.build for tally in tallies if tally.error]:
        raise BuildError(f"These builds could not be had: {', '.join(lost)}")


def selftest(
    ref: Ref = "v1.x",
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    count: Annotated[int, typer.Option(min=1, help="How many of the cases to draw.")] = 120,
    slowdown: Annotated[
        float, typer.Option(min=1, callback=a_number, help="The percentage to inject.")
    ] = 10,
    threshold: Threshold = DEFAULT_THRESHOLD_PERCENT,
    threads: Threads = 1,
    save: Annotated[bool, typer.Option("--save", help="Store the figures, for the site.")] = False,
    machine: Annotated[
        str | None, typer.Option("--machine", "-m", help="The name to store them under.")
    ] = None,
    lanes: LanesOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find how far this machine's verdicts can be trusted: false alarms, and detection."""
    from ..bench import Bench
    from ..measure import selftest as engine
    from ..progress import Progress
    from ..store.machine import current_machine
    from ..store.records import save_selftest
    from ..store.results import Series

    workspace = (Workspace.open if save else Workspace.open_or_default)(Path.cwd())
    place = Bench(workspace, make_settings(threads))
    series = Series(workspace, current_machine(machine), place.settings)
    tasks = chosen_tasks(workspace, bench, tier, None)
    with Progress() as progress:
        null, planted = engine.selftest(
            lambda: place.worker(ref),
            tasks,
            count,
            slowdown / 100,
            threshold / 100,
            progress,
            lanes,
        )
    if not planted.median_ratio:
        raise UsageError(f"None of the chosen cases runs on {ref}")
    if save:
        name = workspace.build(ref).name
        save_selftest(series, name, threshold / 100, asdict(null), asdict(planted))
    if format is not Format.table:
        print(render([asdict(null), asdict(planted)], format, list(asdict(null))))
        return
    print(
        f"False alarms: {null.slower + null.faster} of {null.cases} cases of {ref} against "
        f"itself ({null.inconclusive} inconclusive).\n"
        f"Detection: {planted.slower} of {planted.cases} cases made {slowdown:g}% slower "
        f"({planted.inconclusive} inconclusive, {planted.same + planted.faster} missed). "
        f"The median case read as {planted.median_ratio - 1:.1%} slower."
    )
