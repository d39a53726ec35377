"""Chooses the builds to try from a ranking of suspects, at a bounded cost if that is wrong."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from ..builds.releases import Releases, release_named
from ..errors import UsageError
from ..suite.core.declare.workload import Workload
from ..suspects.finding import Inquiry
from ..suspects.real_commits import real_range
from ..util.console import notice
from ..workspace import Workspace
from .route import Route

# A search takes at most this many builds more than plain halving would.
SPARE_BUILDS = 4
# The least share of a case's suspicion that is spread evenly over all positions.
_DOUBT = 0.05
# A suspect with this share of what is left is worth a build right beside it.
_NOTABLE = 0.1


class Guide:
    """All cases of a bisection share one, so that those with one culprit ask for the same builds.

    Position `p` stands for a step between the builds `p - 1` and `p`.
    """

    def __init__(self, last: int) -> None:
        self._weights = [0.0] * (last + 1)
        self.has_suspects = False
        self._chosen: dict[tuple[int, int], int] = {}

    def add(self, suspicion: Mapping[int, float]) -> None:
        """One case's scores by position, which sum to at most 1."""
        self.has_suspects |= max(suspicion.values(), default=0) > _NOTABLE
        unexplained = 1 - (1 - _DOUBT) * sum(suspicion.values())
        positions = range(1, len(self._weights))
        for at in positions:
            self._weights[at] += (1 - _DOUBT) * suspicion.get(at, 0) + unexplained / len(positions)

    def pick(
        self,
        span: tuple[int, int],
        ends: tuple[int, int],
        tried: int,
        halve: Callable[[int, int], int],
    ) -> int:
        """The build to try in a span, after `tried` builds that led there from the `ends`.

        `halve` gives the build that plain halving tries in a span. Each of its builds that this
        search no longer needs pays for one of the guide's own.
        """
        (low, high), (start, end), saved = span, ends, 0
        while not low < (plain := halve(start, end)) < high:
            start, end = (plain, end) if plain <= low else (start, plain)
            saved += 1
        if tried - saved >= SPARE_BUILDS:
            return plain
        if (low, high) not in self._chosen:
            self._chosen[low, high] = self._beside_a_suspect(low, high) or plain
        return self._chosen[low, high]

    def _beside_a_suspect(self, low: int, high: int) -> int | None:
        """The build that best halves the suspicion. A culprit needs both of its neighbours built
        in the end, so only builds beside a suspect are considered."""
        weights = dict(enumerate(self._weights[low + 1 : high + 1], low + 1))
        whole = sum(weights.values())
        least = max(_NOTABLE, 1.5 / len(weights)) * whole
        notable = [at for at, weight in weights.items() if weight > least]
        up_to = dict(zip(weights, itertools.accumulate(weights.values()), strict=True))
        beside = [place for at in notable for place in (at - 1, at) if low < place < high]
        return min(beside, key=lambda place: abs(up_to[place] - whole / 2), default=None)


class SuspectGuide(Guide):
    """Takes in the suspects of each case that changed. With no history, it halves plainly."""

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
