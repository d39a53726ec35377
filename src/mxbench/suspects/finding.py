"""`mxbench suspects`: ranks the commits between two builds for each case, and builds nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..cases.selection import all_workloads
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..workspace import Workspace
from .build_settings import BuildFacts
from .commit_range import CommitRange
from .footprint import Footprint
from .git_history import NoHistory
from .history_index import HistoryIndex
from .movements import Movements
from .ranking import CaseSuspects, Ranker, Suspect
from .real_commits import RealRange, real_range

__all__ = ["CaseSuspects", "Inquiry", "NoHistory", "Suspect", "find_suspects"]

DEFAULT_TOP = 5


def find_suspects(
    workspace: Workspace,
    workloads: Sequence[Workload],
    base: str,
    new: str,
    repo: Path | None = None,
    *,
    top: int = DEFAULT_TOP,
    fetch: bool = False,
    dtype: str = "float32",
    ratios: Mapping[Workload, float] | None = None,
) -> list[CaseSuspects]:
    """The `top` suspects of each workload. `ratios` has the steps that were just measured.

    Raises `NoHistory` if no repository has the commits. Only `fetch` uses the network.
    """
    inquiry = Inquiry(workspace, real_range(workspace, base, new, repo, fetch), dtype)
    return [inquiry.case(workload, top, (ratios or {}).get(workload)) for workload in workloads]


class Inquiry:
    """One range, indexed and ready to be ranked for any workload."""

    def __init__(self, workspace: Workspace, real: RealRange, dtype: str = "float32") -> None:
        history, (base, new) = real.history, real.ends
        if real.commits[0] == real.commits[1]:
            if base.description == new.description:
                raise UsageError(f"{base.ref} and {new.ref} are the same build")
            raise NoHistory(
                f"No commit lies between {base.ref} and {new.ref}: they differ only in how they "
                "were built."
            )
        self.commits = history.commits(*real.commits)
        # Such a commit would seem to have written all of MXNet.
        if cut := history.cut_off() & history.parents(*real.commits).keys():
            self.commits = [commit for commit in self.commits if commit.hash not in cut]
            advice = f"{history.path} is a shallow clone: `git fetch --unshallow` completes it."
            if not self.commits:
                raise NoHistory(f"The commits from {base.ref} to {new.ref} are missing. {advice}")
            notice(f"Some commits of the range are missing, and are not ranked. {advice}")
        index = HistoryIndex(history)
        changes = index.changes([commit.hash for commit in self.commits])
        maps = index.code_map(real.commits[0]), index.code_map(real.commits[1])
        if index.lacks_files:
            notice(
                f"{history.path} lacks the contents of some files, so they are ranked by name "
                "only. A clone without --filter ranks better."
            )
        elif not any(code.operators for code in maps):
            notice(f"{history.path} registers no operator of MXNet's at these commits")
        facts = BuildFacts(base.description, new.description, base.is_wheel and new.is_wheel)
        self._ranker = Ranker(CommitRange(self.commits, changes, maps, facts))
        suite = all_workloads(workspace.suite_dir)
        self._movements = Movements(workspace.results_dir, (base.key, new.key), suite)
        self._dtype = dtype

    def rank(
        self,
        workload: Workload,
        ratio: float | None = None,
        operators: Mapping[str, float] | None = None,
    ) -> list[Suspect]:
        """If a model's step was just measured, `operators` has the seconds that each gained."""
        footprint = self._movements.profiled(workload, Footprint.of(workload, self._dtype))
        if ratio and operators:
            footprint = footprint.by_operators(operators, ratio > 1)
        return self._ranker.rank(footprint, self._movements.of(workload, footprint, ratio))

    def case(self, workload: Workload, top: int, ratio: float | None = None) -> CaseSuspects:
        suspects = tuple(self.rank(workload, ratio)[:top])
        return CaseSuspects(
            workload.benchmark, workload.label, workload.title, workload.pass_, suspects
        )
