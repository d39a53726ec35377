"""`mxbench bisect`."""

from typing import Annotated

import typer

from ..errors import UsageError
from ..options import Building, Setup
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
    building: Building,
    suspects: Annotated[
        bool, typer.Option(help="Try the builds around likely commits first.")
    ] = True,
    fail_on_regression: opt.FailOnRegression = False,
    machine: opt.MachineOption = None,
    output: opt.Output,
) -> None:
    """Find the builds at which cases got slower or faster."""
    from ..bisect.job import BisectJob

    if (base or selection.cases) if stored else (not new or at_least):
        raise UsageError(
            "Give BASE and NEW, or --stored. --cases needs the former, --at-least the latter"
        )
    if stored and building.build_command is not None:
        raise UsageError("--build-command needs BASE and NEW. `mxbench prove` takes an incident")
    job = BisectJob(selection, setup, threshold / 100, machine, suspects, building)
    found = job.run(opt.here(stores=True), (base, new) if base and new else None, at_least / 100)
    output.emit(job.render(found, output.format))
    if fail_on_regression and found.regressed:
        raise typer.Exit(1)
    if fail_on_regression and not stored and found.blind_to:
        raise UsageError(f"{found.blind_to.name} runs on neither {base} nor {new}")
