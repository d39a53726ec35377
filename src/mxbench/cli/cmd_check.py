"""`mxbench check`."""

from typing import Annotated

from ..options import Setup
from ..util.console import notice
from ..util.formats import tally
from . import options as opt

GROUP = opt.Group.SUITE


def command(
    ref: opt.Ref,
    *,
    selection: opt.SuiteCases,
    setup: Annotated[Setup, "env"],
    show_all: opt.ShowAll = False,
    output: opt.Output,
) -> None:
    """Run each case once, and check its output: against NumPy, or that it is finite."""
    from ..check import outputs

    results = outputs.check_build(opt.here(), ref, selection, setup)
    if report := outputs.render(results, output.format, show_all):
        output.emit(report)
    if setup.settings().variables:
        notice(f"Checked with {setup.settings().describe()}.")
    notice(tally((result.status for result in results), always="failed"))
