"""`mxbench selftest`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..engine.setting_checks import make_settings
from ..errors import UsageError
from ..util.formats import Format, render
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.UPKEEP


def command(
    ref: opt.Ref = "v1.x",
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    count: Annotated[int, typer.Option(min=1, help="How many of the cases to draw.")] = 120,
    slowdown: Annotated[
        float, typer.Option(min=1, callback=opt.a_number, help="The percentage to inject.")
    ] = 10,
    threshold: opt.Threshold = opt.DEFAULT_THRESHOLD_PERCENT,
    threads: opt.Threads = 1,
    env: opt.Env = None,
    save: Annotated[bool, typer.Option("--save", help="Store the figures, for the site.")] = False,
    machine: Annotated[
        str | None, typer.Option("--machine", "-m", help="The name to store them under.")
    ] = None,
    lanes: opt.LanesOption = None,
    format: opt.FormatOption = Format.table,
) -> None:
    """Find how far this machine's verdicts can be trusted: false alarms, and detection."""
    from ..compare import selftest as engine
    from ..compare.stored import save_selftest
    from ..engine.target import TargetFactory
    from ..history.machine import current_machine
    from ..history.results import Series
    from ..util.progress import Progress

    workspace = (Workspace.open if save else Workspace.open_or_default)(Path.cwd())
    factory = TargetFactory(workspace, make_settings(threads, env=env))
    series = Series(workspace, current_machine(machine), factory.settings)
    if save:
        series.check_hardware()
    workloads = opt.chosen_workloads(workspace, bench, tier, None)
    with Progress() as progress:
        null, planted = engine.selftest(
            factory.for_ref(ref),
            workloads,
            count,
            slowdown / 100,
            threshold / 100,
            progress,
            lanes,
        )
    if not planted.median_ratio:
        raise UsageError(f"None of the chosen cases runs on {ref}")
    if save:
        name = workspace.build(ref).name
        save_selftest(series, name, threshold / 100, asdict(null), asdict(planted))
    if format is not Format.table:
        print(render([asdict(null), asdict(planted)], format, list(asdict(null))))
        return
    print(
        f"False alarms: {null.slower + null.faster} of {null.cases} cases of {ref} against "
        f"itself ({null.inconclusive} inconclusive).\n"
        f"Detection: {planted.slower} of {planted.cases} cases made {slowdown:g}% slower "
        f"({planted.inconclusive} inconclusive, {planted.same + planted.faster} missed). "
        f"The median case read as {planted.median_ratio - 1:.1%} slower.\n"
        f"Measured with {series.settings.describe()}, on the "
        f"{'CPU' if 'cpu' in (null.clock, planted.clock) else 'wall'} clock."
    )
