"""`mxbench export`."""

from typing import Annotated, Literal

import typer

from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    refs: Annotated[
        opt.Texts, typer.Argument(metavar="REF or RANGE", help="By default, all builds.")
    ] = None,
    bench: opt.Patterns = None,
    machine: Annotated[
        str | None, opt.flag("NAME", "Only this machine's results.", "--machine", "-m")
    ] = None,
    series: opt.SeriesOption = None,
    format: Annotated[
        Literal["csv", "json", "md", "table", "opperf"],
        opt.flag(
            "csv|json|md|table|opperf", "The form of the rows.", "--format", "--output-format"
        ),
    ] = "csv",
    output_file: opt.OutputFile = None,
) -> None:
    """Write stored results as tidy rows, or in the JSON shape of MXNet's OpPerf."""
    from ..export.job import export
    from ..export.report import render

    workspace = opt.here(stores=True)
    records = export(workspace, refs or (), bench or (), machine, series)
    opt.emit(render(workspace, records, format), output_file)
