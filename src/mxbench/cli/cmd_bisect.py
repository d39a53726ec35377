"""`mxbench bisect`."""

from typing import Annotated

import typer

from ..errors import UsageError
from ..options import Setup
from . import options as opt

GROUP = opt.Group.FIND_CAUSES
End = Annotated[
    str | None, typer.Argument(help="A release, a wheel of the folder, or a git revision.")
]


def command(
    base: End = None,
    new: End = None,
    *,
    stored: Annotated[
        bool, typer.Option("--stored", help="In place of BASE and NEW, the stored history's steps.")
    ] = False,
    at_least: Annotated[
        float, opt.amount("PERCENT", "With --stored, only steps this large.", min=0)
    ] = 0,
    selection: opt.AnyCases,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    setup: Setup,
    build_command: Annotated[
        str | None, opt.flag("CMD", "Search the commits behind two wheels, built by this.")
    ] = None,
    repo: Annotated[
        str | None, opt.flag("PATH", "A clone of MXNet, for suspects and --build-command.")
    ] = None,
    submodule: Annotated[
        opt.Texts, opt.flag("PATH", "With --build-command, fetch only these submodules.")
    ] = None,
    sparse: Annotated[
        opt.Texts, opt.flag("FOLDER", "With --build-command, check out only these folders.")
    ] = None,
    suspects: Annotated[
        bool, typer.Option(help="Try the builds around likely commits first.")
    ] = True,
    retry_builds: Annotated[
        bool, typer.Option("--retry-builds", help="Build the commits that failed before again.")
    ] = False,
    fail_on_regression: opt.FailOnRegression = False,
    machine: opt.MachineOption = None,
    output: opt.Output,
) -> None:
    """Find the builds at which cases got slower or faster."""
    from ..bisect.job import BisectJob, Building

    if (base or selection.cases) if stored else (not new or at_least):
        raise UsageError(
            "Give BASE and NEW, or --stored. --cases needs the former, --at-least the latter"
        )
    if stored if build_command is not None else (submodule or sparse):
        raise UsageError("--build-command needs BASE and NEW, and --submodule and --sparse need it")
    building = Building(build_command, repo, submodule or None, sparse, retry_builds)
    job = BisectJob(selection, setup, threshold / 100, machine, suspects, building)
    found = job.run(opt.here(stores=True), (base, new) if base and new else None, at_least / 100)
    output.emit(job.render(found, output.format))
    if fail_on_regression and found.regressed:
        raise typer.Exit(1)
    if fail_on_regression and not stored and found.blind_to:
        raise UsageError(f"{found.blind_to.name} runs on neither {base} nor {new}")
