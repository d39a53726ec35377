"""The command that finds where cases changed."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ..console import notice
from ..errors import UsageError
from ..reports.formats import Format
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
    MachineOption,
    OutputFile,
    Patterns,
    Threads,
    Threshold,
    Tier,
    TierOption,
    Timeout,
    chosen_tasks,
    emit,
)

End = Annotated[
    str | None, typer.Argument(help="A release, a wheel of the folder, or a git revision.")
]


def bisect(
    base: End = None,
    new: End = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="In place of BASE and NEW, the stored history's steps.")
    ] = False,
    at_least: Annotated[
        float, typer.Option(min=0, metavar="PERCENT", help="With --stored, only steps this large.")
    ] = 0,
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    cases: CasesFile = None,
    threshold: Threshold = DEFAULT_THRESHOLD_PERCENT,
    threads: Threads = 1,
    dtype: Dtype = "float32",
    ctx: Ctx = "cpu",
    cuda: Cuda = "",
    timeout: Timeout = DEFAULT_TIMEOUT,
    retry_builds: Annotated[
        bool, typer.Option("--retry-builds", help="Build the commits that failed before again.")
    ] = False,
    fail_on_regression: FailOnRegression = False,
    machine: MachineOption = None,
    format: FormatOption = Format.table,
    output_file: OutputFile = None,
) -> None:
    """Find the builds at which cases got slower or faster."""
    from ..bisection.route import Route
    from ..bisection.session import Bisection
    from ..bisection.stored import stored_bisections
    from ..builds.commits import RETRY_VARIABLE
    from ..reports import bisection as report
    from ..store.machine import current_machine
    from ..store.results import Series

    if (base or cases) if stored else (not new or at_least):
        raise UsageError(
            "Give BASE and NEW, or --stored. --cases needs the former, --at-least the latter"
        )
    if retry_builds:
        os.environ[RETRY_VARIABLE] = "1"
    workspace = Workspace.open(Path.cwd())
    settings = make_settings(threads, dtype, ctx, cuda)
    series = Series(workspace, current_machine(machine), settings)
    tasks = chosen_tasks(workspace, bench, tier, cases)
    source = workspace.source
    about: dict[str, Any] = {"base": None, "new": None}
    if base and new:
        ends = workspace.commit(base), workspace.commit(new)
        if ends[0] == ends[1]:
            raise UsageError(f"{base} and {new} are the same build, so there is nothing to search")
        about = {"base": source.name(ends[0]), "new": source.name(ends[1])}
        route = Route.between(source, *ends)
        searches = iter([(Bisection(series, route, threshold / 100, timeout), tasks)])
    else:
        searches = stored_bisections(series, tasks, at_least / 100, threshold / 100, timeout)
    findings, builds, unbuildable, regressed = [], [], [], False
    try:
        for bisection, its_tasks in searches:
            findings += bisection.run(its_tasks)
            builds += bisection.builds
            unbuildable += bisection.unbuildable
            regressed |= bisection.regressed
    except KeyboardInterrupt:
        notice("Interrupted. The same command resumes the search.")
        raise
    options = [
        *(["--cases", str(cases.resolve())] if cases else []),
        *(["--tier", tier.value] if tier is Tier.large else []),
        *(["--threshold", f"{threshold:g}"] if threshold != DEFAULT_THRESHOLD_PERCENT else []),
        *(["--threads", str(threads)] if threads != 1 else []),
        *(["--dtype", settings.dtype] if settings.dtype != "float32" else []),
        *(["--ctx", settings.ctx] if settings.ctx != "cpu" else []),
    ]
    about["builds"] = list(dict.fromkeys(builds))
    about["unbuildable"] = list(dict.fromkeys(unbuildable))
    emit(report.render(findings, format, options, about), output_file)
    if fail_on_regression and regressed:
        raise typer.Exit(1)
