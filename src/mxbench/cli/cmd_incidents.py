"""`mxbench incidents`."""

from __future__ import annotations

import difflib
import time
from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from ..util.console import notice
from ..util.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.HISTORY
# Leaves a batch time to end within eight minutes.
_DEFAULT_BUDGET_SECONDS = 420


def command(
    id: Annotated[str | None, typer.Argument(help="Show this incident in full.")] = None,
    at_least: Annotated[
        float,
        typer.Option(
            min=0,
            callback=opt.a_number,
            metavar="PERCENT",
            help="Only steps this large: 50 is 1.5 times.",
        ),
    ] = 0,
    machine: Annotated[
        str | None,
        typer.Option(
            "--machine", "-m", help="By default the site's first; for experiments, this one."
        ),
    ] = None,
    series: Annotated[str | None, typer.Option(help="Such as wheel-py3.11.")] = None,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="First find and store the missing causes and suspects."),
    ] = False,
    experiments: Annotated[
        bool, typer.Option(help="With --explain. Without them it only ranks commits, on any host.")
    ] = True,
    repo: opt.Repo = None,
    budget: Annotated[
        float,
        typer.Option(
            min=0,
            callback=opt.a_number,
            metavar="SECONDS",
            help="With --explain, start no experiment after this long.",
        ),
    ] = _DEFAULT_BUDGET_SECONDS,
    show_all: opt.ShowAll = False,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """List the stored steps, grouped by build and cause, the most harmful first."""
    from ..incidents import report as incident_lists
    from ..incidents.causes import CauseFinder
    from ..incidents.listing import IncidentList
    from ..util.progress import Progress

    deadline = time.monotonic() + budget
    if not explain and (repo or not experiments):
        raise UsageError("--repo and --no-experiments need --explain")
    if explain and id:
        raise UsageError("--explain takes no incident. Run the `explain` command that it shows.")
    listed = IncidentList(Workspace.open(Path.cwd()), machine, series, explain and experiments)
    stored = listed.series
    notice(f"Results of {stored.owner[0]}: {stored.timelines.settings.describe()}.")
    if listed.other_series and not (machine or series):
        notice(f"Also stored: {'; '.join(listed.other_series)}")
    if explain:
        with Progress() as progress:
            finder = CauseFinder(listed, at_least / 100, progress)
            if experiments:
                finder.check_hardware()
            finder.rank(repo)
            if experiments and (left := finder.experiment(deadline)):
                notice(f"Incidents not yet explained: {left}. The same command goes on with them.")
    found = listed.read(at_least / 100)
    if id is None:
        opt.emit(incident_lists.listing(found, format, show_all), output_file)
        return
    by_id = {name: one for one in found for name in (one.id, *one.aliases)}
    if id not in by_id:
        near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(id, by_id, 1))
        raise UsageError(f"There is no incident {id!r}{' that large' * bool(at_least)}.{near}")
    opt.emit(incident_lists.in_full(by_id[id], format, show_all), output_file)
