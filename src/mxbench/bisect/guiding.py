"""Feeds a bisection's guide with the suspects of each case that turns out to have changed."""

from __future__ import annotations

import functools
from collections import defaultdict
from pathlib import Path

from ..builds.releases import Releases, release_named
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..suspects.finding import Inquiry
from ..suspects.real_commits import real_range
from ..util.console import notice
from ..workspace import Workspace
from .guide import Guide
from .route import Route


class SuspectGuide(Guide):
    """Without a history of the builds' commits, it halves plainly."""

    def __init__(
        self, workspace: Workspace, route: Route, repo: Path | None = None, dtype: str = "float32"
    ) -> None:
        super().__init__(route.last)
        self._workspace = workspace
        self._route = route
        self._repo = repo
        self._dtype = dtype
        self._considered: set[Workload] = set()

    def consider(self, workload: Workload, ratio: float) -> None:
        """Take in a case's suspects, once it is known to have changed by `ratio`."""
        if workload in self._considered or not self._ranking:
            return
        self._considered.add(workload)
        inquiry, positions = self._ranking
        suspicion: dict[int, float] = defaultdict(float)
        for suspect in inquiry.rank(workload, ratio):
            if suspect.commit in positions:
                suspicion[positions[suspect.commit]] += suspect.score
        self.add(suspicion)

    @functools.cached_property
    def _ranking(self) -> tuple[Inquiry, dict[str, int]] | None:
        source, commits = self._workspace.source, self._route.commits
        # Releases are few and need no compiling, so indexing would cost more than it saves.
        if self._route.last < 3 or isinstance(source, Releases):
            return None
        try:
            base, new = _as_release(commits[0]), _as_release(commits[-1])
            real = real_range(self._workspace, base, new, self._repo, fetch=False)
            inquiry = Inquiry(self._workspace, real, self._dtype)
            parents = real.history.parents(*real.commits)
        except UsageError as error:
            notice(f"Halving without suspects. {error}")
            return None
        return inquiry, self._route.positions([source.upstream(c) for c in commits], parents)


def _as_release(commit: str) -> str:
    """A search between releases' commits goes on from their wheels, whose differences count."""
    release = release_named(commit)
    is_its_source = release and commit == (release.built_from or release.upstream)
    return release.release if release and is_its_source else commit
