"""The command that lists the gains to carry from one line to another."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..util.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    old: Annotated[str, typer.Argument(help="The branch or build that would take the commits.")],
    new: Annotated[str, typer.Argument(help="The branch or build that has the gains.")],
    repo: opt.Repo = None,
    machine: Annotated[
        str | None, typer.Option("--machine", "-m", help="By default the site's first.")
    ] = None,
    series: Annotated[str | None, typer.Option(help="Such as wheel-py3.11.")] = None,
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """List the stored gains that NEW has and OLD lacks, and whether their commits apply."""
    from ..backports import report
    from ..backports.listing import backports

    found = backports(Workspace.open(Path.cwd()), old, new, repo, machine, series)
    opt.emit(report.render(found, format, old, new), output_file)
