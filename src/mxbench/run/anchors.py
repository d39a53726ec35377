"""Which builds measure which case, and which stored build anchors them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..builds.ancestry import Parents
from ..suite.core.declare.workload import Workload

# Stored builds that may join a group, only to anchor it.
MOST_GUESTS = 2


@dataclass(frozen=True)
class Lineup:
    wanted: tuple[str, ...]
    anchor: str | None

    @property
    def commits(self) -> tuple[str, ...]:
        return (*self.wanted, self.anchor) if self.anchor else self.wanted


def plan(
    wanted: Mapping[Workload, Sequence[str]],
    stored: Iterable[str],
    has_value: Callable[[str, Workload], bool],
    parents: Parents,
) -> dict[Workload, Lineup]:
    """Give each workload the nearest stored build that has a time for it, from a few at most."""
    group = {commit for commits in wanted.values() for commit in commits}
    candidates = by_distance(group, set(stored), parents)

    def anchor(workload: Workload, among: Iterable[str]) -> str | None:
        return next(
            (c for c in among if c not in wanted[workload] and has_value(c, workload)), None
        )

    demand = Counter(anchor(workload, candidates) for workload in wanted)
    guests = [commit for commit, _ in demand.most_common() if commit and commit not in group]
    available = [
        commit for commit in candidates if commit in group or commit in guests[:MOST_GUESTS]
    ]
    return {
        workload: Lineup(tuple(commits), anchor(workload, available))
        for workload, commits in wanted.items()
    }


def by_distance(start: Iterable[str], among: set[str], parents: Parents) -> list[str]:
    """Those of `among` in order of their distance in the history; a parent comes before a child."""
    children = defaultdict(list)
    for commit, parent in parents.items():
        children[parent].append(commit)
    reached = sorted(start)
    seen = set(reached)
    for commit in reached:
        for neighbour in (parents.get(commit), *children[commit]):
            if neighbour and neighbour not in seen:
                seen.add(neighbour)
                reached.append(neighbour)
    return [commit for commit in reached if commit in among]
