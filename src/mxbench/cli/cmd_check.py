"""`mxbench check`."""

from __future__ import annotations

from pathlib import Path

from ..cases.selection import all_workloads, select
from ..engine.setting_checks import make_settings
from ..util.console import notice
from ..util.formats import Format, counted, duration, render
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.SUITE


def command(
    ref: opt.Ref,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    env: opt.Env = None,
    show_all: opt.ShowAll = False,
    format: opt.FormatOption = Format.table,
) -> None:
    """Run each case once, and check its output: against NumPy, or that it is finite."""
    from ..check.outputs import check
    from ..engine.target import TargetFactory
    from ..util.progress import Progress

    workspace = Workspace.open_or_default(Path.cwd())
    workloads = select(all_workloads(workspace.suite_dir), bench or (), tier)
    settings = make_settings(env=env)
    worker = TargetFactory(workspace, settings).for_ref(ref).worker()
    with worker, Progress() as bar:
        results = list(check(worker, bar.track(workloads, f"Checking {ref}")))
    brief = format is Format.table and not show_all
    rows = [
        {
            "benchmark": result.workload.benchmark,
            "case": result.workload.label,
            "status": result.status,
            "seconds": result.seconds,
            "time": duration(result.seconds),
            "detail": result.detail,
        }
        for result in results
        if not brief or result.status not in ("ok", "unsupported")
    ]
    if rows:
        print(render(rows, format, ("status", "time", "benchmark", "case", "detail")))
    if settings.variables:
        notice(f"Checked with {settings.describe()}.")
    notice(counted((result.status for result in results), always="failed"))
