"""`mxbench incidents`."""

import time
from typing import Annotated

import typer

from ..errors import UsageError
from . import options as opt

GROUP = opt.Group.HISTORY
# This leaves a batch time to end within eight minutes.
_DEFAULT_BUDGET_SECONDS = 420


def command(
    id: Annotated[str | None, typer.Argument(help="Show this incident in full.")] = None,
    *,
    accept: Annotated[
        str | None, opt.flag("REASON", "Store that the incident's cost is deliberate, and why.")
    ] = None,
    at_least: Annotated[
        float, opt.amount("PERCENT", "Only steps this large: 50 is 1.5 times.", min=0)
    ] = 0,
    machine: Annotated[
        str | None,
        opt.flag("NAME", "By default the site's first; for experiments, this.", "--machine", "-m"),
    ] = None,
    series: opt.SeriesOption = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="First find and store missing causes and suspects.")
    ] = False,
    experiments: Annotated[
        bool, typer.Option(help="With --explain. Without them it only ranks commits, on any host.")
    ] = True,
    repo: opt.Repo = None,
    budget: Annotated[
        float, opt.amount("SECONDS", "With --explain, start no experiment after this long.", min=0)
    ] = _DEFAULT_BUDGET_SECONDS,
    show_all: opt.ShowAll = False,
    output: opt.Output,
) -> None:
    """List the stored steps, grouped by build and cause, the most harmful first."""
    from ..incidents import job, report

    deadline = time.monotonic() + budget
    if not explain and (repo or not experiments):
        raise UsageError("--repo and --no-experiments need --explain")
    if explain and id:
        raise UsageError("--explain takes no incident. Run the `explain` command that it shows.")
    if accept is not None and not id:
        raise UsageError("--accept needs the ID of an incident")
    listed = job.open_list(opt.here(stores=True), machine, series, explain and experiments)
    if explain:
        job.find_causes(listed, at_least / 100, repo, experiments, deadline)
    if id and accept is not None:
        job.accept(listed, id, accept)
    if id is None:
        output.emit(report.listing(listed.with_tracked(at_least / 100), output.format, show_all))
    else:
        output.emit(report.in_full(job.named(listed, id, at_least / 100), output.format, show_all))
