"""The command that records MXNet's APIs beside NumPy."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..console import notice
from ..errors import UsageError
from ..reports.formats import Format, duration, render
from ..settings import make_settings
from ..workspace import Workspace
from .options import Dtype, FormatOption, Patterns, Ref, Threads, Tier, TierOption, chosen_tasks


def record_apis(
    ref: Ref,
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    threads: Threads = 1,
    dtype: Dtype = "float32",
    machine: Annotated[
        str | None, typer.Option("--machine", "-m", help="The name to store the times under.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Time the suite's cases in nd, np and NumPy side by side, and store that for the site."""
    from ..bench import Bench
    from ..progress import Progress
    from ..record.apis import time_apis
    from ..store.machine import current_machine
    from ..store.records import save_apis
    from ..store.results import Series

    workspace = Workspace.open(Path.cwd())
    series = Series(workspace, current_machine(machine), make_settings(threads, dtype))
    tasks = chosen_tasks(workspace, bench, tier, None)
    place = Bench(workspace, series.settings)
    with Progress() as progress:
        found = time_apis(lambda: place.worker(ref), tasks, progress)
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
    notice(f"Stored in {workspace.results_dir.name}/{series.machine['machine']}.")
