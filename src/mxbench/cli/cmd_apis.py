"""`mxbench apis`."""

from typing import Annotated

from ..options import Setup
from ..util.console import notice
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    ref: opt.Ref,
    *,
    selection: opt.SuiteCases,
    setup: Annotated[Setup, "threads", "dtype", "env"],
    machine: opt.MachineOption = None,
    output: opt.Output,
) -> None:
    """Time the suite's cases in nd, np and NumPy side by side, and store that for the site."""
    from ..op.job import record_apis
    from ..op.report import render_apis

    series, found = record_apis(opt.here(stores=True), ref, selection, setup, machine)
    output.emit(render_apis(found, output.format))
    folder = f"{series.workspace.results_dir.name}/{series.machine['machine']}"
    notice(f"Stored in {folder}, for {series.settings.describe()}.")
