"""`mxbench coverage`."""

from ..util.console import notice
from ..util.formats import tally
from . import options as opt

GROUP = opt.Group.SUITE


def command(
    ref: opt.Ref, *, show_all: opt.ShowAll = False, save: opt.Save = False, output: opt.Output
) -> None:
    """Hold the suite against the operators that a build exports."""
    from ..check.coverage import coverage, render

    found = coverage(opt.here(stores=save), ref, save)
    output.emit(render(found, output.format, show_all))
    notice(tally((row.status for row in found), always="missing"))
