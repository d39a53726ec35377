"""`mxbench suspects`."""

from typing import Annotated

import typer

from ..options import Setup
from . import options as opt

GROUP = opt.Group.FIND_CAUSES
End = Annotated[str, typer.Argument(help="A release, a wheel, or a git revision.")]


def command(
    base: End,
    new: End,
    *,
    selection: opt.AnyCases,
    repo: opt.Repo = None,
    top: Annotated[int, opt.flag("N", "Suspects for each case.", min=1)] = 5,
    setup: Annotated[Setup, "dtype"],
    output: opt.Output,
) -> None:
    """Rank the commits between two builds for each case, with no build and no measurement."""
    from ..suspects.job import rank
    from ..suspects.report import render

    workspace, dtype = opt.here(), setup.settings().dtype
    ranked, about = rank(workspace, selection.workloads(workspace), base, new, repo, top, dtype)
    output.emit(render(ranked, output.format, about))
