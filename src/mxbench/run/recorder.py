"""Measures builds in groups that fit in memory, and stores each group when it is done."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from ..engine.recording import take_readings
from ..engine.target import Target, TargetFactory
from ..engine.worker import workers_that_fit
from ..errors import BuildError
from ..history.asv_format import save_benchmark_list
from ..history.lock import locked
from ..history.reader import Point
from ..history.results import Series
from ..suite.core.declare.workload import Workload
from ..util.console import counted, notice
from ..util.formats import printable
from ..util.progress import Progress
from . import anchors, values
from .checkpoint import Checkpoint

Lineups = Mapping[Workload, anchors.Lineup]
# Whether a workload is to be measured on a commit, whatever is stored.
IsDue = Callable[[str, Workload], bool]
COUNTED = ("measured", "skipped", "failed", "stored_before", "unanchored")


@dataclass
class Tally:
    """What a run did for one build."""

    build: str
    # By the words of `COUNTED`.
    cases: Counter[str] = field(default_factory=Counter)
    error: str | None = None
    # Why each case failed, and the bytes that each call of a leaking case loses.
    failures: dict[Workload, str] = field(default_factory=dict)
    leaks: dict[Workload, int] = field(default_factory=dict)


class Recorder:
    def __init__(
        self, series: Series, factory: TargetFactory, progress: Progress, lanes: int | None = None
    ) -> None:
        self._series, self._factory, self._progress, self._lanes = series, factory, progress, lanes
        self._workspace, self._source = series.workspace, series.workspace.source
        self._open = functools.cache(series.open)
        self._targets: dict[str, Target] = {}
        self._unobtainable: set[str] = set()

    def run(
        self,
        commits: Sequence[str],
        workloads: Sequence[Workload],
        again: bool | IsDue,
        most_builds: int | None,
        brief: bool = False,
    ) -> list[Tally]:
        """Measure what is not stored yet, or with `again` everything, or what `again` chooses."""
        self._parents, self._brief = self._source.parents(*commits), brief
        self._tallies = {commit: Tally(self._source.name(commit)) for commit in commits}
        size = max(1, (most_builds or self._builds_that_fit()) - anchors.MOST_GUESTS)
        with locked(self._workspace):
            save_benchmark_list(self._workspace)
            # NEW names fewer builds once some are stored, but still ends in the same one.
            options = (list(commits[-1:]), bool(again), most_builds, self._factory.timeout)
            self._checkpoint = checkpoint = Checkpoint(self._series, workloads, options)
            unfinished = {c: own for c, own in checkpoint.unfinished.items() if c in commits}
            begun = {*checkpoint.stored, *unfinished}
            due = {c: self._due(c, workloads, again) for c in commits if c not in begun}
            queue = [commit for commit in due if due[commit]]
            groups = [queue[start : start + size] for start in range(0, len(queue), size)]
            if unfinished:
                due, groups = due | unfinished, [list(unfinished), *groups]
            for commit, tally in self._tallies.items():
                tally.cases["stored_before"] = len(workloads) - len(due.get(commit, ()))
            while groups:
                group = {commit: due[commit] for commit in groups.pop(0)}
                checkpoint.begin(group)
                # A value that is about to be replaced anchors nothing.
                self._record(group, workloads, set().union(*groups) if again else set())
                checkpoint.finish(group.keys() - self._unobtainable)
                self._targets.clear()  # a build that is held stays in the size-bounded cache
            checkpoint.discard()
        return list(self._tallies.values())

    def seconds(self, commit: str, workload: Workload) -> float | None:
        return self._open(commit).value(workload)

    def is_anchored(self, commit: str, workload: Workload) -> bool:
        return "anchor" in (self._open(commit).note(workload) or ())

    def _due(
        self, commit: str, workloads: Sequence[Workload], again: bool | IsDue
    ) -> set[Workload]:
        if callable(again):
            return {workload for workload in workloads if again(commit, workload)}
        return {w for w in workloads if again or not self._open(commit).note(w)}

    def _have(self, commit: str) -> bool:
        if commit not in self._targets and commit not in self._unobtainable:
            try:
                self._targets[commit] = self._factory.for_commit(commit)
            except BuildError as error:
                notice(str(error))
                self._unobtainable.add(commit)
                if commit in self._tallies:
                    self._tallies[commit].error = str(error)
        return commit in self._targets

    def _record(
        self, due: Mapping[str, Set[Workload]], workloads: Sequence[Workload], outdated: set[str]
    ) -> None:
        self._factory.fetch(due)
        group = list(filter(self._have, due))
        wanted = {w: own for w in workloads if (own := [c for c in group if w in due[c]])}
        stored = {c for c in self._parents if c not in outdated and self._series.path(c).exists()}
        sweeps = list(anchors.plan(wanted, stored, self, self._parents))
        # Others stand in for an anchor that can't be had. If none can, its cases get no time.
        while not all(map(self._have, _builds_in(*sweeps))):
            stored -= self._unobtainable
            needy = {w for lineups in sweeps for w in lineups if lineups[w].anchors}
            sweeps = list(anchors.plan(wanted, stored, self, self._parents))
            for lineups in sweeps:
                for workload in [w for w in lineups if w in needy and not lineups[w].anchors]:
                    self._count_unanchored(wanted.pop(workload))
                    del lineups[workload]
        for lineups in filter(None, sweeps):
            self._measure_and_store(lineups)

    def _measure_and_store(self, lineups: Lineups) -> None:
        take_readings(
            self._targets_of(lineups),
            {workload: lineup.commits for workload, lineup in lineups.items()},
            anchors.to_judge(lineups, self._parents, self._brief),
            {w: self._checkpoint.evidence(w, lineup) for w, lineup in lineups.items()},
            lambda workload: self._checkpoint.write(workload, lineups[workload]),
            self._progress,
            self._lanes,
        )
        self._store(lineups)

    def _builds_that_fit(self) -> int:
        return workers_that_fit()

    def _targets_of(self, lineups: Lineups) -> dict[str, Target]:
        return {commit: self._targets[commit] for commit in _builds_in(lineups)}

    def _store(self, lineups: Lineups) -> None:
        evidence = {w: self._checkpoint.evidence(w, lineup) for w, lineup in lineups.items()}
        by_commit: dict[str, dict[Workload, Point]] = {}
        adrift = []
        for workload, found in values.measurements(lineups, evidence, self).items():
            if lacking := [commit for commit in lineups[workload].wanted if commit not in found]:
                self._count_unanchored(lacking)
                adrift.append(workload)
            for commit, entry in found.items():
                _count(self._tallies[commit], workload, entry)
                # The same code gave a time before, so it is today's machine that lacks something.
                if entry.samples or not self.seconds(commit, workload):
                    by_commit.setdefault(commit, {})[workload] = entry
        if adrift:
            notice(
                f"No time is stored for {counted(len(adrift), 'case')}, such as "
                f"{printable(adrift[0].name)}: the builds that were stored before no longer run "
                "them, or read far from their stored times. If the cases have changed, "
                "`mxbench run EXISTING --again -b CASE` starts their history anew."
            )
        run = {
            "method": "paired",
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "builds": _builds_in(lineups),
            **asdict(self._series.settings),
        }
        for commit, entries in by_commit.items():
            build = self._targets[commit].build
            description = build.description | {"upstream": self._source.upstream(commit)}
            self._open(commit).save(entries, description, run)

    def _count_unanchored(self, commits: Sequence[str]) -> None:
        for commit in commits:
            self._tallies[commit].cases["unanchored"] += 1


def _builds_in(*sweeps: Lineups) -> list[str]:
    return sorted({c for lineups in sweeps for lineup in lineups.values() for c in lineup.commits})


def _count(tally: Tally, workload: Workload, entry: Point) -> None:
    tally.cases["measured" if entry.status == "ok" else entry.status] += 1
    if entry.status == "failed":
        tally.failures[workload] = entry.detail or ""
    if entry.leaked_bytes:
        tally.leaks[workload] = entry.leaked_bytes
