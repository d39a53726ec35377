"""Commands about the suite itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..console import notice
from ..reports.formats import Format, duration, render
from ..selection import all_tasks, select
from ..suite.core.settings import Settings
from ..workspace import Workspace
from .options import FormatOption, Patterns, Ref, ShardOption, Tier, TierOption

ShowAll = Annotated[bool, typer.Option("--all", help="Show every row in the table.")]


def list_cases(
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    shard: ShardOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the suite's cases. Needs no MXNet."""
    workspace = Workspace.open_or_default(Path.cwd())
    tasks = select(all_tasks(workspace.suite_dir), bench or (), tier)
    rows = [
        {
            "benchmark": task.benchmark,
            "case": task.label,
            "category": task.category.rpartition(".")[2],
            "operator": task.path,
            "aliases": task.aliases,
            "pass": task.pass_,
            "tier": task.tier,
        }
        for task in (shard.of(tasks) if shard else tasks)
    ]
    print(render(rows, format, ("benchmark", "case")))


def show_coverage(
    ref: Ref,
    show_all: ShowAll = False,
    save: Annotated[bool, typer.Option("--save", help="Store the outcome, for the site.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Hold the suite against the operators that a build exports."""
    from ..coverage import coverage

    workspace = (Workspace.open if save else Workspace.open_or_default)(Path.cwd())
    build = workspace.build(ref)
    found = coverage(workspace, build)
    if save:
        from ..store.records import save_coverage

        save_coverage(workspace, build.name, [asdict(row) for row in found])
    brief = format is Format.table and not show_all
    rows = [asdict(row) for row in found if not brief or row.status in ("missing", "excluded")]
    print(render(rows, format, ("operator", "status", "reason")))
    notice(_counts((row.status for row in found), always="missing"))


def check_cases(
    ref: Ref,
    bench: Patterns = None,
    tier: TierOption = Tier.default,
    show_all: ShowAll = False,
    format: FormatOption = Format.table,
) -> None:
    """Run each case once, and check its output: against NumPy, or that it is finite."""
    from ..measure.check import check
    from ..measure.worker import Worker
    from ..progress import Progress

    workspace = Workspace.open_or_default(Path.cwd())
    tasks = select(all_tasks(workspace.suite_dir), bench or (), tier)
    worker = Worker(workspace.build(ref), workspace.suite_dir, Settings())
    with worker, Progress() as bar:
        results = list(check(worker, bar.track(tasks, f"Checking {ref}")))
    brief = format is Format.table and not show_all
    rows = [
        {
            "benchmark": result.task.benchmark,
            "case": result.task.label,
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
    notice(_counts((result.status for result in results), always="failed"))


def _counts(statuses: Iterable[str], always: str) -> str:
    counts = Counter(statuses)
    counts.setdefault(always, 0)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())
