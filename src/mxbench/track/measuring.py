"""Brings the results up to each branch's tip, and searches whatever moved on the way.

Every part keeps its own journal, so it may be stopped anywhere and called again.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence, Set

from ..bisect.faults import FAULTS, FaultBisection, StoredFault
from ..bisect.route import Route
from ..bisect.session import Bisection, CreepCheck
from ..builds.interpreter import NoEnvironment
from ..defaults import DEFAULT_THRESHOLD
from ..engine.comparison import compare
from ..engine.target import Target, TargetFactory
from ..errors import BuildError
from ..history.results import Series
from ..history.timelines import CaseKey
from ..incidents import ledger
from ..incidents.listing import IncidentList
from ..run.ranges import oldest_first
from ..run.recorder import IsDue, Recorder
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.progress import Progress
from .moved import Move, moves

# How far behind a broken tip to look for a commit that builds. Broken ones come in runs.
_STEPS_BACK = (0, 1, 2, 4, 8)


class Measurer:
    def __init__(
        self, series: Series, factory: TargetFactory, workloads: Sequence[Workload], old: Set[str]
    ) -> None:
        """What happened up to the `old` commits is not searched."""
        self._series, self._factory, self._old = series, factory, old
        self._workspace, self._source = series.workspace, series.workspace.source
        self._workloads = {(workload.benchmark, workload.label): workload for workload in workloads}
        self._tried: set[Move] = set()
        self._carried: set[Move] = set()
        # Holding a build keeps it in the cache.
        self._held: list[Target] = []

    def newest_that_builds(self, line: Sequence[str], done: str) -> str | None:
        places = {*_STEPS_BACK, line[::-1].index(done) if done in line else 0}
        for commit in (line[-1 - place] for place in sorted(places) if place < len(line)):
            try:
                if not self._series.path(commit).exists():
                    self._held.append(self._factory.for_commit(commit))
                return commit
            except NoEnvironment:
                raise
            except BuildError as error:
                notice(f"{error}\nGoing on with an earlier build.")
        return None

    def advance(self, commits: Set[str]) -> None:
        self._record(commits, again=False)
        self._held.clear()
        while (listed := self.read()) and (due := self.due(listed)):
            if self._carry_over(listed, {move.key for move in due}):
                continue
            for _, own in itertools.groupby(due, key=lambda move: move[:3]):
                self._search(list(own))

    def read(self) -> IncidentList | None:
        machine, name = self._series.machine["machine"], self._series.name
        has_results = any(self._series.file("").parent.glob(f"*-{name}.json"))
        return IncidentList(self._workspace, machine, name) if has_results else None

    def due(self, listed: IncidentList) -> list[Move]:
        found = dict.fromkeys(moves(listed.series, self._old))
        return [move for move in found if move.key in self._workloads and move not in self._tried]

    def _record(self, commits: Set[str], again: bool | IsDue) -> None:
        with Progress() as progress:
            recorder = Recorder(self._series, self._factory, progress)
            ordered = oldest_first(self._workspace, commits)
            recorder.run(ordered, list(self._workloads.values()), again, None)

    def _carry_over(self, listed: IncidentList, moved: Set[CaseKey]) -> bool:
        """An incident that other hardware found is measured here once a case of it moves.

        Only then can these results tell whether that move is its repair.
        """
        series, wanted = listed.series, set[tuple[str, Workload]]()
        for row in ledger.entries(self._workspace.results_dir, listed.scope):
            is_foreign = (row.machine, row.series) != series.owner
            is_known = series.lineage.parents.keys() >= set(row.commits)
            if is_foreign and is_known and row.direction == "slower" and row.state != "fixed":
                for key in moved & set(row.cases):
                    earlier = set(self._source.line(row.commits[0]))
                    move = Move(*row.commits, row.fault or "time", key)
                    if earlier.isdisjoint(series.points(key)) and move not in self._carried:
                        self._carried.add(move)
                        wanted |= {(commit, self._workloads[key]) for commit in row.commits}
        if wanted:
            self._record({commit for commit, _ in wanted}, lambda *due: due in wanted)
        return bool(wanted)

    def _search(self, alike: Sequence[Move]) -> None:
        before, after, what, _ = alike[0]
        workloads = [self._workloads[move.key] for move in alike]
        route, suspected = Route.between(self._source, before, after), set(workloads)
        search = self._series, route, DEFAULT_THRESHOLD, self._factory.timeout, suspected
        try:
            if what == "time":
                Bisection(*search).run(workloads)
            elif what == "creep":
                CreepCheck(*search, guided=False).run(workloads)
            else:
                rows = FaultBisection(*search).locate(what, workloads)
                if what == "output":
                    self._mark_restored(rows)
                FAULTS.save(self._series, map(dict, rows))
        except NoEnvironment:
            raise
        except BuildError as error:
            notice(f"{error}\nThe change after {self._source.name(before)} can't be searched.")
        self._tried.update(alike)

    def _mark_restored(self, rows: Sequence[StoredFault]) -> None:
        """A change of output ends an earlier one, if it brings back what the case gave before."""
        stored = FAULTS.rows(self._series.file(FAULTS.suffix))
        pairs: dict[tuple[str, str], dict[Workload, StoredFault]] = defaultdict(dict)
        for row, earlier in itertools.product(rows, stored):
            is_alike = earlier.key[:2] == row.key[:2] and earlier.fault == "output"
            if (
                is_alike
                and row.change == earlier.change == 1
                and self._source.is_ancestor(earlier.commits[1], of=row.commits[0])
            ):
                pairs[earlier.commits[0], row.commits[1]][
                    self._workloads[row.benchmark, row.case]
                ] = row
        for ends, own in pairs.items():
            base, new = map(self._factory.for_commit, ends)
            for found in compare(base, new, list(own), Progress(quiet=True)):
                if found.ratio and not found.output_change:
                    own[found.workload].change = -1
