"""The command that finds where cases changed."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import UsageError
from ..measure.setting_checks import make_settings
from ..reports.formats import Format
from ..util.console import notice
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.FIND_CAUSES
End = Annotated[
    str | None, typer.Argument(help="A release, a wheel of the folder, or a git revision.")
]


def command(
    base: End = None,
    new: End = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="In place of BASE and NEW, the stored history's steps.")
    ] = False,
    at_least: Annotated[
        float, typer.Option(min=0, metavar="PERCENT", help="With --stored, only steps this large.")
    ] = 0,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    cases: opt.CasesFile = None,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: opt.Threads = 1,
    dtype: opt.Dtype = "float32",
    ctx: opt.Ctx = "cpu",
    cuda: opt.Cuda = "",
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    retry_builds: Annotated[
        bool, typer.Option("--retry-builds", help="Build the commits that failed before again.")
    ] = False,
    fail_on_regression: opt.FailOnRegression = False,
    machine: opt.MachineOption = None,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Find the builds at which cases got slower or faster."""
    from ..analysis.bisection.route import Route
    from ..builds.commits import RETRY_VARIABLE
    from ..commands.bisect.session import Bisection
    from ..commands.bisect.stored import stored_bisections
    from ..reports import bisections as report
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
    workloads = opt.chosen_workloads(workspace, bench, tier, cases)
    source = workspace.source
    about: dict[str, Any] = {"base": None, "new": None}
    if base and new:
        ends = workspace.commit(base), workspace.commit(new)
        if ends[0] == ends[1]:
            raise UsageError(f"{base} and {new} are the same build, so there is nothing to search")
        about = {"base": source.name(ends[0]), "new": source.name(ends[1])}
        route = Route.between(source, *ends)
        searches = iter([(Bisection(series, route, threshold / 100, timeout), workloads)])
    else:
        searches = stored_bisections(series, workloads, at_least / 100, threshold / 100, timeout)
    findings, builds, unbuildable, regressed = [], [], [], False
    try:
        for bisection, its_workloads in searches:
            findings += bisection.run(its_workloads)
            builds += bisection.builds
            unbuildable += bisection.unbuildable
            regressed |= bisection.regressed
    except KeyboardInterrupt:
        notice("Interrupted. The same command resumes the search.")
        raise
    options = [
        *(["--cases", str(cases.resolve())] if cases else []),
        *(["--tier", tier.value] if tier is opt.Tier.large else []),
        *(["--threshold", f"{threshold:g}"] if threshold != opt.DEFAULT_THRESHOLD_PERCENT else []),
        *(["--threads", str(threads)] if threads != 1 else []),
        *(["--dtype", settings.dtype] if settings.dtype != "float32" else []),
        *(["--ctx", settings.ctx] if settings.ctx != "cpu" else []),
    ]
    about["builds"] = list(dict.fromkeys(builds))
    about["unbuildable"] = list(dict.fromkeys(unbuildable))
    opt.emit(report.render(findings, format, options, about), output_file)
    if fail_on_regression and regressed:
        raise typer.Exit(1)
