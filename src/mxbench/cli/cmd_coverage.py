"""`mxbench coverage`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..util.console import notice
from ..util.formats import Format, counted, render
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.SUITE


def command(
    ref: opt.Ref,
    show_all: opt.ShowAll = False,
    save: Annotated[bool, typer.Option("--save", help="Store the outcome, for the site.")] = False,
    format: opt.FormatOption = Format.table,
) -> None:
    """Hold the suite against the operators that a build exports."""
    from ..check.coverage import coverage
    from ..engine.target import TargetFactory

    workspace = (Workspace.open if save else Workspace.open_or_default)(Path.cwd())
    target = TargetFactory(workspace).for_ref(ref)
    found = coverage(target)
    if save:
        from ..check.stored import save_coverage

        save_coverage(workspace, target.build.name, [asdict(row) for row in found])
    brief = format is Format.table and not show_all
    rows = [asdict(row) for row in found if not brief or row.status in ("missing", "excluded")]
    print(render(rows, format, ("operator", "status", "reason")))
    notice(counted((row.status for row in found), always="missing"))
