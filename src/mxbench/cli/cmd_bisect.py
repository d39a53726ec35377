"""The command that finds where cases changed."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.setting_checks import make_settings
from ..errors import UsageError
from ..util.console import notice
from ..util.formats import Format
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
    env: opt.Env = None,
    timeout: opt.Timeout = opt.DEFAULT_TIMEOUT,
    build_command: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="Search the commits behind two wheels, built by this."),
    ] = None,
    repo: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="A clone of MXNet, for suspects and --build-command."),
    ] = None,
    submodule: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="With --build-command, fetch only these submodules."),
    ] = None,
    sparse: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER", help="With --build-command, check out only these folders."),
    ] = None,
    suspects: Annotated[
        bool, typer.Option(help="Try the builds around likely commits first.")
    ] = True,
    retry_builds: Annotated[
        bool, typer.Option("--retry-builds", help="Build the commits that failed before again.")
    ] = False,
    fail_on_regression: opt.FailOnRegression = False,
    machine: opt.MachineOption = None,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Find the builds at which cases got slower or faster."""
    from ..bisect import report
    from ..bisect.on_commits import on_commits
    from ..bisect.route import Route
    from ..bisect.session import Bisection
    from ..bisect.stored import stored_bisections
    from ..builds.commits import RETRY_VARIABLE
    from ..history.machine import current_machine
    from ..history.results import Series
    from ..suspects.git_history import GitHistory
    from ..suspects.real_commits import build_commit

    if (base or cases) if stored else (not new or at_least):
        raise UsageError(
            "Give BASE and NEW, or --stored. --cases needs the former, --at-least the latter"
        )
    if (stored or build_command is None) and (build_command is not None or submodule or sparse):
        raise UsageError("--build-command needs BASE and NEW, and --submodule and --sparse need it")
    if retry_builds:
        os.environ[RETRY_VARIABLE] = "1"
    workspace = Workspace.open(Path.cwd())
    settings = make_settings(threads, dtype, ctx, cuda, env)
    workloads = opt.chosen_workloads(workspace, bench, tier, cases)
    clone = None
    if base and new and build_command is not None:
        workspace, (base, new) = on_commits(
            workspace, (base, new), build_command, repo, submodule or None, sparse
        )
    elif repo is not None:
        clone = GitHistory(Path(repo).expanduser()).path
    series = Series(workspace, current_machine(machine), settings)
    source = workspace.source
    about: dict[str, Any] = {
        "base": None,
        "new": None,
        "settings": settings.describe(),
        "clock": "wall",
    }
    if base and new:
        ends = build_commit(workspace, base), build_commit(workspace, new)
        if ends[0] == ends[1]:
            raise UsageError(f"{base} and {new} are the same build, so there is nothing to search")
        about |= {"base": source.name(ends[0]), "new": source.name(ends[1])}
        route = Route.between(source, *ends)
        bisection = Bisection(series, route, threshold / 100, timeout, None, clone, suspects)
        searches = iter([(bisection, workloads)])
    else:
        searches = stored_bisections(
            series, workloads, at_least / 100, threshold / 100, timeout, clone, suspects
        )
    findings, builds, unbuildable, unmeasured, regressed = [], [], [], [], False
    try:
        for bisection, its_workloads in searches:
            # The history of a workspace on wheels has no place for findings among commits.
            findings += bisection.run(its_workloads, save=build_command is None)
            builds += bisection.builds
            unbuildable += bisection.unbuildable
            unmeasured += bisection.unmeasured
            about |= {"clock": "cpu"} if bisection.used_cpu_clock else {}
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
        *(word for name, value in settings.variables for word in ("--env", f"{name}={value}")),
    ]
    about["builds"] = list(dict.fromkeys(builds))
    about["unbuildable"] = list(dict.fromkeys(unbuildable))
    opt.emit(report.render(findings, format, options, about), output_file)
    if fail_on_regression and regressed:
        raise typer.Exit(1)
    own = [workload for workload in unmeasured if not workload.in_suite]
    if fail_on_regression and not stored and (own or len(unmeasured) == len(workloads)):
        raise UsageError(f"{(own or unmeasured)[0].name} runs on neither {base} nor {new}")
