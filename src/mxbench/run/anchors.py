"""Which stored builds are measured beside the new ones, to put those on the series' scale.

The nearest stored build keeps neighbours comparable. By itself it would hand its own error on, so
a long history would drift. A landmark, which stays the same as the history grows, prevents that.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Protocol

from ..builds.ancestry import Parents, ancestors, nearest_ancestor
from ..engine.recording import Relations
from ..suite.core.declare.workload import Workload

# Stored builds that may join a group, only to anchor it.
MOST_GUESTS = 2

Wanted = Mapping[Workload, Sequence[str]]


class Stored(Protocol):
    def seconds(self, commit: str, workload: Workload) -> float | None: ...

    def is_anchored(self, commit: str, workload: Workload) -> bool:
        """Whether the value was itself scaled by an anchor, and so carries a link's error."""


@dataclass(frozen=True)
class Lineup:
    wanted: tuple[str, ...]
    # The nearest stored build, and then the landmark if there is one.
    anchors: tuple[str, ...] = ()

    @property
    def commits(self) -> tuple[str, ...]:
        return *self.wanted, *self.anchors


def plan(
    wanted: Wanted, candidates: Set[str], stored: Stored, parents: Parents
) -> Iterator[dict[Workload, Lineup]]:
    """The lineups of one sweep, and of more only if its guests can't anchor every workload."""
    group = {commit for commits in wanted.values() for commit in commits}
    near_first = _by_distance(group, candidates, parents)
    oldest_first = [c for c in reversed(list(parents)) if c in candidates and c not in group]

    def holders(workload: Workload, among: Iterable[str]) -> Iterator[str]:
        return (c for c in among if c not in wanted[workload] and stored.seconds(c, workload))

    nearest = {workload: next(holders(workload, near_first), None) for workload in wanted}
    while nearest:
        demand = Counter(commit for commit in nearest.values() if commit and commit not in group)
        guests = [commit for commit, _ in demand.most_common(MOST_GUESTS)]
        chained = {w for w, commit in nearest.items() if commit and stored.is_anchored(commit, w)}
        if chained and oldest_first:
            guests[MOST_GUESTS - 1 :] = [_landmark(oldest_first, chained, stored)]
        present = [commit for commit in near_first if commit in group or commit in guests]
        lineups = {}
        for workload, needs_anchor in nearest.items():
            own = list(holders(workload, present))
            anchors = (own[0], own[-1]) if own[1:] and workload in chained else own[:1]
            if anchors or not needs_anchor:
                lineups[workload] = Lineup(tuple(wanted[workload]), tuple(anchors))
        yield lineups
        nearest = {workload: c for workload, c in nearest.items() if workload not in lineups}


def to_judge(
    lineups: Mapping[Workload, Lineup], parents: Parents, brief: bool = False
) -> Relations:
    """It leaves out what lies before the anchors, whose own steps need no more readings.

    Builds on two branches are there to be compared, so unless it is `brief` they are judged too.
    """
    wanted = {commit for lineup in lineups.values() for commit in lineup.wanted}
    guests = {commit for lineup in lineups.values() for commit in lineup.anchors} - wanted
    cut = {**parents, **{c: None for c in guests if not nearest_ancestor(c, wanted, parents)}}
    rivals: dict[str, str] = {}
    for commit in () if brief else sorted(wanted):
        if not nearest_ancestor(commit, wanted | guests, parents):
            near = _by_distance([commit], (wanted | guests) - {commit}, parents)
            rival = next((c for c in near if commit not in ancestors(c, parents)), None)
            if rival and rivals.get(rival) != commit:
                rivals[commit] = rival
    return Relations(cut, rivals)


def _landmark(oldest_first: Sequence[str], workloads: Set[Workload], stored: Stored) -> str:
    """The oldest build that has most of the cases, of those in places 1, 2, 4, 8 and so on."""
    places = ((1 << power) - 1 for power in range(len(oldest_first).bit_length()))
    return max(
        (oldest_first[place] for place in places),
        key=lambda commit: sum(bool(stored.seconds(commit, w)) for w in workloads),
    )


def _by_distance(start: Iterable[str], among: Set[str], parents: Parents) -> list[str]:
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
