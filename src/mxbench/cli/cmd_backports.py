"""The command that lists the gains to carry from one line to another."""

from __future__ import annotations

from typing import Annotated

import typer

from ..util.formats import Format
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    old: Annotated[str, typer.Argument(help="The branch or build that would take the commits.")],
    new: Annotated[str, typer.Argument(help="The branch or build that has the gains.")],
    repo: opt.Repo = None,
    machine: Annotated[
        str | None, opt.flag("NAME", "By default the site's first.", "--machine", "-m")
    ] = None,
    series: opt.SeriesOption = None,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """List the stored gains that NEW has and OLD lacks, and whether their commits apply."""
    from ..backports import report
    from ..backports.listing import backports

    found = backports(opt.here(stores=True), old, new, repo, machine, series)
    opt.emit(report.render(found, format, old, new), output_file)
