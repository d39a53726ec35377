"""`mxbench suspects`: ranks the commits between two builds for each case."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..workspace import Workspace
from .finding import CaseSuspects, Inquiry
from .real_commits import real_range


def rank(
    workspace: Workspace,
    workloads: Sequence[Workload],
    base: str,
    new: str,
    repo: Path | None,
    top: int,
    dtype: str,
) -> tuple[list[CaseSuspects], dict[str, Any]]:
    """The suspects, and what a report says of the range."""
    if top < 1:
        raise UsageError(f"top must be at least 1, not {top}")
    real = real_range(workspace, base, new, repo, fetch=True)
    inquiry = Inquiry(workspace, real, dtype)
    sides = [commit.side for commit in inquiry.commits]
    counts = {side: sides.count(side) for side in ("base", "new")}
    about = {"base": base, "new": new, "upstream": real.commits, "commits": counts}
    return [inquiry.case(workload, top) for workload in workloads], about
