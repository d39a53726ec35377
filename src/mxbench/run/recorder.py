"""Measures builds in groups that fit in memory, and stores each group when it is done."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from ..engine.recording import take_readings
from ..engine.target import Target, TargetFactory
from ..engine.worker import workers_that_fit
from ..errors import BuildError
from ..history.asv_format import save_benchmark_list
from ..history.lock import locked
from ..history.results import Measurement, Series
from ..suite.core.declare.workload import Workload
from ..util.console import notice
from ..util.progress import Progress
from . import anchors, values
from .checkpoint import Checkpoint
from .evidence_journal import EvidenceJournal

# Stands around all the writes of one group.
Storing = AbstractContextManager[None]


@dataclass
class Tally:
    """What a run did for one build."""

    build: str
    # Of "measured", "skipped", "failed" and "stored_before".
    cases: Counter[str] = field(default_factory=Counter)
    error: str | None = None


class Recorder:
    def __init__(
        self, series: Series, factory: TargetFactory, progress: Progress, lanes: int | None = None
    ) -> None:
        self._series, self._factory, self._progress, self._lanes = series, factory, progress, lanes
        self._workspace, self._source = series.workspace, series.workspace.source
        self._open = functools.cache(series.open)
        self._targets: dict[str, Target] = {}
        self._tallies: dict[str, Tally] = {}

    def run(
        self,
        commits: Sequence[str],
        workloads: Sequence[Workload],
        again: bool,
        most_builds: int | None,
    ) -> list[Tally]:
        """Measure what is not stored yet, or with `again` everything."""
        self._parents = self._source.parents(*commits)
        self._tallies = {commit: Tally(self._source.name(commit)) for commit in commits}
        size = max(1, (most_builds or self._builds_that_fit()) - anchors.MOST_GUESTS)
        with locked(self._workspace):
            save_benchmark_list(self._workspace)
            checkpoint = Checkpoint(
                self._series, commits, workloads, again, (most_builds, self._factory.timeout)
            )
            missing = {c: self._missing(c, workloads, checkpoint.to_redo(c)) for c in commits}
            groups = checkpoint.groups([commit for commit in commits if missing[commit]], size)
            while groups:
                group = [commit for commit in groups.pop(0) if self._have(commit)]
                wanted = {
                    workload: [c for c in group if workload in missing[c]] for workload in workloads
                }
                # A value that is about to be replaced anchors nothing.
                later = set().union(*groups) if again else set()
                self._record(
                    {workload: c for workload, c in wanted.items() if c}, later, checkpoint
                )
                self._targets.clear()  # a build that is held stays in the size-bounded cache
            checkpoint.discard()
        return list(self._tallies.values())

    def _missing(
        self, commit: str, workloads: Sequence[Workload], redo: set[Workload]
    ) -> set[Workload]:
        missing = {
            workload
            for workload in workloads
            if workload in redo or not self._open(commit).note(workload)
        }
        self._tallies[commit].cases["stored_before"] = len(workloads) - len(missing)
        return missing

    def _have(self, commit: str) -> bool:
        try:
            self._targets[commit] = self._factory.for_commit(commit)
        except BuildError as error:
            notice(str(error))
            self._tallies[commit].error = str(error)
        return commit in self._targets

    def _record(
        self, wanted: Mapping[Workload, Sequence[str]], outdated: set[str], checkpoint: Checkpoint
    ) -> None:
        stored = (c for c in self._parents if c not in outdated and self._series.path(c).exists())
        lineups = anchors.plan(
            wanted,
            stored,
            lambda c, workload: self._open(c).value(workload) is not None,
            self._parents,
        )
        if lineups:
            journal = checkpoint.journal(wanted)
            self._measure_and_store(lineups, journal, checkpoint.storing(wanted))
            journal.discard()

    def _measure_and_store(
        self, lineups: Mapping[Workload, anchors.Lineup], journal: EvidenceJournal, storing: Storing
    ) -> None:
        commits = {workload: lineup.commits for workload, lineup in lineups.items()}
        evidence = {workload: journal.evidence(workload, commits[workload]) for workload in commits}

        def write(workload: Workload) -> None:
            journal.write(workload, commits[workload])

        take_readings(
            self._targets_of(lineups),
            commits,
            self._parents,
            evidence,
            write,
            self._progress,
            self._lanes,
        )
        with storing:
            self._store(lineups, journal)

    def _builds_that_fit(self) -> int:
        return workers_that_fit()

    def _targets_of(self, lineups: Mapping[Workload, anchors.Lineup]) -> dict[str, Target]:
        commits = {commit for lineup in lineups.values() for commit in lineup.commits}
        return {c: self._targets.get(c) or self._factory.for_commit(c) for c in commits}

    def _store(self, lineups: Mapping[Workload, anchors.Lineup], journal: EvidenceJournal) -> None:
        by_commit: dict[str, dict[Workload, Measurement]] = {}
        for workload, lineup in lineups.items():
            seconds = self._open(lineup.anchor).value(workload) if lineup.anchor else None
            anchor = (lineup.anchor, seconds) if lineup.anchor and seconds else None
            found = values.measurements(journal.evidence(workload, lineup.commits), anchor)
            for commit in lineup.wanted:
                by_commit.setdefault(commit, {})[workload] = found[commit]
        run = {
            "method": "paired",
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "builds": sorted({c for lineup in lineups.values() for c in lineup.commits}),
            **asdict(self._series.settings),
        }
        for commit, entries in by_commit.items():
            build = self._targets[commit].build
            description = build.description | {"upstream": self._source.upstream(commit)}
            self._open(commit).save(entries, description, run)
            self._tallies[commit].cases.update(
                "measured" if entry.samples else "skipped" if entry.skipped else "failed"
                for entry in entries.values()
            )
