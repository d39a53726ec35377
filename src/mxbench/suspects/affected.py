"""`--affected A..B`: narrows a selection to the cases that those commits can reach."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ..builds.source import split_range
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.formats import printable
from ..workspace import Workspace
from .affected_code import Impact
from .footprint import Footprint
from .git_history import NoHistory
from .history_index import HistoryIndex
from .real_commits import real_range

_MOST_NAMED = 6


def affected(
    workspace: Workspace,
    workloads: Sequence[Workload],
    revision_range: str,
    repo: Path | None = None,
    *,
    gpu: bool = False,
) -> list[Workload]:
    """Those of `workloads` that the commits in B but not in A can reach, in their order.

    With `A...B`, the commits that only A has count too. With `gpu`, code for GPUs counts.
    """
    both_sides = bool(re.search(r"[^./]\.\.\.[^./]", revision_range))
    ends = split_range(revision_range.replace("...", "..", both_sides))
    if not ends:
        raise UsageError(f"--affected takes a range such as master..HEAD, not {revision_range!r}")
    real = real_range(workspace, *ends, repo, fetch=True)
    old, new = real.commits
    # Two releases differ by what either side branch has, and each is measured as it is.
    if not (both_sides or all(end.is_wheel for end in real.ends)):
        if not (fork := real.history.merge_base(old, new)):
            raise NoHistory(
                f"{ends[0]} and {ends[1]} have no common ancestor in {real.history.path}. If the "
                "clone is shallow, `git fetch --unshallow` completes it."
            )
        if fork == new != old:
            raise UsageError(f"{revision_range} holds no commit: {ends[1]} is not after {ends[0]}")
        old = fork
    index = HistoryIndex(real.history)
    change = index.net_change(old, new)
    impact = Impact(change, lambda: [index.code_map(old), index.code_map(new)], gpu)
    chosen = [workload for workload in workloads if impact.reaches(Footprint.of(workload))]
    notice(printable(_summary(revision_range, chosen, len(workloads), impact.shared)))
    return chosen


def _summary(revisions: str, chosen: Sequence[Workload], total: int, shared: Sequence[str]) -> str:
    if not chosen:
        return f"{revisions} changes nothing that a selected case runs, so no case is left"
    if shared:
        return f"{revisions} reaches all {total} cases, through {_some(shared)}"
    titles = list(dict.fromkeys(workload.title for workload in chosen))
    return f"{revisions} reaches {len(chosen)} of {total} cases: {_some(titles)}"


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
