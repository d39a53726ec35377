"""`mxbench track`."""

import sys
from typing import Annotated

import typer

from ..options import Resources, Setup
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    *,
    selection: opt.AnyCases,
    setup: Setup,
    resources: Annotated[Resources, "budget"],
    machine: opt.MachineOption = None,
    output: opt.Output,
) -> None:
    """Measure each branch's new tip, bisect what moved, and publish the site.

    Reports each incident once, and again when it is fixed. Exits with 1 if it opened a regression.
    """
    from ..incidents import report
    from ..incidents.incident import Incident
    from ..track.job import Track

    def emit(news: list[Incident]) -> None:
        output.emit(report.news(news, output.format))
        sys.stdout.flush()

    news = Track(opt.here(stores=True), selection, setup, machine).run(resources, emit)
    raise typer.Exit(any(one.is_open_regression for one in news))
