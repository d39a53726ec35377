"""`mxbench prove`."""

from typing import Annotated

import typer

from ..options import Building
from . import options as opt

GROUP = opt.Group.FIND_CAUSES


def command(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Incidents between wheels.")],
    *,
    fix: Annotated[
        bool,
        typer.Option("--fix", help="Find the commit that ended it, up to its branch's real tip."),
    ] = False,
    bench: Annotated[
        opt.Texts, opt.flag("REGEX", "This case of it, not the lead case.", "--bench", "-b")
    ] = None,
    suspect: Annotated[str | None, opt.flag("COMMIT", "Try this commit first.")] = None,
    building: Building,
    machine: Annotated[
        str | None, opt.flag("NAME", "Whose incidents. By default the site's.", "--machine", "-m")
    ] = None,
    series: opt.SeriesOption = None,
    output: opt.Output,
) -> None:
    """Build commits to prove which one made an incident, and store that with it."""
    from ..incidents import job, proof_job, report

    listed = job.open_list(opt.here(stores=True), machine, series, here=False)
    found = proof_job.prove(listed, ids, building, proof_job.Aim(fix, bench or (), suspect))
    output.emit(report.proven(found, output.format))
