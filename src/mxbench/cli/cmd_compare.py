"""`mxbench compare`."""

import shlex
import sys
from typing import Annotated

import typer

from ..errors import UsageError
from ..options import Allowances, Resources, Selection, Setup, Sides
from . import options as opt

GROUP = opt.Group.MEASURE
_INTERRUPTED_STATUS = 130


def command(
    base: opt.Ref,
    new: opt.Ref,
    *,
    selection: Selection,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    setup: Setup,
    sides: Sides,
    resources: Resources,
    fail_on_regression: Annotated[
        bool,
        typer.Option(
            "--fail-on-regression",
            help="Be a gate, which passes only if every case is cleared. Exit with 1 if one is "
            "worse or gives another output, and with 4 if noise or time left one unjudged.",
        ),
    ] = False,
    allowances: Allowances,
    fail_on_noise: Annotated[
        bool, typer.Option("--fail-on-noise", help="Exit with 4 if the machine is too noisy.")
    ] = False,
    output: opt.Output,
) -> None:
    """Measure two builds side by side, and say what changed. Stores nothing."""
    from ..compare import report, summary
    from ..compare.gate import UNJUDGED_STATUS, Gate
    from ..compare.job import CompareJob
    from ..engine.comparison import Interrupted, is_too_noisy
    from ..util.progress import Progress

    if allowances != Allowances() and not fail_on_regression:
        raise UsageError("--allow-output and --allow-noise go with --fail-on-regression")
    gate = Gate(threshold / 100, allowances) if fail_on_regression else None
    job = CompareJob(opt.here(), (base, new), selection, threshold / 100, setup, sides, resources)
    interrupted = False
    try:
        with Progress() as progress:
            results = job.run(progress, gate)
    except Interrupted as interruption:
        results, interrupted = interruption.results, True
    conditions = job.conditions(shlex.join(["mxbench", *sys.argv[1:]]))
    decision = gate.decide(results) if gate else None
    text = report.render(results, conditions, output.format, decision)
    output.emit(text, *summary.warnings(results, decision))
    if interrupted:
        raise typer.Exit(_INTERRUPTED_STATUS)
    if decision and decision.status:
        raise typer.Exit(decision.status)
    if fail_on_noise and is_too_noisy(results):
        raise typer.Exit(UNJUDGED_STATUS)
