"""The command that records MXNet's APIs beside NumPy."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..cases.selection import operators_among
from ..engine.setting_checks import make_settings
from ..errors import UsageError
from ..util.console import notice
from ..util.formats import Format, duration, render
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.HISTORY


def command(
    ref: opt.Ref,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    threads: opt.Threads = 1,
    dtype: opt.Dtype = "float32",
    env: opt.Env = None,
    machine: Annotated[
        str | None, typer.Option("--machine", "-m", help="The name to store the times under.")
    ] = None,
    format: opt.FormatOption = Format.table,
) -> None:
    """Time the suite's cases in nd, np and NumPy side by side, and store that for the site."""
    from ..engine.target import TargetFactory
    from ..history.machine import current_machine
    from ..history.results import Series
    from ..op.apis import time_apis
    from ..op.stored import save_apis
    from ..util.progress import Progress

    workspace = Workspace.open(Path.cwd())
    series = Series(workspace, current_machine(machine), make_settings(threads, dtype, env=env))
    series.check_hardware()
    workloads = operators_among(opt.chosen_workloads(workspace, bench, tier, None))
    factory = TargetFactory(workspace, series.settings)
    with Progress() as progress:
        found = time_apis(factory.for_ref(ref), workloads, progress)
    if not found:
        raise UsageError(f"None of the chosen cases runs forward in two APIs on {ref}")
    save_apis(series, workspace.build(ref).name, found)
    rows = [
        {
            "operator": path,
            "case": row["case"],
            "seconds": seconds,
            "view": path in row["views"],
            "time": duration(seconds) + (" (a view)" if path in row["views"] else ""),
        }
        for row in found
        for path, seconds in row["seconds"].items()
    ]
    print(render(rows, format, ("operator", "case", "time")))
    folder = f"{workspace.results_dir.name}/{series.machine['machine']}"
    notice(f"Stored in {folder}, for {series.settings.describe()}.")
