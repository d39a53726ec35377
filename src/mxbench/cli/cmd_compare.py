"""`mxbench compare`."""

import shlex
import sys
from typing import Annotated

import typer

from ..errors import UsageError
from ..options import Resources, Selection, Setup, Sides
from ..util.console import notice
from . import options as opt

GROUP = opt.Group.MEASURE
_TOO_NOISY_STATUS, _INTERRUPTED_STATUS = 4, 130


def command(
    base: opt.Ref,
    new: opt.Ref,
    *,
    selection: Selection,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    setup: Setup,
    sides: Sides,
    resources: Resources,
    fail_on_regression: opt.FailOnRegression = False,
    fail_on_noise: Annotated[
        bool, typer.Option("--fail-on-noise", help="Exit with 4 if the machine is too noisy.")
    ] = False,
    output: opt.Output,
) -> None:
    """Measure two builds side by side, and say what changed. Stores nothing."""
    from ..compare import report, summary
    from ..compare.job import CompareJob, why_a_gate_is_blind
    from ..engine.comparison import Interrupted, is_too_noisy
    from ..util.progress import Progress

    job = CompareJob(opt.here(), (base, new), selection, threshold / 100, setup, sides, resources)
    interrupted = False
    try:
        with Progress() as progress:
            results = job.run(progress)
    except Interrupted as interruption:
        results, interrupted = interruption.results, True
    conditions = job.conditions(shlex.join(["mxbench", *sys.argv[1:]]))
    output.emit(report.render(results, conditions, output.format), *summary.warnings(results))
    if interrupted:
        raise typer.Exit(_INTERRUPTED_STATUS)
    if blind := why_a_gate_is_blind(results):
        if fail_on_regression:
            raise UsageError(blind)
        notice(blind)
    if fail_on_regression and any(result.is_regression for result in results):
        raise typer.Exit(1)
    if fail_on_noise and is_too_noisy(results):
        raise typer.Exit(_TOO_NOISY_STATUS)
