"""The command that ranks the commits between two builds."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ..engine.setting_checks import make_settings
from ..util.formats import Format
from ..workspace import Workspace
from . import options as opt

GROUP = opt.Group.FIND_CAUSES
End = Annotated[str, typer.Argument(help="A release, a wheel, or a git revision.")]


def command(
    base: End,
    new: End,
    bench: opt.Patterns = None,
    tier: opt.TierOption = opt.Tier.default,
    cases: opt.CasesFile = None,
    repo: opt.Repo = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Suspects for each case.")] = 5,
    dtype: opt.Dtype = "float32",
    format: opt.FormatOption = Format.table,
    output_file: opt.OutputFile = None,
) -> None:
    """Rank the commits between two builds for each case, with no build and no measurement."""
    from ..suspects import report
    from ..suspects.finding import Inquiry
    from ..suspects.real_commits import real_range

    dtype = make_settings(1, dtype, "cpu", "").dtype
    workspace = Workspace.open_or_default(Path.cwd())
    workloads = opt.chosen_workloads(workspace, bench, tier, cases)
    real = real_range(workspace, base, new, repo, fetch=True)
    inquiry = Inquiry(workspace, real, dtype)
    sides = [commit.side for commit in inquiry.commits]
    about = {
        "base": base,
        "new": new,
        "upstream": real.commits,
        "commits": {side: sides.count(side) for side in ("base", "new")},
    }
    ranked = [inquiry.case(workload, top) for workload in workloads]
    opt.emit(report.render(ranked, format, about), output_file)
