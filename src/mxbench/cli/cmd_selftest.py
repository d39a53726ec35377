"""`mxbench selftest`."""

from typing import Annotated

from ..options import Setup
from . import options as opt

GROUP = opt.Group.UPKEEP


def command(
    ref: opt.Ref = "v1.x",
    *,
    selection: opt.SuiteCases,
    count: Annotated[int, opt.flag("N", "How many of the cases to draw.", min=1)] = 120,
    slowdown: Annotated[float, opt.amount("PERCENT", "The slowdown to inject.", min=1)] = 10,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    setup: Annotated[Setup, "threads", "env"],
    lanes: opt.LanesOption = None,
    save: opt.Save = False,
    machine: opt.MachineOption = None,
    output: opt.Output,
) -> None:
    """Find how far this machine's verdicts can be trusted: false alarms, and detection."""
    from ..compare.selftest import Selftest

    test = Selftest(ref, selection, setup, count, slowdown / 100, threshold / 100, lanes)
    scores = test.run(opt.here(stores=save), machine, save)
    output.emit(test.render(scores, output.format))
